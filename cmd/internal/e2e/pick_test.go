package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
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

func TestASmallModelPicksTheSkillThatRecallMissed(t *testing.T) {
	tm := newTeamWithASmallModel(t)
	s := tm.chat()
	reply := s.ask("u1", vagueRequest)
	require.Equal(t, []string{"wochenbericht"}, reply.Skills)
	require.Contains(t, tm.model.prompt().text(), "Beginne mit dem Fazit.")
	require.NotContains(t, tm.model.prompt().text(), "Nenne Artikel und Preis.")

	s.followUp(reply, "Und danach?")
	require.Equal(t, []string{"preisauskunft"}, s.ask("u2", "Nenne dem Kunden den Preis des Artikels").Skills)
	require.Len(t, tm.model.got("pick"), 1, "neither a follow-up nor a match needs a pick")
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
