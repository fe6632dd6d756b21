package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A platform delivers again what wasn't done, so each round sends all that is
// still open. AZUBI_TEST_KILLS says how many rounds end in a SIGKILL.
func TestKillsUnderLoadLoseAndDoubleNothing(t *testing.T) {
	kills, _ := strconv.Atoi(cmp.Or(os.Getenv("AZUBI_TEST_KILLS"), "15"))
	tm := newTeamWithSkills(t)
	tm.configure("[review]\ncards_per_day = 100000\nopen_cards = 100000")
	for i := range 20 {
		tm.write(fmt.Sprintf("many/s%d/SKILL.md", i), skillFile("Anything.", "Text."))
	}
	tm.run("skills", "import", "many")
	tm.model.on(turn, calls("search_skills", fields{"query": "release"}))
	random := rand.New(rand.NewPCG(1, 1))
	var events []event
	sent, done, answers := map[string]int{}, map[string]bool{}, map[string]map[string]bool{}
	add := func(kind string, e event) {
		if !slices.ContainsFunc(events, func(other event) bool { return other.ID == e.ID }) {
			events, sent[kind] = append(events, e), sent[kind]+1
		}
	}
	note := func(l line) {
		switch {
		case l.Type == "done":
			done[l.Event] = true
		case l.Kind == "card":
			add("approval", event{Type: "reaction", ID: "yes " + l.ID, User: "admin", Target: l.ID, Emoji: "✅"})
		case l.Type == "reply":
			if answers[l.Event] == nil {
				answers[l.Event] = map[string]bool{}
			}
			if answers[l.Event][l.ID] = true; l.Kind == "answer" {
				add("vote", event{Type: "reaction", ID: "up " + l.ID, Target: l.ID, Emoji: "👍"})
			}
		}
	}
	for round := 0; round < kills || len(done) < len(events); round++ {
		if round < kills {
			add("message", event{ID: fmt.Sprint("m", round), Text: releaseRequest})
			add("message", event{ID: fmt.Sprint("n", round), Text: releaseRequest})
			add("learning", event{ID: fmt.Sprint("l", round), Text: fmt.Sprintf("!learn s%d: Keep rule %d.", round%20, round)})
			add("policy", event{ID: fmt.Sprint("p", round), Channel: fmt.Sprint("c", round), Text: fmt.Sprintf("!policy here: Mind %d.", round)})
		}
		s, open := tm.chat(), 0
		for _, e := range events {
			if !done[e.ID] {
				s.start(e)
				open++
			}
		}
		if round >= kills {
			for _, l := range s.end() {
				note(l)
			}
			continue
		}
		for range 1 + random.IntN(min(open, 30)) {
			note(s.next())
		}
		require.NoError(t, s.process.Process.Kill())
		for l := (line{}); s.out.Decode(&l) == nil; l = (line{}) {
			note(l)
		}
		s.kill()
	}

	require.Len(t, answers[""], kills, "each proposer is told once")
	delete(answers, "")
	require.Len(t, answers, sent["message"]+sent["learning"]+sent["policy"])
	for id, ids := range answers {
		require.Len(t, ids, 1, id)
	}
	require.Len(t, tm.votes(), sent["message"])
	audit := tm.run("audit", "--json")
	require.Equal(t, []int{kills, kills, kills}, []int{strings.Count(audit, "Taught with"), strings.Count(audit, `"outcome":"approved"`), strings.Count(audit, `"what":"policy-`)})
	require.Contains(t, tm.run("doctor", "--quick", "--json"), `"check":"database","result":"ok"`)
	tm.sync()
	require.Equal(t, kills, strings.Count(tm.git(mirror, "grep", "-h", "^- Keep rule"), "Keep rule"))
	require.Empty(t, tm.list("review", "list"), "the mirror took none of its commits for a person's")
}
