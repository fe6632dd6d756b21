package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

// browse starts the bot, and logs the admin in by keyboard.
func (tm *team) browse(t *testing.T) *browser {
	tm.serve("serving")
	b := newBrowser(t, strings.TrimSpace(tm.run("console")))
	b.inspect("login")
	b.leave(chromedp.KeyEvent(kb.Enter))
	b.shows("Overview")
	return b
}

func needsBrowser(t *testing.T) {
	if os.Getenv("AZUBI_TEST_TOOL_SERVERS") == "" {
		t.Skip("`make test-interop` runs this")
	}
}

func TestInteropTheEmptyConsoleSaysHowToBegin(t *testing.T) {
	needsBrowser(t)
	tm := newTeam(t)
	tm.withoutModel()
	tm.configure("[console]\nlisten = 0")
	b := tm.browse(t)
	b.shows("Nothing waits for you", "The curve begins in the second week", "Not set up")
	b.inspect("empty-overview")
	for section, beginning := range map[string]string{
		"Rules": "!learn", "Skills": "!teach", "Notes": "!remember", "Sources": "!keep", "Review": "!feedback", "Runs": "Ask Azubi something",
	} {
		b.press(section)
		b.shows(beginning)
		b.inspect("empty-" + strings.ToLower(section))
	}
	b.open("/nowhere")
	b.inspect("not-found")

	b.open("/rules")
	b.do(chromedp.KeyEvent(kb.Tab))
	require.Equal(t, "Skip to the content", evaluate[string](b, "document.activeElement.innerText"))
	b.press("Deutsch")
	b.shows("Noch keine Regeln")
	b.press("Abmelden")
	b.shows("Du bist nicht angemeldet")
	b.inspect("logged-out")
}

func TestInteropEachPageOfTheConsoleDoesItsWork(t *testing.T) {
	needsBrowser(t)
	tm := newTeamWithHistory(t)
	b := tm.browse(t)
	for _, work := range []func(*team, *browser){browseOverview, browseRuns, browseReview, browseRules, browseSkills, browseNotes, browseSources, browseInGerman} {
		work(tm, b)
	}
}

func browseOverview(_ *team, b *browser) {
	b.shows("Name the affected service", "There is no skill for offers", "1 unconfirmed note", "Last 30 days")
	require.Equal(b.t, 12, evaluate[int](b, "document.querySelectorAll('.curve circle').length"), "two lines over six weeks")
	b.inspect("overview")
}

func browseRuns(_ *team, b *browser) {
	b.press("Runs")
	b.inspect("runs")
	b.press("Reply to the customer Quince")
	b.shows("customer-reply", "pays within 30 days", "search_notes", "Sign as", "Tokens in")
	b.inspect("run")
	b.press("What would it recall now?")
	b.shows("support/customer-reply", "Recalled", "purchasing desk")
	b.fill("Request", "What may a hotel cost when I write a release post?")
	b.press("Try")
	b.shows("writing/release-post", "travel.md", "Corrected:")
	b.inspect("try")
}

func browseRules(tm *team, b *browser) {
	b.press("Rules")
	b.shows("Never use hashtags.", "No hashtags please, we never use them.", "Never send customer data")
	b.inspect("rules")
	b.tick("Filters")
	b.fill("Order", "broken")
	b.press("Apply")
	require.Contains(b.t, evaluate[string](b, "document.querySelector('.rows li').innerText"), "must not have a hashtag")
	b.inspect("rules-by-slips")
	b.press("Never use hashtags.")
	b.inspect("rule")
	b.fill("Edit", "Never use hashtags or emoji.")
	b.press("Save")
	b.shows("The rule has its new words", "Never use hashtags or emoji.")

	b.tick("Select End with a link")
	b.press("Move…")
	b.fill("To this skill", "incident-update")
	b.inspect("move")
	b.press("Move")
	b.shows("Moved: 1 rule.")
	require.Contains(b.t, tm.run("skills", "show", "incident-update"), "changelog")

	b.fill("Skill or category", "support")
	b.press("Apply")
	b.tick("This page")
	b.press("Take back…")
	b.shows("Take back: 3 rules")
	b.press("Take back")
	require.Len(b.t, tm.rules(), len(conventions)-2)
	b.inspect("taken-back")
	b.press("Undo")
	require.Len(b.t, tm.rules(), len(conventions)+1)

	b.press("Changes")
	b.inspect("changes")
	b.press("Moved in the console")
	b.inspect("change")
	b.press("Undo this change")
	require.NotContains(b.t, tm.run("skills", "show", "incident-update"), "changelog")
}

func browseReview(tm *team, b *browser) {
	b.press("Review")
	b.inspect("review")
	b.press("There is no skill for offers")
	b.inspect("ticket")
	b.fill("Reason", "Sales has a template.")
	b.press("Reject")
	b.shows("Rejected: Sales has a template.")

	b.press("Review")
	b.press("Change writing/release-post")
	require.Contains(b.t, evaluate[string](b, "document.querySelector('del mark').innerText"), "friendly")
	b.inspect("proposal")
	b.press("Review")
	b.tick("Select p2")
	b.press("Approve…")
	b.inspect("decision")
	b.press("Approve")
	require.Equal(b.t, "archived", tm.skill("office/reisekosten").State)
	b.press("Undo")
	require.Equal(b.t, "live", tm.skill("office/reisekosten").State)
}

func browseSkills(tm *team, b *browser) {
	b.press("Skills")
	b.inspect("skills")
	b.fill("Search", "announce")
	b.press("Search")
	b.press("writing/release-post")
	b.inspect("skill")
	b.press("Edit")
	b.fill("Procedure", "# Release post\n\nKeep it **short**.")
	b.press("Preview")
	require.Equal(b.t, "short", evaluate[string](b, "document.querySelector('#preview strong').innerText"))
	b.inspect("edit")

	tm.after(event{Text: "!learn release-post: Thank the testers."})
	b.press("Save")
	b.shows("has changed since you opened it", "Thank the testers.")
	require.Contains(b.t, evaluate[string](b, "document.querySelector('[name=body]').value"), "Keep it **short**.")
	require.NotContains(b.t, tm.run("skills", "show", "release-post"), "**short**")
	b.inspect("stale")
	b.press("Save over it")
	b.shows("The skill is saved", "Keep it short.", "Thank the testers.")

	b.press("History")
	b.press("Revision 1")
	b.inspect("history")
	b.press("Restore the text of revision 1")
	require.NotContains(b.t, b.text(), "Keep it short.")
	b.shows("Thank the testers.")
	b.press("Hand over…")
	b.fill("New owner", "terminal:marketing")
	b.press("Hand over")
	require.Contains(b.t, tm.skill("writing/release-post").Owner, "marketing")
}

func browseNotes(tm *team, b *browser) {
	b.press("Notes")
	b.inspect("notes")
	b.press("Quince GmbH")
	b.shows("Linked to:", "Project Atlas")
	require.NotContains(b.t, b.text(), "Medlar")
	b.inspect("subject")
	b.press("Quince GmbH: pays")
	b.fill("Correct it", "Quince GmbH pays within 14 days.")
	b.press("Save")
	b.shows("Takes the place of", "within 30 days")
	b.inspect("note")
	require.NotContains(b.t, tm.run("notes", "list"), "30 days")

	b.open("/notes?state=unconfirmed")
	b.press("Medlar AG has asked")
	b.press("Confirm")
	require.NotContains(b.t, tm.run("notes", "list"), "unconfirmed")
	b.press("Forget")
	require.NotContains(b.t, tm.run("notes", "list"), "second site")
}

func browseSources(tm *team, b *browser) {
	b.press("Sources")
	files := []string{tm.write("prices.csv", "Product,Price\nQuince jelly,4.50\n"), tm.write("photo.png", "no document")}
	b.do(chromedp.SetUploadFiles(b.find("input", "Add documents"), files))
	b.press("Upload")
	b.shows("prices.csv is kept.", "photo.png: A source has to be", "In sync", "1 passage is corrected")
	b.inspect("sources")
	b.press("travel.md")
	b.shows("Corrections that contradict it", "150 now")
	b.inspect("source")

	b.press("Sources")
	b.tick("Select prices.csv")
	b.press("Remove…")
	b.inspect("removal")
	b.press("Remove")
	require.Len(b.t, tm.list("sources", "list"), 2)
	b.press("Undo")
	require.Contains(b.t, tm.feed(`{"text":"jelly"}`, "sources", "search", "--json", "-"), "4.50")
}

func browseInGerman(_ *team, b *browser) {
	b.open("/")
	b.press("Deutsch")
	b.shows("Diese Woche gelernt")
	b.inspect("german-overview")
	b.open("/rules?sort=broken")
	b.inspect("german-rules")
}
