package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

const siteIsDown = "We are down"

func TestSkillsRulesNotesAndPassagesAreFoundByTheirMeaning(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.addHandbook()
	tm.after(event{Text: "!remember Lost badge: ring the porter."})
	tm.after(event{Text: "!learn release-post: Use no emoji."})
	require.Empty(t, tm.found("skills", siteIsDown))
	require.Empty(t, tm.found("sources", "Übernachtung?"))

	tm.withEmbeddings("first")
	tm.after(event{Text: "!help"}) // which computes what is missing
	require.Equal(t, []string{"ops/incident-update"}, tm.found("skills", siteIsDown))
	require.Equal(t, "travel.md", tm.found("sources", "Übernachtung?")[0])
	s := tm.chat()
	s.ask("u1", "Keycard?")
	require.Contains(t, s.model.prompt().text(), "ring the porter")
	require.Contains(t, s.ask("u1", "!rules smileys").Text, "Use no emoji")
	s.model.on(turn, calls("search_sources", fields{"query": "lodging"}))
	require.Contains(t, s.ask("u1", "Hello").Text, "130 euros")
	for _, smallTalk := range []string{"Good morning, everyone!", "Thanks a lot, that was helpful."} {
		require.Empty(t, tm.found("skills", smallTalk))
		require.Empty(t, tm.found("sources", smallTalk))
	}
}

func TestVotesTrainRecallByMeaningToo(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.withEmbeddings("first")
	tm.feed(`{"skill":"reisekosten","text":"Keycard lost"}`, "skills", "teach", "-")
	require.Equal(t, []string{"office/reisekosten"}, tm.found("skills", "Badge gone"))

	answer := only(t, "answer", tm.after(event{Text: siteIsDown}))
	require.Equal(t, []string{"ops/incident-update"}, answer.Skills)
	tm.after(event{Type: "reaction", Target: answer.ID, Emoji: "👎"})
	require.Empty(t, tm.found("skills", siteIsDown))
	tm.after(event{Type: "reaction", Target: answer.ID, Emoji: "👎", Removed: true})
	require.NotEmpty(t, tm.found("skills", siteIsDown))
}

func TestOnlyNewTextsAreEmbeddedUntilTheModelChanges(t *testing.T) {
	tm := newTeam(t)
	e := tm.withEmbeddings("first")
	var page strings.Builder
	for i := range 100 {
		fmt.Fprintf(&page, "## Part %d\n\nText %d.\n\n", i, i)
	}
	tm.run("sources", "add", tm.write("long.md", page.String()))
	require.Less(t, len(e.take()), 10, "batches")
	tm.run("sources", "add", "long.md")
	require.Empty(t, e.take())
	tm.run("sources", "add", tm.write("long.md", "## New\n\nLodging.\n\n"+page.String()))
	require.Equal(t, [][]string{{"long\nNew\nLodging."}}, e.take())
	require.Contains(t, tm.run("spending", "--by", "job"), "embedding")

	e = tm.withEmbeddings("second")
	require.Empty(t, tm.found("sources", "Hotels?"), "the vectors are another model's")
	tm.after(event{Text: "!help"})
	require.Greater(t, len(slices.Concat(e.take()...)), 100)
	require.Equal(t, "long.md", tm.found("sources", "Hotels?")[0])
}

func TestWhileTheEmbeddingModelIsDownOrSlowRecallGoesByWords(t *testing.T) {
	tm := newTeam(t)
	e := tm.withEmbeddings("first")
	e.down.Store(true)
	added := tm.try("", "sources", "add", tm.write("travel.md", travelPage))
	require.Zero(t, added.status)
	require.Contains(t, added.stderr, "by their words only")
	require.Contains(t, tm.try("", "doctor", "--quick").stdout, "overloaded")
	require.NotEmpty(t, tm.found("sources", hotelQuestion))

	e.down.Store(false)
	tm.after(event{Text: "!help"})
	require.NotEmpty(t, tm.found("sources", "Lodging?"))
	e.before.Store(new(func(r *http.Request) { <-r.Context().Done() }))
	s := tm.chat()
	s.ask("u1", hotelQuestion)
	require.Contains(t, s.model.prompt().text(), "130 euros")
}

func TestEmbeddingsCountAgainstTheDailyCap(t *testing.T) {
	tm := newTeam(t)
	e := tm.withEmbeddings("first")
	tm.configure("[limits]\ndaily_tokens = 2000\n")
	require.Contains(t, tm.try("", "sources", "add", tm.write("travel.md", travelPage)).stderr, "budget")
	require.Len(t, e.take(), 2)
}

func TestAVectorGoesWithItsTextEvenWhileItIsBeingComputed(t *testing.T) {
	tm := newTeam(t)
	e := tm.withEmbeddings("first")
	tm.after(event{Text: "!help"})
	vectors := func() int { return strings.Count(tm.run("export"), `"table":"vectors"`) }
	ofDecoys := vectors()
	direct := event{User: "u1", Channel: "d1", Kind: "direct"}
	direct.Text, direct.File = "!keep", file("travel.md", []byte(travelPage))
	tm.after(direct)
	direct.Text, direct.File = "!remember My badge is blue.", nil
	tm.after(direct)
	require.Equal(t, ofDecoys+2, vectors())
	tm.run("people", "erase", "u1")
	require.Equal(t, ofDecoys, vectors())

	began, release := make(chan struct{}), make(chan struct{})
	announce := sync.OnceFunc(func() { close(began) })
	e.before.Store(new(func(*http.Request) { announce(); <-release }))
	s := tm.chat()
	s.one(event{ID: "regretted", Text: "!keep", File: file("travel.md", []byte(travelPage))})
	<-began
	s.send(event{Type: "deletion", Target: "regretted"})
	close(release)
	s.end()
	require.Equal(t, ofDecoys, vectors())
}

func TestInitOffersTheProvidersEmbeddingModelAndDoctorTriesIt(t *testing.T) {
	tm := newTeam(t)
	written := func(name string, flags ...string) string {
		tm.run(append([]string{"--config", name, "init", "--model-url", "https://api.openai.com/v1"}, flags...)...)
		text, err := os.ReadFile(filepath.Join(tm.home, name))
		require.NoError(t, err)
		return string(text)
	}
	require.Contains(t, written("offered.toml"), "# [model.embedding]\n# name = 'text-embedding-3-small'")
	require.Contains(t, written("chosen.toml", "--embedding-model", "mine"), "\n[model.embedding]\nname = 'mine'")

	e := tm.withEmbeddings("first")
	require.Contains(t, tm.try("", "doctor", "--quick", "--json").stdout, `"check":"model.embedding","result":"ok"`)
	require.Len(t, e.take(), 1)
}
