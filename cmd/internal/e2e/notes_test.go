package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// after sends an event in a chat of its own, and returns all that comes of it, its jobs' messages too.
func (tm *team) after(e event) []line {
	tm.t.Helper()
	s := tm.chat()
	return append(s.send(e), s.end()...)
}

func (m *model) finds(result, subject string, problems ...fields) {
	m.on("look", saysJSON(fields{"result": result, "title": "Offer", "subject": subject, "lesson": false, "problems": append([]fields{}, problems...)}))
}

const offer = "Our offer for Quince is 400 euros a month for hosting, with support on working days and a first term of one year."

func TestNotesAreKeptFoundAndForgottenWithoutAModel(t *testing.T) {
	tm := newTeam(t)
	tm.withoutModel()
	s := tm.chat()
	id := regexp.MustCompile(`n\d+`).FindString(s.ask("u1", "!remember Müller GmbH: zahlt nur per Lastschrift").Text)
	require.Contains(t, s.ask("u1", "!remember Müller GmbH: zahlt nur per Lastschrift").Text, "schon")
	s.ask("u1", "!alias Mueller: MKG")
	s.one(event{Kind: "direct", Text: "!remember Müller owes me a quince"})
	for _, text := range []string{"!notes", "!notes müller", "!notes lastschrift", "!notes " + id, "Was ist mit Müllers Vertrag?", "Anything on MKG?"} {
		require.Contains(t, s.ask("u2", text).Text, "zahlt nur per Lastschrift", text)
		require.NotContains(t, s.ask("u2", text).Text, "quince", text)
	}
	require.Contains(t, s.one(event{Kind: "direct", Text: "!notes Müller"}).Text, "quince")
	require.Contains(t, s.run("notes", "export"), "## Müller GmbH\n\n"+id)
	require.NotContains(t, s.run("notes", "export"), "quince")

	require.NotContains(t, s.one(event{Channel: "sales", Text: "How do they pay?"}).Text, "Lastschrift")
	s.one(event{Channel: "sales", Text: "!bind MKG"})
	require.Contains(t, s.one(event{Channel: "sales", Text: "How do they pay?"}).Text, "Lastschrift")

	s.ask("u2", "!forget "+id)
	require.NotContains(t, s.ask("u2", "!notes müller").Text, "Lastschrift")
}

func TestASkillBringsTheNotesThatItNamesAndAForgottenOneLeavesThePrompt(t *testing.T) {
	tm := newTeam(t)
	tm.addSkill("greeting", "Write a greeting card.", "Be warm.\n\n## Context\n\nThe voice of Brand.")
	s := tm.chat()
	id := regexp.MustCompile(`n\d+`).FindString(s.ask("u1", "!remember Brand: smells of quince").Text)
	answer := s.ask("u2", "Write a greeting card")
	require.Contains(t, s.model.prompt().text(), "smells of quince")
	require.Contains(t, s.followUp(answer, "!why").Text, "smells of quince — u1")
	require.Contains(t, s.run("runs", "show", "1"), `"used":[{"name":"greeting","revision":1,"relied":true},{"name":"`+id+`","revision":1`)
	s.ask("u1", "!forget "+id)
	s.followUp(answer, "Again")
	require.NotContains(t, s.model.prompt().text(), "quince")
}

func TestANewerFactSupersedesTheOlderWhichStaysInTheHistory(t *testing.T) {
	tm := newTeam(t)
	tm.after(event{Text: "!remember Quince: the monthly fee is 30 euros"})
	tm.model.hearsNext(lastingFact("The monthly fee of Quince is 40 euros.", "Quince"))
	tm.model.on("compare", says(`{"relation":"contradicts","number":1}`))
	lines := tm.after(event{Text: "FYI the monthly fee of Quince is 40 euros now"})
	require.Contains(t, lines[2].Text, "takes the place of")
	tm.after(event{User: "u2", Text: "What does Quince pay?"})
	require.Contains(t, tm.model.prompt().text(), "40 euros")
	require.NotContains(t, tm.model.prompt().text(), "30 euros")
	require.Contains(t, tm.run("notes", "list", "--all"), "superseded by")

	tm.after(event{Thread: lines[0].Thread, Text: "!undo"})
	require.Len(t, tm.list("notes", "list"), 2)
}

func TestWhatTheBotWroteIsOneUnconfirmedNoteUntilAMemberDecides(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		decide func(answer line) event
		kept   bool
	}{
		"👍 on the answer": {func(answer line) event { return event{Type: "reaction", Target: answer.ID, Emoji: "👍"} }, true},
		"in English":      {func(answer line) event { return event{Thread: answer.Thread, Text: "Yes, that's correct."} }, true},
		"in German":       {func(answer line) event { return event{Thread: answer.Thread, Text: "Stimmt so"} }, true},
		"👎":               {func(answer line) event { return event{Type: "reaction", Target: answer.ID, Emoji: "👎"} }, false},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t)
			tm.model.on(turn, says(strings.Replace(offer, "400", "300", 1)))
			tm.model.finds("offer", "Quince")
			first := tm.after(event{Text: "Write an offer for Quince"})
			tm.model.on(turn, says(offer))
			lines := tm.after(event{Thread: first[0].Thread, Text: "Raise the price"})
			require.Equal(t, []string{"answer", "answer"}, kinds(append(first, lines...)), "nothing is announced while the work goes on")
			require.Len(t, tm.model.got("look"), 2)
			notes := tm.list("notes", "list")
			require.Equal(t, []any{1, false, []string{"Quince"}, "Offer\n\n" + offer}, []any{len(notes), notes[0].Confirmed, notes[0].Subjects, notes[0].Text})

			tm.model.on(turn, says("Well."))
			tm.after(event{User: "u2", Text: "What does Quince pay?"})
			require.Contains(t, tm.model.prompt().text(), "Nobody has checked this")
			tm.after(event{Type: "reaction", Target: first[0].ID, Emoji: "👍"})
			require.False(t, tm.list("notes", "list")[0].Confirmed, "that was for the earlier price")

			tm.model.finds("none", "")
			tm.after(c.decide(lines[0]))
			notes = tm.list("notes", "list")
			require.Equal(t, c.kept, len(notes) == 1 && notes[0].Confirmed)
			require.Equal(t, c.kept, len(notes) > 0)
		})
	}
}

func TestTheLastVersionOfADraftIsAnnouncedOnceItsThreadIsQuiet(t *testing.T) {
	s := newSimulation(t)
	s.model.finds("offer", "Quince")
	s.model.on(turn, func(r request) reply {
		return reply{text: strings.Replace(offer, "400", fmt.Sprint(len(r.Messages), "00"), 1)}
	})
	lines := s.play(event{ID: "m", Text: "Write an offer for Quince"}, event{Thread: "m", Text: "Raise the price"})
	require.Equal(t, []string{"answer", "answer"}, kinds(lines))
	s.wait(10 * time.Minute)
	s.model.on(turn, says("You're welcome."))
	require.Equal(t, []string{"answer"}, kinds(s.play(event{Thread: "m", Text: "Thanks"})))
	s.wait(10 * time.Minute)
	require.Empty(t, s.play())
	s.wait(5 * time.Minute)
	notice := only(t, "notice", s.play())
	require.Contains(t, notice.Text, "unconfirmed")

	require.Contains(t, only(t, "notice", s.play(event{Type: "reaction", Target: notice.ID, Emoji: "👍"})).Text, "is confirmed")
	require.Contains(t, s.play(event{Text: "!notes Quince"})[0].Text, lines[1].Text)
	s.wait(time.Hour)
	require.Empty(t, s.play())
}

func TestASecretIsNeverStoredAsKnowledge(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	const key = "sk-" + "a1b2c3d4e5f6g7h8i9j0k1l2"
	for _, text := range []string{"!remember the key is " + key, "!learn release-post: Use " + key, "!teach login: The admin password is hunter22"} {
		require.Contains(t, s.ask("u1", text).Text, "looks like a password or key", text)
	}
	s.send(event{Text: "!feedback " + key + " has stopped working"})
	require.NotContains(t, s.run("tickets", "list"), key)
	require.Empty(t, s.list("notes", "list"))
}

func TestListeningAndTheLookAtATroubledRunAreLeftToTheCheapModel(t *testing.T) {
	tm := newTeamWithSkills(t)
	cheap := newModel(t)
	tm.configure(fmt.Sprintf("[model.cheap]\nname = 'small'\nbase_url = %q", cheap.url))
	thread := tm.after(event{Text: releaseRequest})[0].Thread
	tm.after(event{Thread: thread, Text: "Thanks a lot!"})
	tm.after(event{Thread: thread, Text: "When is it out?"})
	require.Len(t, tm.model.all(), 3)
	require.Len(t, cheap.all(), 3)
	require.Len(t, cheap.got(listen), 3)

	tm.model.on(turn, says("I don't know that."))
	cheap.on("look", says("nonsense"))
	tm.after(event{Text: "Who is on call?"})
	require.Len(t, tm.model.all(), 4)
	require.Len(t, cheap.got("look"), 1)
}

func TestForgettingAWrongFactBringsBackTheOneThatItReplaced(t *testing.T) {
	tm := newTeam(t)
	tm.model.on("compare", says(`{"relation":"contradicts","number":1}`))
	tm.after(event{Text: "!remember Kern: the fee is 40 euros"})
	tm.after(event{Text: "!remember Kern: the fee is 500 euros"})
	tm.after(event{Text: "!forget " + single(t, tm.list("notes", "list")).ID})
	require.Contains(t, single(t, tm.list("notes", "list")).Text, "40 euros")
}

func single(t *testing.T, rows []row) row {
	t.Helper()
	require.Len(t, rows, 1)
	return rows[0]
}

func TestAShorterRepeatDoesNotReplaceAFullerNote(t *testing.T) {
	tm := newTeam(t)
	tm.model.on("compare", says(`{"relation":"same","number":1}`))
	tm.after(event{Text: "!remember Kern: the contact is in Bonn, and they pay by invoice within thirty days"})
	tm.after(event{Text: "!remember Kern: the contact is in Bonn"})
	require.Len(t, tm.model.got("compare"), 1)
	require.Len(t, tm.list("notes", "list"), 2)
}

func TestOneOfferStandsForEachCustomerOfADirectChat(t *testing.T) {
	tm := newTeam(t)
	offerTo := func(customer, price string) line {
		tm.model.finds("offer", customer)
		tm.model.on(turn, says(strings.NewReplacer("Quince", customer, "400", price).Replace(offer)))
		return only(t, "answer", tm.after(event{Kind: "direct", Text: "Write an offer to " + customer}))
	}
	vote := func(on line, emoji string) {
		tm.after(event{Type: "reaction", Kind: "direct", Target: on.ID, Emoji: emoji})
	}
	offerTo("Quince", "400")
	vote(offerTo("Kern", "999"), "👍")
	second := offerTo("Kern", "800")
	vote(second, "👍")
	require.Contains(t, single(t, tm.list("notes", "list", "Quince")).Text, "400")
	require.Contains(t, single(t, tm.list("notes", "list", "Kern")).Text, "800")

	tm.model.finds("none", "")
	vote(second, "👎")
	require.Contains(t, single(t, tm.list("notes", "list", "Kern")).Text, "999")
}

func TestATurnGetsTheNotesAsTheyStandWhenItBegins(t *testing.T) {
	for name, meanwhile := range map[string]struct {
		change func(*team, *session)
		notes  int
	}{
		"nothing": {func(*team, *session) {}, 1},
		"a new note": {func(_ *team, s *session) {
			s.send(event{User: "u2", Text: "!remember Jeder Server wird nachts getauscht"})
		}, 2},
		"an erasure": {func(tm *team, _ *session) { tm.run("people", "erase", "u2") }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeamWithASmallModel(t)
			s := tm.chat()
			s.send(event{User: "u2", Text: "!remember Der Server im Keller wurde getauscht"})
			picking, release := tm.model.hold("pick", says(`{"skill":"(none)"}`)) // which comes after the search
			id := s.start(event{User: "u1", Text: vagueRequest})
			<-picking
			meanwhile.change(tm, s)
			release()
			s.until(id)
			require.Equal(t, meanwhile.notes, strings.Count(tm.model.prompt().text(), "The team's note "))
		})
	}
}

func TestNotesErasedSinceTheSearchMakeRoomForOthers(t *testing.T) {
	tm := newTeamWithASmallModel(t)
	s := tm.chat()
	for _, place := range []string{"Keller", "Dach", "Flur", "Lager", "Hof"} {
		s.send(event{User: "u2", Text: "!remember Server getauscht " + place})
	}
	s.send(event{User: "u3", Text: "!remember Der Server im Rechenzentrum wurde am Montag wegen Rost getauscht"})
	picking, release := tm.model.hold("pick", says(`{"skill":"(none)"}`))
	id := s.start(event{User: "u1", Text: vagueRequest})
	<-picking
	tm.run("people", "erase", "u2")
	release()
	s.until(id)
	require.Contains(t, tm.model.prompt().text(), "wegen Rost")
	require.NotContains(t, tm.model.prompt().text(), "Keller")
}
