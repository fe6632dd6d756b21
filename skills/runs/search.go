package runs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

const (
	// mostSearched is how many of the latest runs a search reads. They have no index, so that a deleted message leaves no trace.
	mostSearched = 50_000
	mostKeywords = 12
	// keywordLength is how many of a word's letters have to match, which leaves room for its ending.
	keywordLength = 5
)

// Search returns the runs whose request and reply have the most and rarest of a text's words, best first.
// Of equals, the later comes first. It leaves out one conversation, and the runs that only quote others.
func Search(tx *storage.Tx, audience access.Audience, text string, except uint64, limit int) (best []ID) {
	type match struct {
		id    ID
		has   []bool
		score float64
	}
	keywords := keywordsOf(text)
	var matches []match
	having, read := make([]int, len(keywords)), 0
	for _, raw := range storage.Table[json.RawMessage](stored).Backward(tx, "") {
		if read++; read > mostSearched {
			break
		}
		var run Run
		lower := bytes.ToLower(raw) // which is far quicker than decoding
		if !slices.ContainsFunc(keywords, func(word string) bool { return bytes.Contains(lower, []byte(word)) }) || json.Unmarshal(raw, &run) != nil {
			continue
		}
		if !audience.Sees(run.Scope) || run.Conversation == except || run.Request == "" || run.Silent || len(run.Quoted) > 0 {
			continue
		}
		m, said := match{id: run.ID, has: make([]bool, len(keywords))}, strings.ToLower(run.Request+"\n"+run.Reply)
		for i, word := range keywords {
			if m.has[i] = strings.Contains(said, word); m.has[i] {
				having[i]++
			}
		}
		if slices.Contains(m.has, true) {
			matches = append(matches, m)
		}
	}
	tx.ReleasePages()
	for i, m := range matches {
		for word, has := range m.has {
			if has {
				matches[i].score += math.Log(1 + float64(len(matches))/float64(having[word]))
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches[:min(len(matches), limit)] {
		best = append(best, m.id)
	}
	return best
}

func keywordsOf(text string) (keywords []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		gist, letters := skills.GistOf(word), []rune(word)
		if _, err := strconv.Atoi(word); err != nil {
			word = string(letters[:min(len(letters), keywordLength)])
		}
		if isStopWord := gist.Within(gist) == 0; !isStopWord && !slices.Contains(keywords, word) && len(keywords) < mostKeywords {
			keywords = append(keywords, word)
		}
	}
	return keywords
}
