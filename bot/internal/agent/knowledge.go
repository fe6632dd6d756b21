package agent

import (
	"cmp"
	"slices"

	"azubi/bot/internal/conversation"
	"azubi/bot/internal/prompt"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// retire removes skill texts and rules that no longer hold, and returns the skills that have to
// enter again. A skill that has only gained rules stays, so that the prompt keeps growing at its end.
func (a *Agent) retire(tx *storage.Tx, p *progress) (changed []skills.ID) {
	audience, known := p.from.Actor.Audience, map[conversation.Loaded]bool{}
	outdated := func(loaded conversation.Loaded) bool {
		if _, ok := known[loaded]; !ok {
			known[loaded] = a.isOutdated(tx, audience, loaded)
		}
		return known[loaded]
	}
	for i, entry := range p.conversation.Entries {
		shown := entry.Rules
		if entry.Skill.ID != 0 {
			shown = []conversation.Loaded{entry.Skill}
			if now, visible := a.Library.Header(tx, audience, entry.Skill.ID); visible && now.Revision != entry.Skill.Revision {
				changed = append(changed, cmp.Or(now.MergedInto, now.ID))
			}
		}
		if slices.ContainsFunc(shown, outdated) {
			p.conversation.Blank(tx, i, prompt.Outdated)
		}
	}
	return changed
}

func (a *Agent) isOutdated(tx *storage.Tx, audience access.Audience, loaded conversation.Loaded) bool {
	now, visible := a.Library.Header(tx, audience, loaded.ID)
	if visible && now.Revision == loaded.Revision {
		return false
	}
	step, err := a.Library.Compare(tx, audience, now, loaded.Revision, 0)
	return err != nil || !step.OnlyAddsRules()
}

// policies returns those that hold in the turn's channel, and records them in the run. The team's hold among outsiders too.
func (a *Agent) policies(tx *storage.Tx, p *progress) []skills.Document {
	audience := access.Within(slices.Compact([]access.Scope{access.Team, p.from.Actor.Scope})...)
	policies := slices.DeleteFunc(a.Library.Policies(tx, audience), func(policy skills.Document) bool {
		return policy.Channel != "" && policy.Channel != p.from.ChannelScope()
	})
	for _, policy := range policies {
		p.know(policy.Header)
	}
	return policies
}

func (p *progress) know(note skills.Header) {
	if use := (runs.Use{ID: note.ID, Name: note.Ref(), Revision: note.Revision}); !slices.Contains(p.run.Notes, use) {
		p.run.Notes = append(p.run.Notes, use)
	}
}

// bring adds the house rules, the wanted skills, and what those and the request
// need, where the model hasn't seen the latest revision. It records all that the model then has before it.
func (a *Agent) bring(tx *storage.Tx, p *progress, wanted []skills.ID, recent string) {
	audience := p.from.Actor.Audience
	brought := a.present(tx, audience, p.conversation, wanted, p.run.Request, p.found.presented)
	for _, shown := range brought {
		doc, text := shown.doc, shown.text
		if _, seen := p.conversation.Loaded(doc.ID); seen && text != "" {
			text = prompt.Changed(doc.Name) + text
		}
		entry := userEntry(text)
		entry.Skill = conversation.Loaded{ID: doc.ID, Revision: doc.Revision, Whole: shown.whole}
		p.append(tx, entry)
		p.choose(a.Servers.NamedBy(doc))
	}
	for _, entry := range p.conversation.Entries {
		if skill, ok := a.Library.Header(tx, audience, entry.Skill.ID); ok {
			p.use(skill)
		}
	}
	if !p.from.Exposed() {
		a.bringNotes(tx, p, a.recallNotes(tx, p.from, a.searchNotes(tx, p.from, p.query(recent), brought, p.found.notes)))
	}
}
