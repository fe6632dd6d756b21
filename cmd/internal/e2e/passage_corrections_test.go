package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACorrectionComesWithItsPassageThroughEverySync(t *testing.T) {
	tm := newTeamWithHandbook(t)
	tm.model.on(turn, citesHotels("That much. [sources: %]"))
	correct := func(user, text string) []line {
		answer := only(t, "answer", tm.after(event{User: user, Text: hotelQuestion}))
		tm.model.hearsIn(text, lastingFact(text, ""))
		return tm.after(event{User: user, Thread: answer.Thread, Text: text})
	}
	toOwner := func(lines []line) (texts []string) {
		for _, l := range lines {
			if strings.Contains(l.Channel, "olga") {
				texts = append(texts, l.Text)
			}
		}
		return texts
	}
	const corrected = `a night\.[^\n]*\n\(Note from the chat system: ben corrected this passage on \d{4}-\d\d-\d\d\..*The limit is 150 now`
	prompt := func() string {
		tm.after(event{User: "u3", Text: "Hotels?"}) // which shares no word with the note
		return tm.model.prompt().text()
	}
	told := toOwner(correct("ben", "The limit is 150 now."))
	require.Len(t, told, 1)
	require.Contains(t, told[0], "ben has corrected your document `travel.md, Hotels`")
	require.Regexp(t, corrected, prompt())
	require.Empty(t, toOwner(correct("u2", "The hotel limit includes breakfast.")))
	require.Len(t, tm.list("tickets", "list"), 1)
	tm.after(event{Text: "!forget " + tm.list("notes", "list")[0].ID})
	require.NotContains(t, prompt(), "breakfast")

	tm.write("handbook/travel.md", strings.Replace(travelPage, "## Hotels", "## Air\n\nEconomy.\n\n## Hotels", 1))
	tm.run("sources", "sync")
	require.Empty(t, toOwner(tm.after(event{Text: "!help"})), "the passage is the same")
	require.Regexp(t, corrected, prompt())

	tm.write("handbook/travel.md", "## Meals\n\nUp to 30 euros.")
	tm.write("handbook/very/new.md", travelPage)
	tm.run("sources", "sync")
	require.Regexp(t, corrected, prompt(), "the section has moved")
	require.NoError(t, os.Rename(filepath.Join(tm.home, "handbook/very/new.md"), filepath.Join(tm.home, "handbook/trips.md")))
	tm.run("sources", "sync")
	require.Regexp(t, corrected, prompt(), "the file is renamed")

	tm.write("handbook/trips.md", strings.Replace(travelPage, "130", "160", 1))
	tm.run("sources", "sync")
	question := only(t, "question", tm.after(event{Text: "!help"}))
	require.Contains(t, question.Text, "160 euros")
	require.Regexp(t, corrected, prompt(), "until the owner has answered")
	tm.after(event{Type: "reaction", User: "olga", Target: question.ID, Emoji: "✅"})
	require.NotContains(t, prompt(), "150")
	require.Empty(t, tm.list("tickets", "list"), "nothing is left to update")
}

func TestAPrivateCorrectionStaysPrivateAndAnotherFactIsNone(t *testing.T) {
	s := newTeamWithHandbook(t).chat()
	s.model.on(turn, citesHotels("That much. [sources: %]"))
	direct := event{Channel: "d1", Kind: "direct", Text: hotelQuestion}
	s.send(direct)
	direct.Text = "The limit is 150 now."
	s.model.hearsIn(direct.Text, lastingFact(direct.Text, ""))
	for _, l := range s.send(direct) {
		require.Equal(t, "d1", l.Channel)
	}
	answer := s.ask("u2", hotelQuestion)
	require.NotContains(t, s.model.prompt().text(), "150")

	const other = "Quince pays within 30 days."
	s.model.hearsIn(other, lastingFact(other, "Quince"))
	require.NotContains(t, only(t, "notice", s.send(event{Thread: answer.Thread, Text: other})).Text, "travel.md")
}

func TestARuleThatRestatesACitedPassageCorrectsIt(t *testing.T) {
	s := newTeamWithHandbook(t).chat()
	s.model.on(turn, citesHotels("That much. [sources: %]"))
	for said, kept := range map[string]string{"Keep the hotel under 150 euros a night.": "It holds over `travel.md", "Answer in at most 20 words.": "Learned for"} {
		answer := s.ask("u1", hotelQuestion)
		s.model.hearsIn(said, lastingRule(said, "house-rules"))
		lines := slices.DeleteFunc(s.send(event{Thread: answer.Thread, Text: said}), func(l line) bool { return l.Thread != answer.Thread })
		require.Contains(t, only(t, "notice", lines).Text, kept)
	}
}

func TestTheModelSaysWhetherAFactCorrectsAPassageAndElseItsWordsDo(t *testing.T) {
	const contradicts, unrelated, nonsense = `{"relation":"contradicts","number":1}`, `{"relation":"new","number":0}`, "Hm."
	for _, c := range []struct {
		fact, verdict string
		corrects      bool
	}{
		{"The hotel limit was raised to 150 euros.", contradicts, true},
		{"The hotel limit is 150 euros.", unrelated, false},
		{"The hotel limit is 150 euros since March.", nonsense, true},
		{"The parking limit is 15 euros a night.", nonsense, false},
	} {
		t.Run(c.fact, func(t *testing.T) {
			s := newTeamWithHandbook(t).chat()
			s.model.on("compare", says(c.verdict))
			s.model.hearsIn(c.fact, lastingFact(c.fact, ""))
			s.send(event{Text: c.fact})
			require.Len(t, s.list("notes", "list"), 1)
			require.Equal(t, c.corrects, len(s.list("tickets", "list")) == 1)
		})
	}
}

func TestANoteOnSomeoneElseCorrectsNoPassage(t *testing.T) {
	s := newTeamWithHandbook(t).chat()
	s.model.on(turn, citesHotels("That much. [sources: %]"))
	s.ask("u1", "!remember Tom has 12 days of leave.")
	s.followUp(s.ask("u1", hotelQuestion), "!remember Quince: the hotel limit is 90 euros a night.")
	require.Len(t, s.list("notes", "list"), 2)
	require.Empty(t, s.list("tickets", "list"))
}

func TestASmallModelsQuestionNamesThePassage(t *testing.T) {
	tm := newTeamWithHandbook(t)
	tm.configure("[learning]\ncareful = true\n")
	const fact = "The hotel limit is 150 euros."
	tm.model.hearsIn(fact, lastingFact(fact, ""))
	require.Contains(t, only(t, "question", tm.after(event{Text: fact})).Text, "It would hold over `travel.md, Hotels`.")
	require.Empty(t, tm.model.got("compare"))
}

// correctionsAt returns those of the passage that has a text.
func (tm *team) correctionsAt(text string) []string {
	var result struct {
		Hits []struct {
			Text        string
			Corrections []string
		}
	}
	require.NoError(tm.t, json.Unmarshal([]byte(tm.run("sources", "search", "--json", text)), &result))
	require.Contains(tm.t, result.Hits[0].Text, text)
	return result.Hits[0].Corrections
}

func TestACorrectionFollowsItsRowAndItsSentence(t *testing.T) {
	tm := newTeamWithHandbook(t)
	tm.withoutModel()
	priceList := func(first int, price string) {
		rows := "Article,Price\n"
		for i := first; i < 200; i++ {
			rows += fmt.Sprintf("item%c%c,%s\n", 'a'+i/26, 'a'+i%26, price)
		}
		tm.write("handbook/prices.csv", rows)
		tm.run("sources", "sync")
	}
	priceList(40, "7")
	var corrections []string
	for _, letter := range "abcdefg" {
		corrections = append(corrections, fmt.Sprintf("The price of itemd%c is 9.", letter))
		tm.after(event{Text: "!remember " + corrections[len(corrections)-1]})
	}
	require.Equal(t, corrections, tm.correctionsAt("itemda"))
	priceList(20, "7")
	require.Contains(t, tm.correctionsAt("itemda"), corrections[0], "the rows have shifted")
	priceList(50, "8")
	require.Contains(t, tm.correctionsAt("itemda"), corrections[0], "they have shifted and changed")

	tm.after(event{Text: "!remember The hotel limit is 150 euros."})
	from := "travel.md"
	for _, to := range []string{"a.md", "z.md"} { // the sync comes to the old file last, and then first
		tm.write("handbook/"+from, "Nothing here.")
		tm.write("handbook/"+to, strings.Replace(travelPage, "a night.", "a night. Ask "+to, 1))
		tm.run("sources", "sync")
		require.Len(t, tm.correctionsAt("hotel limit"), 1, to)
		require.Contains(t, only(t, "question", tm.after(event{Text: "!help"})).Text, "Ask "+to)
		from = to
	}
}
