package wording

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// literals returns the string literals that follow a pattern in the matching files.
func literals(t *testing.T, files, before string) (found []string) {
	paths, err := filepath.Glob(files)
	require.NoError(t, err)
	const literal = `"(?:[^"\\]|\\.)*"`
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, m := range regexp.MustCompile(before+`(`+literal+`(?: \+\s+`+literal+`)*)`).FindAllStringSubmatch(string(source), -1) {
			text, err := strconv.Unquote(regexp.MustCompile(`" \+\s+"`).ReplaceAllString(m[1], ""))
			require.NoError(t, err)
			found = append(found, text)
		}
	}
	require.NotEmpty(t, found, files)
	return found
}

func TestEverythingThatPeopleReadHasGermanWithTheSameArguments(t *testing.T) {
	const refusal = `refusal\.(?:New\(|Of\(\w+, )`
	verb, word := regexp.MustCompile(`%(\[\d])?[a-z]`), regexp.MustCompile(`\pL{2}`)
	for _, texts := range [][]string{
		literals(t, "*.go", `(?m)^\t[A-Z]\w+ += `),
		literals(t, "../../../adapters/llm/failure.go", `Cause = `),
		literals(t, "../../../dream/*.go", `\b(?:reason|text)[A-Z]\w+ += `),
		literals(t, "../../../skills/*.go", refusal),
		literals(t, "../../../skills/internal/skillmd/*.go", refusal),
		literals(t, "../../../skills/review/*.go", refusal),
		literals(t, "../../../skills/sources/*.go", refusal),
		literals(t, "../../../skills/sources/formats/*.go", refusal),
		literals(t, "../../../skills/sources/internal/outline/*.go", refusal),
		literals(t, "../../../skills/review/*.go", `State = `),
		literals(t, "../../../skills/access/permit.go", `denyUnless\([^"]*`),
	} {
		for _, english := range texts {
			if translated := German.Word(english); word.MatchString(english) {
				require.NotEqual(t, english, translated)
				require.Equal(t, verb.FindAllString(english, -1), verb.FindAllString(translated, -1), english)
				require.Equal(t, strings.Count(english, "`"), strings.Count(translated, "`"), english)
			}
		}
	}
}

func TestDetect(t *testing.T) {
	for message, want := range map[string]Language{
		"Schreib bitte den Release-Post für 2.4": German,
		"kürzer":                               German,
		"!learn how-to-write: Keine Hashtags.": German,
		"Was bedeutet das? ```the file is not on the disk```": German,
		"Write to Müller":                  English,
		"!learn reisekosten: Never round.": English,
		"!skill how-to-write":              "",
		"ok 👍":                             "",
	} {
		got, told := Detect(message)
		require.Equal(t, want != "", told, message)
		if told {
			require.Equal(t, want, got, message)
		}
	}
}
