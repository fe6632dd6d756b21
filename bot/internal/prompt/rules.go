package prompt

import (
	"cmp"
	"slices"
	"strings"

	"azubi/skills"
)

// rulesThatFit returns those that fit into size bytes, in their order. If not all do,
// it prefers those that share words with a text, and then the newest.
func rulesThatFit(all []string, text string, size int) []string {
	if len(strings.Join(all, "")) <= size {
		return all
	}
	gist, alike := skills.GistOf(text), map[string]float64{}
	for _, rule := range all {
		alike[rule] = gist.Like(skills.GistOf(rule))
	}
	ranked := slices.Clone(all)
	slices.Reverse(ranked)
	slices.SortStableFunc(ranked, func(a, b string) int { return cmp.Compare(alike[b], alike[a]) })
	fits := map[string]bool{}
	for _, rule := range ranked {
		if fits[rule] = len(rule) <= size; fits[rule] {
			size -= len(rule)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(rule string) bool { return !fits[rule] })
}
