package sources

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// This file lets corrections follow their passages when files are edited, renamed or rearranged.

// A trace is what a corrected passage is known by in another file. It holds none of its text, which may have been removed for good.
type trace struct {
	Passage string `json:"passage"`
	// Sentence is the digest of the heading and of the sentence or row that the correction is about.
	Sentence string `json:"sentence"`
}

func sentenceDigest(heading, sentence string) string {
	return Digest([]byte(heading + "\n" + sentence))
}

func traceOf(passage passageRecord, sentence string) trace {
	return trace{Passage: Digest([]byte(passage.Text)), Sentence: sentenceDigest(passage.Heading, sentence)}
}

// A traceIndex has the position of the first passage with each digest.
type traceIndex struct{ passages, sentences map[string]int }

func indexTraces(records []passageRecord) traceIndex {
	index := traceIndex{passages: map[string]int{}, sentences: map[string]int{}}
	for position, record := range slices.Backward(records) {
		index.passages[Digest([]byte(record.Text))] = position
		for _, sentence := range Sentences(record.Text) {
			index.sentences[sentenceDigest(record.Heading, sentence)] = position
		}
	}
	return index
}

// find returns the position of the same passage, else of one with the same sentence, or else -1.
func (i traceIndex) find(t trace) (position int, same bool) {
	if position, ok := i.passages[t.Passage]; ok {
		return position, true
	}
	if position, ok := i.sentences[t.Sentence]; ok {
		return position, false
	}
	return -1, false
}

// moveCorrections is for a source's old version, before it is dropped. The next one and its passages are zero for a removal.
func moveCorrections(tx *storage.Tx, old, next Source, records []passageRecord) {
	if old.ID == loose {
		return
	}
	traces := sync.OnceValue(func() traceIndex { return indexTraces(records) })
	for key, t := range corrections.Scan(tx, old.ID.key()) {
		corrections.Delete(tx, key)
		before, _ := passages.Get(tx, storage.Ordinal(t.Passage))
		sentence := t.sentenceIn(tx, before)
		t.Scope, t.Trace = old.Scope, traceOf(before, sentence)
		unchanged := func(r passageRecord) bool { return r.Heading == before.Heading && r.Text == before.Text }
		if position := slices.IndexFunc(records, unchanged); position >= 0 {
			t.follow(tx, next, position, true)
		} else if position, same := traces().find(t.Trace); position >= 0 {
			t.follow(tx, next, position, same)
		} else if moved, same := t.Trace.elsewhere(tx, old, before); moved.ID != 0 {
			t.follow(tx, moved.Source, int(moved.ID-moved.Source.First), same)
		} else if position := rewritten(records, before, sentence); position >= 0 {
			t.follow(tx, next, position, false)
		} else {
			corrections.Put(tx, tieKey(loose, t.Note), t)
		}
	}
}

// lead matches a table's header and the line that introduces a list, which many passages can share.
var lead = regexp.MustCompile(`(?m)^.*\n\|---.*$|^.*:$`)

// sentenceIn returns the sentence or row of a passage that is most like the correction.
func (t tie) sentenceIn(tx *storage.Tx, passage passageRecord) string {
	correction, _ := t.current(tx, everything)
	all := Sentences(lead.ReplaceAllString(passage.Text, ""))
	if len(all) == 0 {
		return passage.Text
	}
	skills.SortByLikeness(all, skills.GistOf(correction.Note.Body), func(sentence string) string { return sentence })
	return all[0]
}

// follow binds a tie to one of a source's passages, and has the owner asked unless that says the same as before.
func (t tie) follow(tx *storage.Tx, source Source, position int, same bool) {
	t.bind(tx, source.ID, source.First+PassageID(position))
	if !same {
		jobs.Enqueue(tx, ChangedJob, fmt.Sprint(source.ID, " ", t.Note))
	}
}

// rewritten returns the position of the passage that has taken another's place, or -1. Of those
// that are like it, that is the one with the most of its corrected sentence, since rows shift between passages.
func rewritten(records []passageRecord, before passageRecord, sentence string) (position int) {
	const leastAlike, sameHeading, sentenceWeight = 0.4, 0.4, 4
	whole, corrected := skills.GistOf(before.Text), skills.GistOf(sentence)
	position, best := -1, 0.0
	for i, record := range records {
		gist := skills.GistOf(record.Text)
		alike := whole.Like(gist)
		if record.Heading == before.Heading {
			alike += sameHeading
		}
		if score := alike + sentenceWeight*corrected.Within(gist); alike >= leastAlike && score > best {
			position, best = i, score
		}
	}
	return position
}

// elsewhere looks in the sources that have changed since this one, as a renamed file has. It returns zero if none has the trace.
func (t trace) elsewhere(tx *storage.Tx, source Source, before passageRecord) (_ Passage, same bool) {
	for _, hit := range Search(tx, access.Within(source.Scope), skills.Query{Text: before.Text, Limit: 5}, 0) {
		if position, same := indexTraces([]passageRecord{{Heading: hit.Heading, Text: hit.Text}}).find(t); position == 0 && hit.Source.First > source.First {
			return hit.Passage, same
		}
	}
	return Passage{}, false
}

// adoptCorrections gives a new version the loose corrections of its passages, and drops those that are out of use.
func adoptCorrections(tx *storage.Tx, source Source, records []passageRecord) {
	traces := sync.OnceValue(func() traceIndex { return indexTraces(records) })
	for key, t := range corrections.Scan(tx, loose.key()) {
		if _, inUse := t.current(tx, everything); !inUse {
			corrections.Delete(tx, key)
		} else if position, same := traces().find(t.Trace); position >= 0 && t.Scope == source.Scope {
			corrections.Delete(tx, key)
			t.follow(tx, source, position, same)
		}
	}
}
