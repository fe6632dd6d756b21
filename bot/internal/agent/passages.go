package agent

import (
	"slices"

	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/skills"
	"azubi/skills/runs"
	"azubi/skills/sources"
	"azubi/storage"
)

// searchPassages returns those that a request recalls, the best first.
func (a *Agent) searchPassages(tx *storage.Tx, from origin.Origin, query skills.Query) (recalled []sources.Passage) {
	if from.Exposed() {
		return nil
	}
	for _, hit := range sources.Search(tx, from.Actor.Audience, query, a.Budget.Passages) {
		if hit.Recalled {
			recalled = append(recalled, hit.Passage)
		}
	}
	if a.Careful {
		return recalled[:min(len(recalled), fewPassages)]
	}
	return recalled
}

// fewPassages is how many a small model can tell apart.
const fewPassages = 6

func (a *Agent) howToCite() conversation.Entry {
	if a.Careful {
		return userEntry(prompt.InOwnWords)
	}
	return userEntry(prompt.Cite)
}

func sizeOf(passages []sources.Passage) (size int) {
	for _, passage := range passages {
		size += passage.Size()
	}
	return size
}

// bringPassages adds the recalled ones that the model doesn't have yet, as far as a long message leaves room for them.
func (a *Agent) bringPassages(tx *storage.Tx, p *progress, room int) {
	var added []sources.Passage
	for _, found := range p.found.passages {
		passage, exists := sources.GetPassage(tx, p.from.Actor.Audience, found.ID)
		switch {
		case !exists:
		case p.conversation.HasPassage(passage.ID):
			p.consult(passage)
		case passage.Size() <= room:
			added, room = append(added, passage), room-passage.Size()
			p.consult(passage)
		}
	}
	if len(added) > 0 {
		entry := userEntry("")
		entry.Quotes = conversation.Quotes{Passages: p.conversation.Label(added)}
		p.append(tx, entry)
	}
}

// consult returns the run's record of a passage, which it adds if need be, with the passage's corrections.
func (p *progress) consult(passage sources.Passage) *runs.Passage {
	for _, correction := range passage.Corrections {
		p.know(correction.Note.Header)
	}
	i := slices.IndexFunc(p.run.Passages, func(used runs.Passage) bool { return used.ID == passage.ID })
	if i < 0 {
		i, p.run.Passages = len(p.run.Passages), append(p.run.Passages, runs.Passage{ID: passage.ID, Source: passage.Source.ID})
	}
	return &p.run.Passages[i]
}
