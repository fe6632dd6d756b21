package e2e

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// A convention is what a colleague says when a reply to some request lacks it, and the rule that this teaches.
type convention struct{ skill, request, said, rule string }

var conventions = []convention{
	{"release-post", "Draft the release post for version 2.4", "No hashtags please, we never use them.", "Never use hashtags."},
	{"customer-reply", "Reply to the customer who complains about a late delivery", "We always sign as the support team, not with a name.", "Sign as “Your support team”."},
	{"incident-update", "Write an incident update about the login outage", "Times in updates are always in UTC here.", "Give all times in UTC."},
	{"meeting-minutes", "Write the minutes of today's planning meeting", "Each open point needs a name and a date, always.", "Give each open point an owner and a due date."},
	{"release-post", "Announce the new release with the calendar export", "Posts should end with the link to the changelog.", "End with a link to the changelog."},
	{"customer-reply", "Answer a customer who asks for a refund", "Never promise a refund before finance has agreed.", "Never promise a refund before finance has agreed."},
	{"incident-update", "Post an incident update, the database is slow", "Always say when the next update will come.", "Say when the next update will come."},
	{"customer-reply", "Reply to the customer about the wrong invoice", "Put the ticket number into the subject, every time.", "Put the ticket number into the subject line."},
}

var departments = []string{"marketing", "support", "ops", "sales"}

// newTeamWithHistory has worked with the bot for six weeks, up to today.
func newTeamWithHistory(t *testing.T) *team {
	tm := newTeamWithSkills(t)
	handbook, err := os.ReadFile("../../../docs/handbook/office.md")
	require.NoError(t, err)
	tm.write("handbook/office.md", string(handbook))
	tm.write("handbook/travel.md", travelPage)
	tm.configure("[console]\nlisten = 0\n[mirror]\nenabled = false\n[sources.handbook]\nfolder = '" + filepath.Join(tm.home, "handbook") + "'\n")
	tm.run("sources", "sync")
	require.True(t, t.Run("history", func(t *testing.T) { // whose end closes the database
		s := simulate(t, filepath.Join(tm.data, "azubi.db"), time.Now().Add(-35*day-time.Minute), tm.model)
		s.workSixWeeks()
		s.leaveTraces()
	}))
	return tm
}

func (s *simulation) workSixWeeks() {
	s.model.on("check", func(r request) reply {
		if strings.Contains(r.text(), "Never use hashtags") {
			return saysJSON(fields{"test": "lacks", "value": "#"})(r)
		}
		return saysJSON(fields{"test": "judged", "value": ""})(r)
	})
	s.model.on("judge", judges(false))
	random := rand.New(rand.NewPCG(1, 1))
	taught := 0
	for _, lessons := range []int{3, 2, 1, 1, 1, 0} {
		for i := range 9 {
			c, user := conventions[random.IntN(max(taught, 1))], departments[i%len(departments)]
			if i < lessons {
				c, taught = conventions[taught], taught+1
			}
			s.model.drafts(oneOf(random, "Here is the text, as you asked.", "Here is the text, as you asked.", "Here it is. #launch"), "Here it is.")
			if taught == 1 && i == 0 {
				s.model.drafts("Here it is. #launch", "")
			}
			answer := only(s.T, "answer", s.play(event{User: user, Text: c.request}))
			if i < lessons {
				s.model.on(turn, says("Here it is."))
				s.model.hearsIn(c.said, lastingRule(c.rule, c.skill))
				s.play(event{User: user, Thread: answer.Thread, Text: c.said})
			}
			if i == 0 && lessons > 1 {
				s.play(event{Type: "reaction", User: user, Target: answer.ID, Emoji: "👎"})
			} else if i%4 == 3 {
				s.play(event{Type: "reaction", User: user, Target: answer.ID, Emoji: "👍"})
			}
		}
		s.spend("turn", "listen", "judge", "merge")
		s.wait(7 * day)
	}
	s.wait(-7 * day)
}

func (s *simulation) spend(purposes ...string) {
	s.write(func(tx *storage.Tx) error {
		for i, purpose := range purposes {
			tokens := 48_000 / (i + 1)
			runs.Spend(tx, tx.Now(), runs.Spending{Purpose: purpose, Scope: access.Team, Calls: 9, Tokens: runs.Tokens{In: tokens}, Cost: runs.Money(4 * tokens)})
		}
		return nil
	})
}

// leaveTraces adds something of each other kind that the console shows.
func (s *simulation) leaveTraces() {
	for i, note := range []string{
		"Quince GmbH: pays within 30 days, and wants invoices as PDF.", "Quince GmbH: the contact for orders is their purchasing desk.",
		"Project Atlas: the launch for Quince GmbH has moved to March.", "Medlar AG: has a framework contract until the end of next year.",
	} {
		s.play(event{User: departments[i], Text: "!remember " + note})
	}
	s.model.on(turn, citesHotels("Up to 130 euros a night. [sources: %]"))
	answer := only(s.T, "answer", s.play(event{User: "sales", Text: hotelQuestion}))
	s.model.on("compare", contradictsPassage)
	const correction = "The hotel limit is 150 now."
	s.model.hearsIn(correction, lastingFact(correction, ""))
	s.play(event{User: "sales", Thread: answer.Thread, Text: correction})
	s.model.on(turn, steps(call("search_notes", fields{"query": "Quince"}), reply{text: "**Quince GmbH** pays within 30 days.\n\n- Invoices go out as PDF."}))
	s.play(event{User: "sales", Text: "Reply to the customer Quince GmbH about their payment terms"})
	s.play(event{User: "admin", Text: "!policy Never send customer data to an outside address."}, event{User: "admin", Text: "!approve p1"})
	s.play(event{User: "ops", Text: "!learn incident-update: Name the affected service in the first line."})
	s.play(event{User: "ops", Text: "!archive reisekosten"})
	s.play(event{User: "support", Text: "!feedback There is no skill for offers, and they come up every week."})
	s.write(func(tx *storage.Tx) error {
		doc, _ := s.library.Find(tx, simulatedAdmin.Audience, "release-post")
		edit := doc.Edit(skills.Revise)
		edit.Content = doc.Content()
		edit.Content.Description = strings.Replace(doc.Description, "short post", "short, friendly post", 1)
		observed := skills.NewNote("Medlar AG has asked for a call about a second site.", skills.About{Topic: skills.OpenPoint, Subjects: []string{"Medlar AG"}, Unconfirmed: true})
		_, err := s.library.Apply(tx, simulatedAdmin, skills.Change{Edits: []skills.Edit{edit, observed}, Scope: access.Team, Author: simulatedAdmin.ID, Reason: "The tone was missing"})
		return err
	})
	s.play(event{User: "marketing", Text: "!revert release-post 1"})
	s.spend("turn", "listen")
}
