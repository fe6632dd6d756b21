package skills_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"pgregory.net/rapid"

	"azubi/skills"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still name another
	_ = flag.Set("rapid.checks", "500")
	os.Exit(m.Run())
}

func TestARuleGoesUnderTheHeadingOfItsAspect(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("post", "Post.", "## 🚫 No-Gos\n\n- Slang.\n\n## Rules\n\n- Brief.\n\n## 📝 Learnings\n\n- Old."))
		id := s.get("post").ID
		s.apply(skills.Edit{Op: skills.Learn, ID: id, Rule: "Emoji.", Aspect: skills.NoGo}, skills.Edit{Op: skills.Learn, ID: id, Rule: "Warm.", Aspect: skills.Tone})
		require.Regexp(t, `^## 🚫 No-Gos\n\n- Slang.\n- Emoji.\n\n## Rules\n\n- Brief.\n- Warm.\n\n## 📝 Learnings\n\n- Old.\n- .*: Emoji.\n- .*: Warm.\n$`, s.get("post").Body)
	})
}

func TestALearningAddsOneRuleAndOneLogLineToAnyMarkdownAndItsUndoKeepsLaterOnes(t *testing.T) {
	markdown := rapid.SliceOfN(rapid.OneOf(rapid.StringMatching(`[ \t]{0,4}[-*>#|<=~\x60\d.a-z]{0,6}( [a-z]{1,4})?`), rapid.SampledFrom([]string{
		"", "", "## Rules", "## 📝 Learnings", "## Tone", "## No-gos", "### Steps", "Definition of done", "===", "- item", "1. step", "```", "~~~", "    code", "<!--", "-->",
	})), 0, 16)
	aspects := rapid.SampledFrom(skills.Aspects())
	// Headings and blank lines are all that a list may need around it.
	content := func(body string) []string {
		return slices.DeleteFunc(strings.Split(body, "\n"), func(line string) bool {
			return strings.TrimSpace(line) == "" || line == "## Rules" || line == "## Learnings"
		})
	}
	withShelf(t, func(s *shelf) {
		count := 0
		rapid.Check(t, func(t *rapid.T) {
			count++
			name := fmt.Sprint("skill", count)
			s.apply(creation(name, "Any.", strings.Join(markdown.Draw(t, "lines"), "\n")))
			before := s.get(name)
			first := s.apply(skills.Edit{Op: skills.Learn, ID: before.ID, Rule: "FIRST.", Aspect: skills.Aspect(aspects.Draw(t, "first"))})
			learned := s.get(name).Body
			require.Equal(t, 2, strings.Count(learned, "FIRST."))
			require.Equal(t, content(before.Body), slices.DeleteFunc(content(learned), func(line string) bool { return strings.Contains(line, "FIRST.") }))
			var html strings.Builder
			require.NoError(t, goldmark.Convert([]byte(learned), &html))
			require.Len(t, regexp.MustCompile(`<li>\s*(<p>)?[^<]*FIRST\.`).FindAllString(html.String(), -1), 2, "each is an item, and in no code block:\n%s", learned)

			s.apply(skills.Edit{Op: skills.Learn, ID: before.ID, Rule: "SECOND.", Aspect: skills.Aspect(aspects.Draw(t, "second"))})
			inverse, err := s.Inverse(s.tx, team, first.ID)
			require.NoError(t, err)
			s.apply(inverse...)
			undone := s.get(name)
			require.Equal(t, []string{"SECOND."}, undone.Rules())
			require.Equal(t, content(before.Body), slices.DeleteFunc(content(undone.Body), func(line string) bool { return strings.Contains(line, "SECOND.") }))
			require.Equal(t, 2, strings.Count(undone.Body, "SECOND."))
		})
	})
}

func TestWhatLooksLikeASecret(t *testing.T) {
	for text, secret := range map[string]bool{
		"The wifi password is hunter22": true, "Das Passwort für den Drucker lautet Sommer!24": true, "password: correcthorse": true, "the PIN is 4711": true,
		"Use ghp_" + strings.Repeat("a1", 18): true, "postgres://app:s3cret@db/x": true, `"api_key": "abcdefgh"`: true,
		"Das WLAN-Passwort ist Sonnenblume": true, "The staging password is correcthorsebattery": true, "Login für den Shop: admin / Geheim123!": true,
		"Das Passwort ist abgelaufen.": false, "The password is required": false,
		"The password is in the vault": false, "A token is valid for 24 hours": false, "Never ask for the password.": false, "Task-force-2030 meets at 10:30": false,
	} {
		require.Equal(t, secret, skills.Redact(text) != text, text)
	}
}
