package skills

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/storage"
)

// Test is how a check tells a good reply from a bad one.
type Test string

// The tests that a [Check] can bring along, with what they take its Value for. A [Clause] can have further ones.
const (
	// Contains and Lacks look for the Value, in any case.
	Contains Test = "contains"
	Lacks    Test = "lacks"
	// Pattern needs a match of that regular expression.
	Pattern Test = "pattern"
	// Length allows that many words.
	Length Test = "length"
	// Judged leaves it to the model, which reads the Demand.
	Judged Test = "judged"
)

// Check is a request, with what a good reply must or must not do. It is stored
// beside its skill, and makes no revision.
type Check struct {
	// Learning is the id of the learning that it guards. A test case of the activation gate has none.
	Learning string `json:"learning,omitempty"`
	Request  string `json:"request"`
	Demand   string `json:"demand"`
	Test     Test   `json:"test"`
	Value    string `json:"value,omitempty"`
	// Scope is where the request was made. It is used only there.
	Scope  access.Scope  `json:"scope"`
	Author access.UserID `json:"author"`
	// Asker is who made the request, if that is known.
	Asker access.UserID `json:"asker,omitempty"`
	// Corrected is the run whose reply drew the learning, and Mended the one that answered the correction. Both may be zero.
	Corrected uint64 `json:"corrected,omitempty"`
	Mended    uint64 `json:"mended,omitempty"`
}

// Verify applies a mechanical test. Decided is false for one that has to be judged.
//
// Deprecated: It knows only the four tests above, and reads a reply as plain text. Azubi goes by a [RuleCheck].
func (c Check) Verify(reply string) (passed, decided bool) {
	switch c.Test {
	case Contains, Lacks:
		return strings.Contains(strings.ToLower(reply), strings.ToLower(c.Value)) == (c.Test == Contains), strings.TrimSpace(c.Value) != ""
	case Pattern:
		pattern, err := regexp.Compile(c.Value)
		return err == nil && pattern.MatchString(reply), err == nil && c.Value != ""
	case Length:
		words, err := strconv.Atoi(c.Value)
		return len(strings.Fields(reply)) <= words, err == nil
	default:
		return false, false
	}
}

const (
	checks storage.Table[Check] = "documents.checks" // by skill, and learning or request
	// longestCheckRequest is in bytes. A longer request is mostly pasted material.
	longestCheckRequest = 2000
)

func (c Check) store(tx *storage.Tx, id ID) {
	c.Request = Redact(strings.ToValidUTF8(c.Request[:min(len(c.Request), longestCheckRequest)], ""))
	checks.Put(tx, storage.Key(id.key(), cmp.Or(c.Learning, hash([]byte(c.Request)))), c)
}

// Checks returns a skill's checks. Each of its learnings has one, with its rule's first clause; where the
// audience may not see the request, or there was none, a typical one stands in.
func (l *Library) Checks(tx *storage.Tx, audience access.Audience, doc Document) (all []Check) {
	for _, learning := range doc.Learnings {
		check, _ := checks.Get(tx, storage.Key(doc.ID.key(), learning.ID))
		if check.Request == "" || !audience.Sees(check.Scope) {
			summary, _ := summaries.Get(tx, doc.ID.key())
			typical := slices.Concat(l.Requests(tx, audience, doc.ID), summary.Requests, []string{doc.Description})
			check = Check{Learning: learning.ID, Request: typical[0], Test: Judged, Scope: doc.Scope}
		}
		check.Demand, check.Test, check.Value = learning.Rule, Judged, ""
		if clauses := ruleOf(tx, doc.Header, learning).Check.Clauses; len(clauses) > 0 {
			check.Test, check.Value = clauses[0].Test, clauses[0].Value
		}
		all = append(all, check)
	}
	for _, check := range checks.Scan(tx, storage.Key(doc.ID.key())) {
		if check.Learning == "" && audience.Sees(check.Scope) {
			all = append(all, check)
		}
	}
	return all
}

// carryChecks lets checks follow their learnings, and a merged skill's test cases follow it.
func carryChecks(tx *storage.Tx, from, to Document) {
	for _, check := range checks.Scan(tx, storage.Key(from.ID.key())) {
		inheritedCase := check.Learning == "" && from.MergedInto == to.ID
		if to.learning(check.Learning) != nil || inheritedCase {
			check.store(tx, to.ID)
		}
	}
}

// passes has the requests whose results a draft's owner has passed, by skill and revision.
const passes storage.Table[[]string] = "documents.passes"

// Pass records that the owner has passed a test case on this revision of a
// draft, and keeps the case as a check. It returns how many more passes are needed.
func (l *Library) Pass(tx *storage.Tx, actor access.Actor, draft Header, check Check) (missing int, err error) {
	now, _ := headers.Get(tx, draft.ID.key())
	if err := access.Permit(actor, access.Draft, now.target()); err != nil {
		return 0, err
	}
	if now.Revision != draft.Revision || now.State != Draft {
		return 0, refusal.New("%s: %w", now.Name, ErrStale)
	}
	key := revisionKey(now.ID, now.Revision)
	if passed, _ := passes.Get(tx, key); !slices.Contains(passed, check.Request) {
		passes.Put(tx, key, append(passed, check.Request))
	}
	check.Scope, check.Author = now.Scope, actor.ID
	check.store(tx, now.ID)
	return l.MissingPasses(tx, now), nil
}

// MissingPasses is how many test cases a draft has yet to pass at this revision.
func (l *Library) MissingPasses(tx *storage.Tx, draft Header) int {
	passed, _ := passes.Get(tx, revisionKey(draft.ID, draft.Revision))
	return max(0, l.PassesNeeded()-len(passed))
}

// PassesNeeded is Passes, or its default.
func (l *Library) PassesNeeded() int { return cmp.Or(l.Passes, 3) }
