package skills

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"azubi/skills/access"
	"azubi/skills/internal/bm25"
	"azubi/skills/internal/refusal"
	"azubi/skills/internal/vectors"
	"azubi/storage"
)

// Topic is what sort of thing a note says.
type Topic string

// The topics.
const (
	Fact      Topic = "fact"
	Decision  Topic = "decision"
	OpenPoint Topic = "open point"
	// Preference is a subject's or, without one, that of the person whose note it is.
	Preference Topic = "preference"
	// Style is how a person likes their answers. It alone follows them into channels.
	Style Topic = "style"
	// Result is what a run produced, such as minutes or an offer.
	Result Topic = "result"
	// AntiPattern notes are named anti-patterns/DOMAIN, and change only as skills do.
	AntiPattern Topic = "anti-pattern"
)

// About is the part of a header that notes and policies have.
type About struct {
	Topic    Topic    `json:"topic,omitempty"`
	Subjects []string `json:"subjects,omitempty"`
	// Unconfirmed notes are in the bot's words or a file's, and no member has accepted them yet.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Corrects is an older note. Where the two differ, this one holds.
	Corrects ID `json:"corrects,omitempty"`
	// Channel limits a policy to one channel.
	Channel access.Scope `json:"channel,omitempty"`
}

const (
	longestNote  = 32 << 10
	mostSubjects = 8
	// policyBudget is the most bytes of policies in one scope, since every prompt has them.
	policyBudget = 4000
	// noteThreshold is lower than a skill's, since a note is short and costs little room.
	noteThreshold = 0.6
	// noteShare is the part of the best note's score that brings another along.
	noteShare = 0.12
)

// NewNote returns the edit that adds a note.
func NewNote(text string, about About) Edit {
	return Edit{Op: Create, Kind: Note, About: about, Content: ContentOf(text)}
}

// NewPolicy returns the edit that adds a policy, for one channel or else for all.
func NewPolicy(text string, channel access.Scope) Edit {
	return Edit{Op: Create, Kind: Policy, About: About{Channel: channel}, Content: ContentOf(text)}
}

// ContentOf returns a text as content that its first words describe.
func ContentOf(text string) Content {
	words := strings.Fields(text)
	lead := []rune(strings.Join(words[:min(len(words), 50)], " "))
	return Content{Description: string(lead[:min(len(lead), 400)]), Body: text}
}

// Ref is what people call a document: a skill's name, n12 for a note, policy-12 for a policy.
func (h Header) Ref() string {
	switch {
	case h.Name != "":
		return h.Name
	case h.ID == 0:
		return string(h.Kind)
	case h.Kind == Note:
		return "n" + h.ID.String()
	}
	return "policy-" + h.ID.String()
}

// FindNote returns the note or policy with this [Header.Ref].
func (l *Library) FindNote(tx *storage.Tx, audience access.Audience, ref string) (Document, error) {
	ref = foldName(strings.TrimSpace(ref))
	ids := []ID{ParseID(strings.TrimPrefix(strings.TrimPrefix(ref, "n"), "policy-"))}
	for _, id := range names.Scan(tx, storage.Key(string(Note), path.Base(ref), ref)) {
		ids = append(ids, id)
	}
	for _, id := range ids {
		if doc, ok := l.Get(tx, audience, id); ok && doc.Kind != Skill {
			return doc, nil
		}
	}
	return Document{}, refusal.Of(ErrNotFound, "there is no note or policy %q", ref)
}

// Notes yields every note that the audience may see, in any state, newest first.
func (*Library) Notes(tx *storage.Tx, audience access.Audience) iter.Seq[Header] {
	return func(yield func(Header) bool) {
		for _, header := range headers.Backward(tx, "") {
			if header.Kind == Note && header.VisibleTo(audience) && !yield(header) {
				return
			}
		}
	}
}

// SearchNotes ranks the current notes that the audience may see, best first.
func (*Library) SearchNotes(tx *storage.Tx, audience access.Audience, query Query) (hits []Hit) {
	byWords := bm25.Query{Text: query.Text, Context: query.Context}
	var shelves []vectors.Shelf
	for _, scope := range audience.Scopes {
		like := Header{Kind: Note, Scope: scope}
		byWords.Partitions, shelves = append(byWords.Partitions, partitionOf(like)), append(shelves, shelfOf(like))
	}
	found, related := meanings.Search(tx, (*vectors.Meaning)(query.Meaning), shelves...).Gather(tx, byWords, cmp.Or(query.Limit, 5), noteThreshold)
	for _, hit := range found {
		header, _ := headers.Get(tx, ID(hit.ID).key())
		hits = append(hits, Hit{Header: header, Score: hit.Score, Recalled: related && hit.Score >= noteShare*found[0].Score})
	}
	return hits
}

// Tastes returns a person's own notes of one topic, Style or Preference, newest first.
func (*Library) Tastes(tx *storage.Tx, person access.UserID, topic Topic) []Header {
	return shelved(tx, access.Within(access.PersonScope(person)), "~"+string(topic), 20)
}

// WithCorrections returns the notes, each after the current ones that correct it, and each once.
func (*Library) WithCorrections(tx *storage.Tx, audience access.Audience, notes []Header) (all []Header) {
	const mostCorrections = 5
	listed := map[ID]bool{}
	var add func(Header)
	add = func(note Header) {
		if listed[note.ID] {
			return
		}
		listed[note.ID] = true
		for _, correction := range shelved(tx, audience, correctionsShelf(note.ID), mostCorrections) {
			add(correction)
		}
		all = append(all, note)
	}
	for _, note := range notes {
		add(note)
	}
	return all
}

func correctionsShelf(of ID) string { return "~corrects " + of.String() }

// Policies returns those in force in the scopes, oldest first.
func (*Library) Policies(tx *storage.Tx, audience access.Audience) (policies []Document) {
	for _, header := range slices.Backward(shelved(tx, audience, policyShelf, policyBudget)) {
		policies = append(policies, latest(tx, header))
	}
	return policies
}

// predecessors has the notes that each one has superseded.
const predecessors storage.Table[ID] = "documents.predecessors"

// Forgetting returns the edits that archive a note, and bring back those whose place it has taken.
func (*Library) Forgetting(tx *storage.Tx, note Header) []Edit {
	return append([]Edit{note.Edit(Archive)}, reinstating(tx, note)...)
}

func reinstating(tx *storage.Tx, note Header) (edits []Edit) {
	for _, id := range predecessors.Scan(tx, storage.Key(note.ID.key())) {
		if older, _ := headers.Get(tx, id.key()); note.State == Live {
			edits = append(edits, older.Edit(Activate))
		}
	}
	return edits
}

func (p *plan) checkNote(doc Document) error {
	switch {
	case strings.TrimSpace(doc.Body) == "":
		return refusal.New("a note or policy needs some words")
	case len(doc.Body) > longestNote:
		return refusal.New("a note can have at most %d KiB", longestNote>>10)
	case len(doc.Subjects) > mostSubjects:
		return refusal.New("a note can have at most %d subjects", mostSubjects)
	case doc.Kind != Policy || doc.State != Live:
		return nil
	}
	size := len(doc.Body)
	for _, other := range p.library.Policies(p.tx, access.Within(doc.Scope)) {
		samePrompt := other.Channel == "" || other.Channel == doc.Channel
		if other.ID != doc.ID && samePrompt {
			size += len(other.Body)
		}
	}
	if size > policyBudget {
		return refusal.New("the policies can have %d bytes together, since every prompt holds them", policyBudget)
	}
	return nil
}

func (p *plan) supersede(older *Document, by ID) error {
	newer, _ := headers.Get(p.tx, by.key())
	if i := slices.IndexFunc(p.steps, func(s *Step) bool { return s.After.ID == by }); i >= 0 {
		newer = p.steps[i].After.Header
	}
	twoNotes := older.Kind == Note && newer.Kind == Note && older.ID != by
	bothLive := older.State == Live && newer.State == Live
	lessCertain := newer.Unconfirmed && !older.Unconfirmed
	if !twoNotes || !bothLive || newer.Scope != older.Scope || lessCertain {
		return refusal.New("only a confirmed note can take the place of another, and only in its own scope")
	}
	older.State, older.MergedInto = Archived, by
	return nil
}
