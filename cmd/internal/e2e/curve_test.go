package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A team has 40 unwritten conventions, some far more often needed than others. The scripted
// model keeps one only if its rule is in the prompt. AZUBI_TEST_REPORT names a file for the page.
func TestTheReportShowsCorrectionsFallingOverSixWeeks(t *testing.T) {
	s := newSimulation(t)
	tasks := []string{"invoice", "newsletter", "tender", "contract"}
	for _, task := range tasks {
		s.addSkill(task, "Write the "+task+".", "Be brief.")
	}
	random := rand.New(rand.NewPCG(1, 1))
	needed, corrected := rand.NewZipf(random, 1.3, 2, 39), map[uint64]int{}
	for day := range 6 * 7 {
		for i := 0; i < 8 && day%7 < 5; i++ {
			convention, id := needed.Uint64(), fmt.Sprint(day, "-", i)
			task, wanted := tasks[convention%4], fmt.Sprintf("Always follow convention %d.", convention+10)
			s.model.on(turn, func(r request) reply { return reply{text: fmt.Sprint("Kept: ", strings.Contains(r.text(), wanted))} })
			answer := only(t, "answer", s.play(event{ID: id, User: fmt.Sprint("u", i), Text: "Write the " + task}))
			if answer.Text == "Kept: true" {
				continue
			}
			corrected[convention]++
			require.Equal(t, 1, corrected[convention], "corrected once, it stays corrected")
			s.model.hears(lastingRule(wanted, task))
			correction, dislike := event{Thread: id, Text: wanted}, event{Type: "reaction", Target: answer.ID, Emoji: "👎"}
			for _, e := range [][]event{{correction}, {correction}, {correction, dislike}, {dislike, correction}}[random.IntN(4)] {
				s.play(e)
			}
		}
		s.wait(24 * time.Hour)
	}
	s.wait(-48 * time.Hour)
	var report struct{ Weeks []struct{ Corrected int } }
	encoded, err := s.bot.Report("json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal([]byte(encoded), &report))
	require.Len(t, report.Weeks, 6)
	require.Greater(t, report.Weeks[0].Corrected, 4*report.Weeks[5].Corrected)

	page, err := s.bot.Report("html")
	require.NoError(t, err)
	require.Contains(t, page, "<svg")
	chat, err := s.bot.Report("markdown")
	require.NoError(t, err)
	require.Contains(t, chat, "┤")
	if path := os.Getenv("AZUBI_TEST_REPORT"); path != "" {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o600))
	}
}
