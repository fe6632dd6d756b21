package skills

import (
	"context"
	"iter"
	"strings"

	"azubi/skills/access"
	"azubi/skills/internal/vectors"
	"azubi/storage"
)

// EmbedJob is queued when skills, rules, notes or example requests lack their vectors. Its handler calls [Library.Embed].
const EmbedJob = "skills.embed"

const meanings vectors.Store = EmbedJob

// Meaning is what an embedding model makes of a request.
type Meaning struct {
	Model  string
	Vector []float32
}

// Embedder is a model that gives each text a vector, all of one length.
type Embedder struct {
	Model string
	Embed func(ctx context.Context, texts []string) ([][]float32, error)
}

// Embed computes the vectors that are missing, or all of them for another model than before.
func (*Library) Embed(ctx context.Context, db *storage.DB, embedder Embedder) error {
	return meanings.Fill(ctx, db, vectors.Embedder(embedder), vectors.Collection{Spans: allSpans, Texts: textsOf})
}

// Unembedded reports whether [Library.Embed] has work to do for a model.
func (*Library) Unembedded(tx *storage.Tx, model string) bool { return meanings.Behind(tx, model) }

// Notice has the vectors rebuilt if a request's has another length under the same model's name.
func (*Library) Notice(tx *storage.Tx, meaning Meaning) {
	meanings.Notice(tx, vectors.Meaning(meaning))
}

// Weigh fills in how close each rule is to a request.
func (*Library) Weigh(tx *storage.Tx, rules []Rule, meaning *Meaning) {
	bySkill := map[ID]func(text string) float64{}
	for i, rule := range rules {
		if bySkill[rule.Skill.ID] == nil {
			bySkill[rule.Skill.ID] = rulesShelf.One(uint64(rule.Skill.ID)).Closeness(tx, (*vectors.Meaning)(meaning))
		}
		rules[i].Closeness = bySkill[rule.Skill.ID](rule.Text())
	}
}

// Rules are only ever compared skill by skill, so one shelf does for all.
var rulesShelf = meanings.Shelf("rules")

const liked, disliked = "liked", "disliked"

func shelfOf(h Header) vectors.Shelf {
	return meanings.Shelf(storage.Parts(string(partitionOf(h)))...)
}

func examplesShelf(side string, scope access.Scope) vectors.Shelf {
	return meanings.Shelf(side, string(scope))
}

func allSpans(tx *storage.Tx) iter.Seq[vectors.Span] {
	return func(yield func(vectors.Span) bool) {
		for _, header := range headers.Scan(tx, "") {
			id := uint64(header.ID)
			if !yield(shelfOf(header).One(id)) || header.Kind == Skill && !yield(rulesShelf.One(id)) {
				return
			}
		}
		for key, example := range examples.Scan(tx, "") {
			id := uint64(idOfKey(key))
			if !yield(examplesShelf(liked, example.Scope).One(id)) || !yield(examplesShelf(disliked, example.Scope).One(id)) {
				return
			}
		}
	}
}

func textsOf(tx *storage.Tx, span vectors.Span) []vectors.Text {
	id := ID(span.First)
	switch side, scope, _ := strings.Cut(span.Shelf.Name, " "); side {
	case liked, disliked:
		return labelled(id, indexedRequests(tx, id, access.Scope(scope))[side]...)
	}
	header, _ := headers.Get(tx, id.key())
	if span.Shelf == rulesShelf {
		return latest(tx, header).ruleTexts()
	}
	return latest(tx, header).texts()
}

func labelled(id ID, all ...string) (texts []vectors.Text) {
	for _, text := range all {
		texts = append(texts, vectors.Text{ID: uint64(id), Text: text})
	}
	return texts
}

// texts has what a document is about. The rest of a skill is how to do it, which blurs that.
func (d Document) texts() []vectors.Text {
	const opening, longest = 400, 1000
	if d.ID == 0 || !d.indexed() {
		return nil
	}
	if d.Kind == Note {
		return labelled(d.ID, firstRunes(strings.TrimSpace(strings.Join(d.Subjects, ", ")+"\n"+d.Body), longest))
	}
	name := strings.NewReplacer("-", " ", "/", " ").Replace(d.Name)
	return labelled(d.ID, firstRunes(name+": "+d.Description+"\n"+firstRunes(d.Procedure(), opening), longest))
}

func (d Document) ruleTexts() []vectors.Text {
	if d.State == Archived {
		return nil
	}
	return labelled(d.ID, d.Rules()...)
}

func firstRunes(text string, count int) string {
	for at := range text {
		if count--; count < 0 {
			return text[:at]
		}
	}
	return text
}

// trackMeaning brings a document's vectors in line with its new revision.
func trackMeaning(tx *storage.Tx, before Header, after Document) {
	if !meanings.InUse(tx) {
		return
	}
	if before.ID == 0 {
		before = after.Header
	}
	id := uint64(after.ID)
	shelfOf(before).One(id).Replace(tx, shelfOf(after.Header).One(id), after.texts())
	rulesShelf.One(id).Set(tx, after.ruleTexts()...)
}
