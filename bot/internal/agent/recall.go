package agent

import (
	"context"
	"slices"
	"strings"
	"sync"

	"azubi/adapters/llm"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
)

// A search says what was looked up for whom, how the Library stood, and what was found.
type search struct {
	audience access.Audience
	query    skills.Query
	change   uint64
	hits     []skills.Hit
}

func (a *Agent) searchFor(tx *storage.Tx, audience access.Audience, query skills.Query) search {
	return search{audience: audience, query: query, change: a.Library.LastChange(tx)}
}

// repeats reports whether s would find what the earlier search did.
func (a *Agent) repeats(tx *storage.Tx, s, earlier search) bool {
	sameAudience := s.audience.Asker == earlier.audience.Asker && slices.Equal(s.audience.Scopes, earlier.audience.Scopes)
	erased := func(hit skills.Hit) bool { // which counts as no change
		_, exists := a.Library.Header(tx, s.audience, hit.ID)
		return !exists
	}
	return sameAudience && s.query == earlier.query && s.change == earlier.change && !slices.ContainsFunc(earlier.hits, erased)
}

// Found is what recall has found for a request.
type Found struct {
	search
	presented []presented
	notes     noteSearch
	passages  []sources.Passage
	// picked is the model's guess, where there were no hits.
	picked skills.ID
}

// Search recalls ahead of a message's turn, in a snapshot, so that other writers needn't wait for it. It takes over
// what an earlier search has found, as far as that still holds. If there are no hits, it may ask the model for a pick.
// A scheduled request has no conversation behind it.
func (a *Agent) Search(ctx context.Context, from origin.Origin, text string, material []conversation.Entry, scheduled bool, earlier Found) (Found, error) {
	var offered []skills.Header
	query := skills.Query{Text: text, Meaning: a.MeaningOf(ctx, from, text)}
	found, err := storage.Read(a.DB, func(tx *storage.Tx) Found {
		c := &conversation.Conversation{}
		if !scheduled {
			c = ongoing(tx, from)
		}
		found := a.searchAndPresent(tx, from, c, query, material, earlier)
		found.passages = a.searchPassages(tx, from, found.query)
		if len(found.hits) == 0 {
			offered = a.shortlist(tx, from.Actor.Audience, c, found.query)
		}
		return found
	})
	if len(offered) > 0 {
		found.picked = a.pick(ctx, from, text, offered)
	}
	return found, err
}

// SearchEarly starts a search for a message that is still on its way to disk. The result is for [Agent.Search].
func (a *Agent) SearchEarly(from origin.Origin, text string) (result func() Found) {
	if a.Model.Embeds() { // the search has to wait for the message's meaning
		return func() Found { return Found{} }
	}
	result = sync.OnceValue(func() Found {
		defer func() { _ = recover() }() // Search meets any fault again, and deals with it
		found, err := storage.Read(a.DB, func(tx *storage.Tx) Found {
			return a.searchAndPresent(tx, from, ongoing(tx, from), skills.Query{Text: text}, nil, Found{})
		})
		if err != nil {
			return Found{}
		}
		return found
	})
	go result()
	return result
}

func ongoing(tx *storage.Tx, from origin.Origin) *conversation.Conversation {
	if c, ok := conversation.Ongoing(tx, from.Place); ok {
		return c
	}
	return &conversation.Conversation{}
}

func (a *Agent) searchAndPresent(tx *storage.Tx, from origin.Origin, c *conversation.Conversation, query skills.Query, material []conversation.Entry, earlier Found) Found {
	query.Context = recentText(slices.Concat(c.Entries, material))
	found := a.searchSkills(tx, from.Actor.Audience, query, earlier)
	var wanted []skills.ID
	for _, hit := range found.hits {
		wanted = append(wanted, hit.ID)
	}
	found.presented = a.present(tx, from.Actor.Audience, c, wanted, query.Text, found.presented)
	if !from.Exposed() {
		found.notes = a.searchNotes(tx, from, query, found.presented, found.notes)
	}
	return found
}

// query is the turn's request, as recall takes it.
func (p *progress) query(recent string) skills.Query {
	return skills.Query{Text: p.run.Request, Context: recent, Meaning: p.found.query.Meaning}
}

// searchSkills returns what was found earlier if nothing has changed since.
func (a *Agent) searchSkills(tx *storage.Tx, audience access.Audience, query skills.Query, earlier Found) Found {
	found := Found{search: a.searchFor(tx, audience, query)}
	if a.repeats(tx, found.search, earlier.search) {
		return earlier
	}
	found.hits = slices.DeleteFunc(a.Library.Search(tx, audience, query), func(hit skills.Hit) bool { return !hit.Recalled })
	return found
}

// recall records the skills that match in the run, and returns them.
func (a *Agent) recall(tx *storage.Tx, p *progress, recent string) (matched []skills.ID) {
	found := a.searchSkills(tx, p.from.Actor.Audience, p.query(recent), p.found)
	if picked := p.found.picked; picked != 0 && len(found.hits) == 0 {
		if skill, ok := a.Library.Header(tx, p.from.Actor.Audience, picked); ok && skill.State != skills.Archived {
			use := p.use(skill)
			use.Matched, use.Recalled, use.Picked = true, true, true
			return []skills.ID{picked}
		}
	}
	for _, hit := range found.hits {
		matched = append(matched, hit.ID)
		use := p.use(hit.Header)
		use.Matched = true
		use.Recalled = use.Recalled || hit.Unaided
	}
	return matched
}

func recentText(entries []conversation.Entry) string {
	var recent []string
	for _, entry := range slices.Backward(entries) {
		if entry.Event != "" && entry.Message.Role == llm.User && len(recent) < recentMessages {
			recent = append(recent, entry.File.Name+" "+wording.Clip(prompt.MessageText(entry.Message.Text), recentLength))
		}
	}
	return strings.Join(recent, "\n")
}

// A presented skill is ready for the prompt, in its share of the budget.
type presented struct {
	doc         skills.Document
	share, cost int
	text, needs string
	whole       bool
}

// present returns the house rules and the wanted skills, where the model hasn't
// seen their latest revision. It takes over those that are ready and still fit.
func (a *Agent) present(tx *storage.Tx, audience access.Audience, c *conversation.Conversation, wanted []skills.ID, request string, ready []presented) (all []presented) {
	if house := skills.Shipped(tx, skills.HouseRules); !house.Pristine() {
		wanted = slices.Insert(wanted, 0, house.ID)
	}
	var missing []skills.Header
	for _, id := range wanted {
		skill, ok := a.Library.Header(tx, audience, id)
		loaded, _ := c.Loaded(id)
		if ok && skill.State != skills.Archived && loaded.Revision != skill.Revision && !slices.ContainsFunc(missing, func(other skills.Header) bool { return other.ID == id }) {
			missing = append(missing, skill)
		}
	}
	left := a.Budget.Skills
	for i, skill := range missing {
		next := presented{share: prompt.Share(left, len(missing)-1-i)}
		if i < len(ready) && ready[i].doc.ID == skill.ID && ready[i].doc.Revision == skill.Revision && ready[i].share == next.share {
			next = ready[i]
		} else {
			next.doc, _ = a.Library.Get(tx, audience, skill.ID)
			if !a.onlyHoldsRules(tx, next.doc) {
				next.text, next.whole = prompt.Skill(next.doc, request, next.share)
			}
			next.cost, next.needs = prompt.Cost(next.text), next.doc.Context()
		}
		all, left = append(all, next), left-min(next.share, next.cost)
	}
	return all
}

// onlyHoldsRules reports whether a skill is the house rules as they were shipped, whose text would tell the model nothing.
func (a *Agent) onlyHoldsRules(tx *storage.Tx, doc skills.Document) bool {
	if !doc.Builtin || doc.Name != skills.HouseRules {
		return false
	}
	shipped, _ := a.Library.Revision(tx, access.Within(access.Team), doc.ID, 1)
	return strings.TrimSpace(doc.Procedure()) == strings.TrimSpace(shipped.Document.Body)
}
