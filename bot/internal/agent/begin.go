package agent

import (
	"cmp"
	"slices"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// Recall is helped by this many earlier messages, and this much of each.
const (
	recentMessages = 2
	recentLength   = 300
)

// Begin stores the start of a turn for a person's message, with the material that comes before it.
func (a *Agent) Begin(tx *storage.Tx, from origin.Origin, text string, material []conversation.Entry) Turn {
	p := &progress{from: from, conversation: conversation.Join(tx, from), run: runs.Run{Request: text}}
	message := userEntry(prompt.Message(access.Name(tx, from.Actor.ID), text))
	message.Author, message.Event = from.Actor.ID, from.Event
	return a.begin(tx, p, append(material, message)...)
}

// Reconsider stores the start of a turn that answers an earlier run's request again.
func (a *Agent) Reconsider(tx *storage.Tx, from origin.Origin, conversationID uint64, earlier runs.Run) Turn {
	p := &progress{
		from: from, conversation: conversation.Load(tx, conversationID),
		run: runs.Run{Request: earlier.Request, Reconsiders: earlier.ID},
	}
	for _, use := range earlier.Skills {
		if skill, ok := a.Library.Header(tx, from.Actor.Audience, use.ID); ok && use.Recalled && skill.State != skills.Archived {
			p.use(skill).Recalled = true
		}
	}
	if earlier.Failure != "" { // there was no answer to find fault with
		return a.begin(tx, p, about(earlier, prompt.Retry(earlier.Request)))
	}
	return a.begin(tx, p, about(earlier, prompt.Reconsider(earlier.Request, earlier.Reply)))
}

// Praise tells the model, at its next turn in the conversation, that a run's approach worked.
func (*Agent) Praise(tx *storage.Tx, conversationID uint64, run runs.Run) {
	if run.Failure == "" {
		conversation.Load(tx, conversationID).Append(tx, about(run, prompt.Praise(run.Request)))
	}
}

func userEntry(text string) conversation.Entry {
	return conversation.Entry{Message: llm.Message{Role: llm.User, Text: text}}
}

func about(run runs.Run, text string) conversation.Entry {
	entry := userEntry(text)
	entry.About = run.ID
	return entry
}

func (a *Agent) begin(tx *storage.Tx, p *progress, added ...conversation.Entry) Turn {
	c, actor := p.conversation, p.from.Actor
	p.run.Scope, p.run.Author, p.run.Source = actor.Scope, actor.ID, p.from.Source()
	runs.Start(tx, &p.run)

	// A turn that was parked can have left calls open, which servers refuse.
	for call, open := p.unansweredCall(); open; call, open = p.unansweredCall() {
		c.Append(tx, conversation.Entry{Run: c.Entries[len(c.Entries)-1].Run, Message: llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: prompt.NotRun}})
	}
	// What another audience saw can't be told from what this one may, so none of it stays.
	if !slices.Equal(c.Audience, actor.Audience.Scopes) {
		c.Drop(len(c.Entries))
		c.Audience, c.LastRun, c.Files = actor.Audience.Scopes, 0, nil
		c.Opening = prompt.Opening(tx, a.Library, actor.Audience, a.Budget)
	}

	wanted := append(a.recall(tx, p, recentText(slices.Concat(c.Entries, added[:len(added)-1]))), a.retire(tx, p)...)
	// The turn needs room for its skills, and as much again for tool results.
	room := a.Budget.Prompt - 2*a.Budget.Skills
	for _, entry := range added {
		room -= entry.Size()
	}
	if c.Size() > room {
		wanted = append(wanted, a.shorten(tx, p, room*2/3)...)
	}
	a.load(tx, p, wanted)

	c.LastTurn = tx.Now()
	for _, entry := range added {
		p.append(tx, entry)
	}
	return Turn{Conversation: c.ID, Run: p.run.ID}
}

// recall records the skills that match in the run, and returns them.
func (a *Agent) recall(tx *storage.Tx, p *progress, recent string) (matched []skills.ID) {
	audience := p.from.Actor.Audience
	hits := a.Library.Recall(tx, audience, p.run.Request, recent)
	unaided := hits
	if recent != "" && len(hits) > 0 {
		unaided = a.Library.Recall(tx, audience, p.run.Request, "")
	}
	for _, hit := range hits {
		matched = append(matched, hit.ID)
		use := p.use(hit.Header)
		use.Matched = true
		use.Recalled = use.Recalled || slices.ContainsFunc(unaided, func(other skills.Hit) bool { return other.ID == hit.ID })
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

// retire removes skill texts that no longer hold, and returns the skills that
// have to enter again. A text that has only gained rules stays, so that the
// prompt keeps growing at its end.
func (a *Agent) retire(tx *storage.Tx, p *progress) (changed []skills.ID) {
	audience := p.from.Actor.Audience
	for i, entry := range p.conversation.Entries {
		if entry.Skill.ID == 0 {
			continue
		}
		now, visible := a.Library.Header(tx, audience, entry.Skill.ID)
		if visible && now.Revision == entry.Skill.Revision {
			continue
		}
		if visible {
			changed = append(changed, cmp.Or(now.MergedInto, now.ID))
		}
		if step, err := a.Library.Compare(tx, audience, now, entry.Skill.Revision, 0); err != nil || !step.OnlyAddsRules() {
			p.conversation.Blank(tx, i, prompt.Outdated)
		}
	}
	return changed
}

// shorten drops the oldest turns until the prompt has at most size bytes. It
// returns the skills that the last answer relied on, so that they enter again.
func (*Agent) shorten(tx *storage.Tx, p *progress, size int) (relied []skills.ID) {
	c := p.conversation
	for len(c.Entries) > 0 && c.Size() > size {
		oldest := c.Entries[0].Run
		n := slices.IndexFunc(c.Entries, func(entry conversation.Entry) bool { return entry.Run != oldest })
		if n < 0 {
			n = len(c.Entries)
		}
		c.Drop(n)
	}
	last, _ := runs.Get(tx, p.from.Actor.Audience, c.LastRun)
	for _, use := range last.Relied() {
		relied = append(relied, use.ID)
	}
	return relied
}

// load brings in the wanted skills that the model hasn't seen at their latest
// revision, and records all that it then has before it.
func (a *Agent) load(tx *storage.Tx, p *progress, wanted []skills.ID) {
	audience := p.from.Actor.Audience
	var missing []skills.Document
	for _, id := range wanted {
		skill, ok := a.Library.Header(tx, audience, id)
		loaded, _ := p.conversation.Loaded(id)
		if ok && skill.State != skills.Archived && loaded.Revision != skill.Revision &&
			!slices.ContainsFunc(missing, func(other skills.Document) bool { return other.ID == id }) {
			doc, _ := a.Library.Get(tx, audience, id)
			missing = append(missing, doc)
		}
	}
	left := a.Budget.Skills
	for i, doc := range missing {
		share := prompt.Share(left, len(missing)-1-i)
		text, whole := prompt.Skill(doc, p.run.Request, share)
		left -= min(share, prompt.Cost(text))
		if _, seen := p.conversation.Loaded(doc.ID); seen {
			text = prompt.Changed(doc.Name) + text
		}
		entry := userEntry(text)
		entry.Skill = conversation.Loaded{ID: doc.ID, Revision: doc.Revision, Whole: whole}
		p.append(tx, entry)
	}
	for _, entry := range p.conversation.Entries {
		if skill, ok := a.Library.Header(tx, audience, entry.Skill.ID); ok {
			p.use(skill)
		}
	}
	runs.Save(tx, p.run)
}
