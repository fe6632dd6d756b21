package wording

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheConsolesWordsAndTheirGermanAreTheSameSet(t *testing.T) {
	const templates, code, literal = "../console/templates/*.html", "../console/*.go", `"(?:[^"\\]|\\.)*"`
	used := slices.Concat(
		literals(t, templates, `[{(]t `), literals(t, templates, `\{count [^"]*`), literals(t, templates, `\{count [^"]*`+literal+` `),
		literals(t, code, `\.say\(`), literals(t, code, `refuse\(http\.\w+, `), literals(t, code, `\.count\([^"\n]*`), literals(t, code, `\.count\([^"\n]*`+literal+`, `),
		literals(t, "../console/labels.go", `": +`))
	slices.Sort(used)
	require.Equal(t, slices.Sorted(maps.Keys(germanPages)), slices.Compact(used))

	verb := regexp.MustCompile(`%[a-z]`)
	for english, translated := range germanPages {
		require.Equal(t, verb.FindAllString(english, -1), verb.FindAllString(translated, -1), english)
		require.Equal(t, strings.Count(english, "`"), strings.Count(translated, "`"), english)
		require.Equal(t, translated, German.Word(english), "the chat has other German for %q", english)
	}
}
