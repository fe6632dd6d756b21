package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/bot"
)

const vagueRequest = "Was war los? Server getauscht"

func newTeamWithASmallModel(t *testing.T) *team {
	tm := newTeam(t)
	tm.configure("[model]\nbuilt_in_tools = false")
	tm.addSkill("wochenbericht", "Den kurzen Wochenbericht eines Teams schreiben.", "Beginne mit dem Fazit.")
	tm.addSkill("preisauskunft", "Einem Kunden den Preis eines Artikels nennen.", "Nenne Artikel und Preis.")
	tm.model.on("pick", says(`{"skill":"wochenbericht"}`))
	return tm
}

// knowsTheVagueRequest searches for the one word of it that shares no run of letters with the skill.
func (tm *team) knowsTheVagueRequest() bool {
	return strings.Contains(tm.run("skills", "search", "Server"), "wochenbericht")
}

func TestASmallModelPicksTheSkillThatRecallMissed(t *testing.T) {
	tm := newTeamWithASmallModel(t)
	s := tm.chat()
	reply := s.ask("u1", vagueRequest)
	require.Equal(t, []string{"wochenbericht"}, reply.Skills)
	require.Contains(t, tm.model.prompt().text(), "Beginne mit dem Fazit.")
	require.NotContains(t, tm.model.prompt().text(), "Nenne Artikel und Preis.")

	s.followUp(reply, "Und was kam danach?")
	s.ask("u2", "Guten Morgen")
	require.Equal(t, []string{"preisauskunft"}, s.ask("u2", "Nenne dem Kunden den Preis des Artikels").Skills)
	require.Len(t, tm.model.got("pick"), 1, "a follow-up, a greeting and a match need no pick")
}

func TestATurnGoesOnWithoutAPick(t *testing.T) {
	tm := newTeamWithASmallModel(t)
	s := tm.chat()
	for name, pick := range map[string]script{
		"none fits":   says(`{"skill":"(none)"}`),
		"not offered": says(`{"skill":"urlaubsantrag"}`),
		"no JSON":     says("wochenbericht, I think"),
		"a failure":   func(request) reply { return reply{status: http.StatusBadRequest} },
	} {
		tm.model.on("pick", pick)
		answer := s.ask("u1", vagueRequest)
		require.Equal(t, "Here you are.", answer.Text, name)
		require.Empty(t, answer.Skills, name)
	}
}

func TestAModelWithToolsIsNotAskedToPick(t *testing.T) {
	tm := newTeamWithSkills(t)
	require.Empty(t, tm.chat().ask("u1", vagueRequest).Skills)
	require.Empty(t, tm.model.got("pick"))
}

func TestANearMissCanChangeTheSkillOfAConversation(t *testing.T) {
	s := newTeamWithASmallModel(t).chat()
	price := s.ask("u1", "Nenne dem Kunden den Preis des Artikels")
	for range 2 { // until that request no longer counts as recent
		s.followUp(price, "Und danach?")
	}
	s.followUp(price, "Weiter")
	require.Equal(t, []string{"wochenbericht"}, s.followUp(price, "Bericht für diese Woche: Server getauscht").Skills)
}

func TestACorrectionOfAPickTeachesRecallAndAVoteDoesNot(t *testing.T) {
	tm := newTeamWithASmallModel(t)
	s := tm.chat()
	s.react("u1", s.ask("u1", vagueRequest), "👍")
	reply := s.ask("u1", vagueRequest)
	require.Len(t, tm.model.got("pick"), 2)
	require.False(t, tm.knowsTheVagueRequest())

	tm.model.hears(lastingRule("Nenne immer die Ausfallzeit.", "wochenbericht"))
	s.send(event{Thread: reply.Thread, Text: "Bitte immer die Ausfallzeit nennen"})
	require.True(t, tm.knowsTheVagueRequest())

	s.react("u1", reply, "👎")
	s.unreact("u1", reply, "👎")
	require.True(t, tm.knowsTheVagueRequest(), "a vote undoes no correction")
	s.send(event{Type: "deletion", Target: reply.Thread})
	require.False(t, tm.knowsTheVagueRequest())
}

const doubtfulRule = "Nenne die Ausfallzeit."

// doubtfulCorrectionOfAPick leaves its question open. The correcting message has the id "correction".
func doubtfulCorrectionOfAPick(t *testing.T) (*team, *session, line) {
	tm := newTeamWithASmallModel(t)
	s := tm.chat()
	reply := s.ask("u1", vagueRequest)
	tm.model.hears(lastingRule(doubtfulRule, "wochenbericht").lasts("unsure"))
	return tm, s, only(t, "question", s.send(event{ID: "correction", Thread: reply.Thread, Text: "Die Ausfallzeit fehlt"}))
}

func TestADoubtfulCorrectionTeachesRecallOnAYes(t *testing.T) {
	tm, s, question := doubtfulCorrectionOfAPick(t)
	require.False(t, tm.knowsTheVagueRequest())
	s.react("u1", question, "✅")
	require.True(t, tm.knowsTheVagueRequest())
}

func TestAYesThatFailsTeachesRecallNothing(t *testing.T) {
	tm, s, question := doubtfulCorrectionOfAPick(t)
	s.send(event{Text: "!learn wochenbericht: " + doubtfulRule})
	s.react("u1", question, "✅")
	require.False(t, tm.knowsTheVagueRequest())
}

func TestDeletingACorrectionWithdrawsTheQuestionAboutIt(t *testing.T) {
	tm, s, question := doubtfulCorrectionOfAPick(t)
	require.Contains(t, tm.run("feedback", "list", "--json"), doubtfulRule)
	require.Contains(t, s.one(event{Type: "deletion", Target: "correction"}).Text, "zurückgezogen")
	require.Empty(t, s.react("u1", question, "✅"))
	require.False(t, tm.knowsTheVagueRequest())
	require.NotContains(t, tm.run("export"), doubtfulRule)
}

func TestAWrongPickSwallowsNeitherAFactNorAHouseRule(t *testing.T) {
	const fact = "Der Drucker steht immer im zweiten Stock."
	tm := newTeamWithASmallModel(t)
	s := tm.chat()
	party := s.ask("u1", "Formuliere eine Einladung zum Sommerfest")
	tm.model.hears(lastingRule("Nutze nie Emojis.", "house-rules"))
	s.send(event{Thread: party.Thread, Text: "Wir nutzen hier nie Emojis"})
	require.Equal(t, 2, s.skill("house-rules").Revision)

	tm.model.hearsNext(lastingFact(fact, ""))
	s.send(event{Text: fact})
	require.Contains(t, tm.run("notes", "list"), "Drucker")
	require.Equal(t, 1, s.skill("wochenbericht").Revision)
}

func TestAStatedRuleCanGoToThePickedSkill(t *testing.T) {
	const stated = "Nenne im Freitagsupdate immer die Ausfallzeit."
	tm := newTeamWithASmallModel(t)
	tm.model.hearsNext(lastingRule(stated, "wochenbericht"))
	tm.chat().send(event{Text: "Ab jetzt im Freitagsupdate immer die Ausfallzeit nennen"})
	require.Contains(t, tm.run("skills", "show", "wochenbericht"), stated)
}

func TestAScheduledRequestGetsAPick(t *testing.T) {
	s := newSimulation(t, func(config *bot.Config) { config.NoBuiltInTools = true })
	s.addSkill("wochenbericht", "Den kurzen Wochenbericht eines Teams schreiben.", "Beginne mit dem Fazit.")
	s.model.on("pick", says(`{"skill":"wochenbericht"}`))
	s.play(event{Text: "!schedule @daily: " + vagueRequest})
	s.wait(24 * time.Hour)
	require.Equal(t, []string{"wochenbericht"}, only(t, "answer", s.play()).Skills)
}
