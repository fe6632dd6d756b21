package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"azubi/adapters"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// openConsole serves the bot, and logs the admin in.
func (tm *team) openConsole(settings ...string) *surfer {
	tm.configure(strings.Join(settings, "\n") + "\n" + consoleOnAnyPort)
	tm.serve("serving")
	return follow(tm.t, tm.run("console"), nil)
}

// link returns the address of the first link with these words.
func (s *surfer) link(path, words string) string {
	s.t.Helper()
	match := regexp.MustCompile(`href="([^"]+)"[^>]*>` + regexp.QuoteMeta(words)).FindStringSubmatch(s.read(path))
	require.NotNil(s.t, match, "%s has no link %q", path, words)
	return html.UnescapeString(match[1])
}

func (r *resident) addNotes(author string, count int, about skills.About) {
	change := skills.Change{Scope: access.Team, Author: access.User(r.Platform(), author)}
	for i := range count {
		change.Edits = append(change.Edits, skills.NewNote(fmt.Sprint("Item ", i, " of ", author), about))
	}
	require.NoError(r.t, r.db.Update(func(tx *storage.Tx) error {
		_, err := new(skills.Library).Apply(tx, simulatedAdmin, change)
		return err
	}))
}

func TestTextStaysTextOnEveryPageAndInDownloads(t *testing.T) {
	const markup = `<script>x</script><img src=x onerror=x>"'><u>{{.}}%s [a](javascript:x) ![b](http://127.0.0.1:9/b.png)`
	tm := newTeam(t)
	tm.write("added/thing/page.html", markup)
	tm.addSkill("thing", "A thing "+strings.ReplaceAll(markup, ": ", ""), "<div onclick=x>\n\n# Title\n\n"+markup+"\n\n| a |\n|:-:|\n| <u> |")
	s := tm.openConsole()
	tm.model.on(turn, steps(call("search_notes", fields{"query": markup}), reply{text: markup}))
	for _, text := range []string{"Do a thing " + markup, "!learn thing: " + markup, "!remember Quince: " + markup, "!feedback " + markup, "!policy " + markup, "!alias Quince: <u>"} {
		tm.after(event{User: `<u>"`, Text: text})
	}
	require.Contains(t, s.upload("team", `<u>".md`, "# "+markup+"\n\nA thing "+markup).body, "is kept")

	thing := s.link("/skills", "thing")
	query := "?q=" + url.QueryEscape(markup)
	pages := s.crawl("/", "/rules"+query, "/sources"+query, "/notes?subject=<u>", "/runs/try"+query)
	pages["preview"] = s.post(thing+"/edit", "base", "2", "preview", "yes", "description", markup, "body", "</textarea>"+markup+"!", "reason", markup).body
	showing := 0
	for address, source := range pages {
		if !strings.HasPrefix(source, "<!DOCTYPE") {
			download := s.get(address)
			require.Equal(t, strings.HasPrefix(address, thing+"/"), strings.Contains(download.body, markup), address)
			require.Equal(t, "application/octet-stream", download.header.Get("Content-Type"))
			require.Regexp(t, `^attachment; filename=(SKILL.md|page.html)$`, download.header.Get("Content-Disposition"))
			continue
		}
		tree, err := html.Parse(strings.NewReader(source))
		require.NoError(t, err)
		for node := range tree.Descendants() {
			require.False(t, node.Type == html.ElementNode && node.Data == "u", address)
			for _, attribute := range node.Attr {
				require.NotRegexp(t, `^(onerror|onclick|style)$`, attribute.Key, address)
				require.True(t, attribute.Key != "src" || strings.HasPrefix(attribute.Val, "/static/"), address)
				require.False(t, attribute.Key == "href" && strings.HasPrefix(attribute.Val, "javascript"), address)
			}
		}
		require.Equal(t, 1, strings.Count(source, "<script"), address)
		if strings.Contains(source, "&lt;script&gt;x") {
			showing++
		}
	}
	require.Greater(t, showing, 20)
}

func TestListsHaveTheirFiltersAndPagesInTheAddress(t *testing.T) {
	r := newResident(t)
	r.addNotes(asker, 70, skills.About{Subjects: []string{"Quince"}})
	r.wait(2 * day)
	r.addNotes(member, 3, skills.About{Subjects: []string{"Quince Labs"}, Unconfirmed: true})
	r.tell(member, "!remember Medlar: "+strings.Repeat("and so on, ", 40)+"they like marmalade")
	r.tell(member, "!alias Quince: Q-Corp")
	s, yesterday := r.logIn(member), r.now().UTC().Add(-day).Format(time.DateOnly)
	for query, count := range map[string]int{
		"": 50, "page=2": 24, "page=99": 24, "page=x": 50, "author=world:member": 4, "state=unconfirmed": 3, "state=archived": 0, "scope=person:world:member": 1,
		"subject=quince+labs": 3, "subject=Q-Corp&page=2": 20, "since=" + yesterday: 4, "until=" + yesterday + "&page=2": 20, "q=item+MEMBER": 3, "q=marmalade": 1, "q=item+marmalade": 0, "q=item99999": 0, "q=marmaladen": 0,
	} {
		require.Len(t, s.get("/notes?"+query).rows(), count, query)
	}
	require.Equal(t, "/notes?page=2&subject=Quince", s.link("/notes?subject=Quince&q=", "Next"))
	require.Contains(t, s.get("/notes?since=March").body, "like 2026-03-01")
	require.Equal(t, http.StatusBadRequest, s.get("/runs?q="+strings.Repeat("x", 501)).status)

	r.setChannel(adapters.Channel{ID: "general", Kind: adapters.Public})
	for i := range 52 {
		r.receive(asker, "general", adapters.Event{Type: adapters.Message, Addressed: true, Text: fmt.Sprint("Question ", i)})
	}
	r.settle()
	countRuns := func(path string) int { return strings.Count(s.read(path), `class="lead" href="/runs/`) }
	require.Equal(t, []int{50, 2, 1, 0}, []int{countRuns("/runs"), countRuns(s.link("/runs", "Older")), countRuns("/runs?q=question+51"), countRuns("/runs?until=" + yesterday)})
}

func TestWorkOnManyRowsIsOneChangeThatCanBeUndone(t *testing.T) {
	r := newResident(t)
	r.addNotes(asker, 503, skills.About{Unconfirmed: true})
	r.addNotes(member, 1, skills.About{Unconfirmed: true})
	s := r.logIn(member)
	require.Contains(t, s.post("/notes/preview", "action", "confirm").body, "Select at least one row")
	preview := s.post("/notes/preview", "action", "confirm", "all", "yes", "back", "/notes?author=world:asker&page=2")
	require.Contains(t, preview.body, "again for the other 3")
	require.Contains(t, s.read("/notes?state=unconfirmed"), "of 504", "a preview changes nothing")

	done := s.postRows("/notes/apply", preview.rows(), "action", "confirm", "back", "/notes?state=unconfirmed")
	require.Contains(t, done.body, "Confirmed: 500 notes.")
	require.Contains(t, done.body, "1 to 4 of 4")
	require.Len(t, done.undoable(), 1)
	require.Contains(t, s.postRows("/changes/undo", done.undoable(), "back", "/notes?state=unconfirmed").body, "of 504")

	stale := s.post("/notes/apply", "action", "forget", "row", s.get("/notes").rows()[0], "row", preview.rows()[0])
	require.Equal(t, http.StatusConflict, stale.status, "one of them has changed since the preview")
	require.Contains(t, s.read("/notes"), "of 504")
}

func TestAProposalFromManyRowsHoldsNothingPrivate(t *testing.T) {
	r := newResident(t)
	ids := furnish(r)
	s := r.logIn(asker)
	done := s.postRows("/skills/apply", []string{ids["locked"] + "r2", ids["draft"] + "r2", ids["private"] + "r2"}, "action", "archive")
	require.Contains(t, done.body, "A part is done")
	require.Len(t, done.undoable(), 2)
	card := r.logIn(reviewer).read("/review/p2")
	require.Contains(t, card, "Archive <code>locked</code></h1>")
	require.NotContains(t, card, "name: draft")
}

func TestADecisionInTheConsoleUpdatesTheCardInChat(t *testing.T) {
	r := newResident(t)
	r.setChannel(adapters.Channel{ID: "review", Kind: adapters.Public})
	skill := r.logIn(member)
	address := skill.link("/skills", "writing/release-post")
	require.Contains(t, skill.post(address+"/edit", "base", "1", "description", "Announce a release.", "body", "Be brief.\r\nBe kind.").body, "it is a proposal now")
	r.settle()
	s := r.logIn(reviewer)
	require.Contains(t, s.read("/"), "/review/p1")
	s.postRows("/review/decide", []string{"p1"}, "verdict", "approve", "reason", "Much shorter")
	r.settle()

	var card, edit, toAuthor saying
	for _, said := range r.sayings() {
		switch {
		case said.Kind == adapters.Card:
			card = said
		case said.Replaces != "":
			edit = said
		case said.Channel == chatWith(member).ID:
			toAuthor = said
		}
	}
	require.Equal(t, card.ID, edit.Replaces)
	require.Regexp(t, `reviewer.*p1.*Much shorter`, edit.Text)
	require.Contains(t, toAuthor.Text, "Much shorter")
	require.Contains(t, s.read(address+"/SKILL.md"), "Be brief.\nBe kind.")
	require.Contains(t, s.post("/review/decide", "row", "p1", "verdict", "reject").body, "approved")
	require.Contains(t, s.read("/review?state=decided"), "/review/p1")
}

func TestARefusedTextComesBackInItsForm(t *testing.T) {
	const secret = "The password is hunter2hunter2, and the key sk-abcdefghijklmnopqrstuvwxyz123456"
	r := newResident(t)
	ids := furnish(r)
	s := r.logIn(asker)
	for path, field := range map[string]string{"/rules/" + ids["open rule"]: "text", "/notes/" + ids["open note"]: "text", "/skills/" + ids["open"] + "/edit": "body"} {
		base := map[string]string{"text": "1", "body": "2"}[field]
		refused := s.post(path, "base", base, "description", "A thing", field, secret)
		require.Equal(t, http.StatusUnprocessableEntity, refused.status, path)
		require.Contains(t, refused.body, secret+"</textarea>", path)
	}
	require.Empty(t, r.holding("sk-abcdefghijklmnopqrstuvwxyz"))

	r.tell(member, "!unlearn "+strings.Split(ids["open rule"], ".")[1])
	require.Contains(t, s.post("/rules/"+ids["open rule"], "text", "My long thought.").body, "My long thought.")
	require.Equal(t, http.StatusRequestEntityTooLarge, s.post("/notes/"+ids["open note"], "text", strings.Repeat("x", 5<<20)).status)
}

func TestARewordedRuleHoldsInTheNextTurnAndItsAuthorIsTold(t *testing.T) {
	r := newResident(t)
	r.setChannel(adapters.Channel{ID: "general", Kind: adapters.Public})
	r.setChannel(chatWith(asker))
	r.receive(asker, "general", adapters.Event{Type: adapters.Message, Addressed: true, Text: "!learn release-post: Sign as the crew."})
	s := r.logIn(member)
	s.post(s.link("/rules", "Sign as the crew."), "text", "Sign as the team.")
	r.tell(reviewer, releaseRequest)
	require.Contains(t, r.model.prompt().text(), "Sign as the team.")
	require.NotContains(t, r.model.prompt().text(), "crew")
	require.True(t, slices.ContainsFunc(r.sayings(), func(said saying) bool {
		return said.Channel == chatWith(asker).ID && strings.Contains(said.Text, "Sign as the team.")
	}))
}

func TestAnErasureLeavesNoTraceInTheConsole(t *testing.T) {
	r := newResident(t)
	furnish(r)
	r.logIn(asker).upload("team", "uploaded.md", "Their upload.")
	s := r.logIn(member)
	require.Contains(t, s.read("/notes?author=world:asker"), "1 to 4 of 4")
	require.NoError(t, r.bot.Erase(simulatedAdmin, "world:asker", false))
	for address, page := range s.crawl("/") {
		require.NotRegexp(t, `asker|A note on|uploaded.md`, page, address)
	}
	require.Contains(t, s.read("/rules"), "a former colleague")
}

func TestTheConsoleSpeaksTheChosenLanguageOrTheBrowsersOrTheTeams(t *testing.T) {
	s := newTeam(t).openConsole(`languages = ["German"]`)
	require.Contains(t, s.read("/rules"), "Noch keine Regeln")
	s.headers.Set("Accept-Language", "fr-CH, en;q=0.8, de;q=0.7")
	require.Contains(t, s.read("/rules"), `<html lang="en">`)
	require.Contains(t, s.post("/language", "language", "de", "back", "/rules").body, "Noch keine Regeln")
}

func TestARemovedSourceComesBackUnlessItsMessageOrOwnerHasGone(t *testing.T) {
	r := newResident(t)
	r.setChannel(adapters.Channel{ID: "general", Kind: adapters.Public})
	s := r.logIn(reviewer)
	keepAndRemove := func() (message string) {
		message = r.receive(asker, "general", adapters.Event{Type: adapters.Message, Addressed: true, Text: "!keep", Files: []adapters.File{{Name: "a.md", Data: []byte("Marmalade.")}}})
		r.settle()
		s.postRows("/sources/remove", s.get("/sources").rows())
		require.Empty(t, r.holding("marmalade"))
		return message
	}
	first := keepAndRemove()
	require.Equal(t, http.StatusConflict, r.logIn(admin).post("/sources/restore").status, "it isn't theirs to undo")
	require.Regexp(t, `(?s)a\.md.*asker`, s.post("/sources/restore").body)
	require.Contains(t, s.read("/sources?q=marmalade"), "Marmalade.")

	r.receive(asker, "general", adapters.Event{Type: adapters.Deletion, Target: first})
	r.settle()
	require.Empty(t, r.holding("marmalade"), "it still goes with its message")

	r.receive(asker, "general", adapters.Event{Type: adapters.Deletion, Target: keepAndRemove()})
	r.settle()
	require.Equal(t, http.StatusConflict, s.post("/sources/restore").status)
	keepAndRemove()
	r.logIn(member).upload("team", "a.md", "Jelly.")
	require.Contains(t, s.post("/sources/restore").body, "There is a new a.md")
	s.postRows("/sources/remove", s.get("/sources").rows())
	keepAndRemove()
	require.NoError(t, r.bot.Erase(simulatedAdmin, "world:asker", false))
	require.Equal(t, http.StatusConflict, s.post("/sources/restore").status)
}

func TestWhatWasTypedOutlastsALogin(t *testing.T) {
	r := newResident(t)
	s := r.logIn(admin)
	edit := s.link("/skills", "writing/release-post") + "/edit"
	r.wait(12 * time.Hour)
	late := s.post(edit, "base", "1", "description", "My summary.", "body", "My long text.")
	require.Equal(t, http.StatusUnauthorized, late.status)
	require.Contains(t, late.body, "My summary.\n\nMy long text.</textarea>")
}

func TestWorkIsRefusedIfOneOfItsRowsHasGone(t *testing.T) {
	r := newResident(t)
	ids := furnish(r)
	s := r.logIn(asker)
	r.tell(member, "!unlearn "+strings.Split(ids["open rule"], ".")[1])
	refused := s.post("/rules/apply", "action", "unlearn", "row", ids["open rule"], "row", ids["private rule"])
	require.Equal(t, http.StatusConflict, refused.status)
	require.Equal(t, []string{ids["private rule"]}, refused.rows(), "the preview comes again")

	require.Empty(t, s.post("/skills/apply", "action", "hand-over", "target", "world:member", "row", ids["open"]+"r3").undoable(), "it is no longer theirs to undo")
}
