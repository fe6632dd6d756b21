package console

import (
	"flag"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still name another
	m.Run()
}

func spell(lines []diffLine) (spelled []string) {
	for _, line := range lines {
		text := line.Kind + " "
		for _, part := range line.Parts {
			if part.Changed {
				part.Text = "[" + part.Text + "]"
			}
			text += part.Text
		}
		spelled = append(spelled, text)
	}
	return spelled
}

func TestADiffMarksTheWordsThatChanged(t *testing.T) {
	unified := udiff.Unified("post (revision 1)", "post (revision 2)", "Stay under 80 words.\n-- a\nEnd", "Stay under 100 words.\n++ b\nEnd")
	require.Equal(t, []string{
		"file post", "removed Stay under [80] words.", "removed [--] [a]", "added Stay under [100] words.", "added [++] [b]", "same End",
	}, spell(parseDiff(unified)))
}

func TestMarkingWordsLosesNoText(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("ab ü-.😀")))
	rapid.Check(t, func(t *rapid.T) {
		old, rewritten := text.Draw(t, "old"), text.Draw(t, "rewritten")
		lines := []diffLine{{"removed", []diffPart{{Text: old}}}, {"added", []diffPart{{Text: rewritten}}}}
		markRewrites(lines)
		require.Equal(t, "removed "+old+"\nadded "+rewritten, strings.NewReplacer("[", "", "]", "").Replace(strings.Join(spell(lines), "\n")))
	})
}
