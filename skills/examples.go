package skills

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"azubi/skills/access"
	"azubi/skills/internal/bm25"
	"azubi/storage"
)

const (
	// Only so many of a skill's newest examples, and so much of each, are
	// indexed. Otherwise a popular skill would come to match everything.
	indexedExamples = 30
	exampleWords    = 60
)

// Example is a request that should find a skill, or one that shouldn't.
type Example struct {
	// Key is the caller's name for it, such as that of a vote.
	Key     string `json:"key"`
	Request string `json:"request"`
	Against bool   `json:"against,omitempty"`
	// Scope is where the request was made. It counts in recall only there.
	Scope  access.Scope  `json:"scope"`
	Author access.UserID `json:"author"`
	At     time.Time     `json:"at"`
	// From is the merged skill that it came from.
	From ID `json:"from,omitempty"`
}

// examples is keyed by skill, scope and the example's key.
const examples storage.Table[Example] = "documents.examples"

// Teach stores an example for a skill, in place of any with the same key. It
// fills in the example's author and time.
func (*Library) Teach(tx *storage.Tx, actor access.Actor, id ID, example Example) error {
	header, err := teachable(tx, actor, id, example.Scope)
	if err != nil {
		return err
	}
	words := strings.Fields(Redact(example.Request))
	if len(words) == 0 {
		return errors.New("an example needs some words")
	}
	example.Request = strings.Join(words[:min(len(words), exampleWords)], " ")
	example.Author, example.At = actor.ID, tx.Now()
	dropExample(tx, header.ID, example.Scope, example.Key)
	examples.Put(tx, exampleKey(header.ID, example.Scope, example.Key), example)
	countExample(tx, header.ID, example, +1)
	indexExamples(tx, header.ID, example.Scope)
	return nil
}

// Unteach takes back the example with this scope and key, if there is one.
func (*Library) Unteach(tx *storage.Tx, actor access.Actor, id ID, scope access.Scope, key string) error {
	header, err := teachable(tx, actor, id, scope)
	if err == nil && dropExample(tx, header.ID, scope, key) {
		indexExamples(tx, header.ID, scope)
	}
	return err
}

func teachable(tx *storage.Tx, actor access.Actor, id ID, scope access.Scope) (Header, error) {
	header, _ := heirOf(tx, id)
	return header, cmp.Or(
		access.Permit(actor, access.Teach, header.target()),
		access.Permit(actor, access.Teach, access.Target{Scope: scope}))
}

func exampleKey(id ID, scope access.Scope, key string) string {
	return storage.Key(id.key(), string(scope), key)
}

func dropExample(tx *storage.Tx, id ID, scope access.Scope, key string) bool {
	example, ok := examples.Get(tx, exampleKey(id, scope, key))
	if ok {
		examples.Delete(tx, exampleKey(id, scope, key))
		countExample(tx, id, example, -1)
	}
	return ok
}

func countExample(tx *storage.Tx, id ID, example Example, delta int) {
	updateUsage(tx, id, func(use *Usage) {
		if example.Against {
			use.Down += delta
		} else {
			use.Up += delta
		}
	})
}

// Requests returns the newest of those that should find a skill.
func (*Library) Requests(tx *storage.Tx, audience access.Audience, id ID) (requests []string) {
	var all []Example
	for _, example := range examples.Scan(tx, storage.Key(id.key())) {
		if !example.Against && audience.Sees(example.Scope) {
			all = append(all, example)
		}
	}
	slices.SortStableFunc(all, func(a, b Example) int { return b.At.Compare(a.At) })
	for _, example := range all[:min(len(all), indexedExamples)] {
		requests = union(requests, []string{example.Request}, strings.ToLower)
	}
	return requests
}

// carryExamples moves a merged skill's examples to its heir or, with back, from the heir to where they came from.
func carryExamples(tx *storage.Tx, from, to ID, back bool) {
	scopes := map[access.Scope]bool{}
	for key, example := range examples.Scan(tx, storage.Key(from.key())) {
		if back && example.From != to {
			continue
		}
		example.From = from
		examples.Delete(tx, key)
		examples.Put(tx, exampleKey(to, example.Scope, example.Key), example)
		scopes[example.Scope] = true
	}
	for scope := range scopes {
		indexExamples(tx, from, scope)
		indexExamples(tx, to, scope)
	}
}

func indexExamples(tx *storage.Tx, id ID, scope access.Scope) {
	requests := indexedRequests(tx, id, scope)
	examplesIn(scope).Put(tx, uint64(id), bm25.Text{
		bm25.Examples:        strings.Join(requests[liked], "\n"),
		bm25.Counterexamples: strings.Join(requests[disliked], "\n"),
	})
	for _, side := range []string{liked, disliked} {
		examplesShelf(side, scope).One(uint64(id)).Set(tx, labelled(id, requests[side]...)...)
	}
}

// indexedRequests counts each distinct request once, on the side with more votes: liked or disliked.
func indexedRequests(tx *storage.Tx, id ID, scope access.Scope) map[string][]string {
	var all []Example
	balance := map[string]int{}
	for _, example := range examples.Scan(tx, storage.Key(id.key(), string(scope))) {
		all = append(all, example)
		if example.Against {
			balance[example.Request]--
		} else {
			balance[example.Request]++
		}
	}
	slices.SortStableFunc(all, func(a, b Example) int { return b.At.Compare(a.At) })
	bySide := map[string][]string{}
	for _, example := range all {
		votes, side := balance[example.Request], liked
		if votes < 0 {
			side = disliked
		}
		if votes != 0 && len(bySide[side]) < indexedExamples {
			bySide[side] = append(bySide[side], example.Request)
		}
		delete(balance, example.Request)
	}
	return bySide
}
