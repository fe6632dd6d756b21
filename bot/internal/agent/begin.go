package agent

import (
	"cmp"
	"slices"

	"azubi/adapters/llm"
	"azubi/adapters/mcp"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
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
// RepliesTo is the run whose answer the message quotes, or zero.
func (a *Agent) Begin(tx *storage.Tx, from origin.Origin, text string, repliesTo runs.Run, material []conversation.Entry, found Found) Turn {
	p := &progress{from: from, conversation: conversation.Join(tx, from), run: runs.Run{Request: text}, found: found}
	if repliesTo.Reply != "" && repliesTo.ID != p.conversation.LastRun {
		p.run.Follows, material = repliesTo.ID, append(material, about(repliesTo, prompt.RepliesTo(repliesTo.Request, repliesTo.Reply)))
	}
	for _, entry := range material {
		if entry.File.Name != "" {
			p.run.Files++
		}
	}
	return a.begin(tx, p, append(material, p.message(tx))...)
}

func (p *progress) message(tx *storage.Tx) conversation.Entry {
	message := userEntry(prompt.Message(access.Name(tx, p.from.Actor.ID), p.run.Request))
	message.Author, message.Event = p.from.Actor.ID, p.from.Event
	return message
}

// inherit lets a run that takes up an earlier one's request count as having found the same skills.
func (p *progress) inherit(tx *storage.Tx, library *skills.Library, earlier runs.Run) {
	for _, use := range earlier.Skills {
		if skill, ok := library.Header(tx, p.from.Actor.Audience, use.ID); ok && use.Recalled && skill.State != skills.Archived {
			taken := p.use(skill)
			taken.Recalled, taken.Picked = true, use.Picked
		}
	}
}

// Reconsider stores the start of a turn that answers an earlier run's request again.
func (a *Agent) Reconsider(tx *storage.Tx, from origin.Origin, conversationID uint64, earlier runs.Run) Turn {
	p := &progress{
		from: from, conversation: conversation.Load(tx, conversationID),
		run: runs.Run{Request: earlier.Request, Reconsiders: earlier.ID},
	}
	p.inherit(tx, a.Library, earlier)
	if earlier.Ended() != runs.Succeeded { // there was no answer to find fault with
		return a.begin(tx, p, about(earlier, prompt.Retry(earlier.Request)))
	}
	return a.begin(tx, p, about(earlier, prompt.Reconsider(earlier.Request, earlier.Reply)))
}

// Praise tells the model, at its next turn in the conversation, that a run's approach worked.
func (*Agent) Praise(tx *storage.Tx, conversationID uint64, run runs.Run) {
	if run.Ended() == runs.Succeeded {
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
	// A turn that was parked can have left calls open, which servers refuse.
	for _, call := range p.unansweredCalls() {
		text := prompt.NotRun
		if c.Calling == c.Next {
			text = mcp.ErrUnknownOutcome.Error()
		}
		c.Append(tx, conversation.Entry{Run: c.Entries[len(c.Entries)-1].Run, Message: llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: text}})
	}
	charter := prompt.Charter(p.from.Settings, a.policies(tx, p), prompt.Abilities{BuiltInTools: !a.NoBuiltInTools, Silence: !a.Careful})
	if !slices.Equal(c.Audience, actor.Audience.Scopes) || c.Outsiders != p.from.WithOutsiders() {
		// What another audience saw can't be told from what this one may, so none of it stays.
		c.Drop(len(c.Entries))
		c.Audience, c.Outsiders, c.LastRun, c.Files, c.Tools = actor.Audience.Scopes, p.from.WithOutsiders(), 0, nil, nil
		c.Open(tx, charter, prompt.Opening(a.index(tx, actor.Audience)))
	} else if c.Charter != charter {
		c.Open(tx, charter, c.Opening)
	}
	p.run.Scope, p.run.Author, p.run.Source, p.run.Conversation = actor.Scope, actor.ID, p.from.Source(), c.ID
	p.run.Follows = cmp.Or(p.run.Follows, c.LastRun)
	runs.Start(tx, &p.run)
	for _, shown := range p.found.presented {
		p.read = append(p.read, shown.doc)
	}
	recent := recentText(slices.Concat(c.Entries, added[:len(added)-1]))
	tools := a.Servers.Recall(tx, p.from, p.run.Request, recent)
	a.chooseRecalled(p, tools)
	wanted := slices.Concat(a.recall(tx, p, recent), a.retire(tx, p), a.serverSkills(tx, p, tools))
	var rules []skills.Rule
	if added[len(added)-1].Message.Role == llm.User { // and not an approved call, which has to come last
		rules = a.rulesAhead(tx, p, wanted)
	}
	// The turn needs room for its skills, notes, rules and passages, and as much again for tool results.
	free := a.Budget.Prompt - min(prompt.SizeOf(rules), a.Budget.Rules)
	for _, entry := range added {
		free -= entry.Size()
	}
	if room := free - 2*a.Budget.Skills - a.Budget.Notes - sizeOf(p.found.passages); c.Size() > room {
		wanted = append(wanted, a.shorten(tx, p, room*2/3)...)
	}
	a.bring(tx, p, wanted, recent)
	setting := userEntry(prompt.Now(tx.Now().In(p.from.Location(a.Library.Local(tx.Now()).Location()))))
	setting.Advice = a.advise(tx, p, tools)
	added, free = slices.Insert(added, 0, setting), free-setting.Size()
	if a.bringPassages(tx, p, free-c.Size()); len(p.run.Passages) > 0 {
		added = append(added, a.howToCite())
	}
	if c.LastTurn = tx.Now(); len(rules) > 0 {
		added = append(added, a.rulesEntry(tx, p, rules, recent))
	}
	for _, entry := range added {
		p.append(tx, entry)
	}
	runs.Save(tx, p.run)
	return Turn{Conversation: c.ID, Run: p.run.ID, Watch: p.watch, begun: p}
}

// index is empty for a model without the built-in tools, which could only recite it.
func (a *Agent) index(tx *storage.Tx, audience access.Audience) string {
	if a.NoBuiltInTools {
		return ""
	}
	return a.indexes.Index(tx, a.Library, audience, a.Budget.Index)
}

// shrink makes room after the model has refused a prompt as too long, and
// reports whether it found any. Skills and notes enter again.
func (a *Agent) shrink(tx *storage.Tx, p *progress) bool {
	c := p.conversation
	if own := slices.IndexFunc(c.Entries, func(entry conversation.Entry) bool { return entry.Run == p.run.ID }); own > 0 {
		c.Drop(own)
		var wanted []skills.ID
		last, _ := runs.Get(tx, p.from.Actor.Audience, c.LastRun)
		for _, use := range slices.Concat(p.run.Skills, last.Skills) {
			if use.Matched || use.Fetched || use.Relied {
				wanted = append(wanted, use.ID)
			}
		}
		a.bring(tx, p, wanted, "")
		a.bringPassages(tx, p, a.Budget.Prompt-c.Size())
		c.Append(tx)
		return true
	}
	largest, size := -1, shortResult
	for i, entry := range c.Entries {
		if entry.Message.Role == llm.ToolResult && entry.Skill.ID == 0 && entry.Size() > size {
			largest, size = i, entry.Size()
		}
	}
	if largest >= 0 {
		c.Blank(tx, largest, prompt.TooLarge)
	}
	return largest >= 0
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
	for _, use := range p.lastRelied(tx) {
		relied = append(relied, use.ID)
	}
	return relied
}
