package prompt

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

const closedAnswer = "It is 130 [psg1].\n\n[unanswered]\n[sources: psg2, a.md]\n[skills: first name]"

func TestClosingLinesSurviveARepairAndNeverShowWhileStreaming(t *testing.T) {
	answer, closing := SplitAnswer(closedAnswer)
	require.Equal(t, "It is 130.", answer)
	require.Equal(t, Closing{Skills: []string{"first-name"}, Sources: []string{"psg2", "a.md", "psg1"}, Unknown: true}, closing)
	_, again := SplitAnswer(JoinAnswer("Another.", closing))
	require.Equal(t, closing, again)
	for end := range closedAnswer {
		require.NotContains(t, Partial(closedAnswer[:end]), "[")
	}
}

func FuzzSplitAnswer(f *testing.F) {
	for _, seed := range []string{closedAnswer, "Quelle: psg1", "[[psg1]] (psg2, psg3) [", "skills: none"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		answer, _ := SplitAnswer(text)
		require.True(t, utf8.ValidString(answer) && utf8.ValidString(Partial(text)))
		require.LessOrEqual(t, len(answer), len(text))
	})
}
