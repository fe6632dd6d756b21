package learn

import (
	"slices"
	"strings"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// An outcome is all that comes of one message's lessons: at most one notice in its place, one aside, and one question.
type outcome struct {
	said []confirmation
	// aside is what outsiders shouldn't read.
	aside []string
	ask   []plan
}

func (o *outcome) say(text string) { o.said = append(o.said, confirmation{whole: text}) }

// settle ends each lasting lesson as kept, asked about, or refused aloud.
func (l *Listener) settle(tx *storage.Tx, x exchange, whole reading, lessons []prepared, files *attachments) {
	from := x.from
	if x.run, _ = runs.Get(tx, from.Actor.Audience, x.run.ID); x.run.Request == "" { // the message was deleted meanwhile
		return
	}
	lastingOnes := slices.DeleteFunc(slices.Clone(lessons), func(heard prepared) bool { return heard.Lasting == passing })
	passingWish := func(heard prepared) bool {
		return heard.Lasting == passing && (heard.Kind == rule || heard.Kind == taste)
	}
	onlyRevises := whole.Revision && len(lastingOnes) == 0
	if onlyRevises || slices.ContainsFunc(lessons, passingWish) {
		x.record(tx, runs.OneOff, x.run.Request)
	}
	var out outcome
	made := chat.WatchChanges(tx, from.Place)
	l.settleQuestion(tx, x, whole.Answer, lastingOnes, &out)
	for _, heard := range lastingOnes {
		l.settleOne(tx, x, heard, &out)
	}
	l.settleFiles(tx, x, files, lessons, &out)
	if !from.Exposed() {
		for _, text := range out.aside {
			out.say(text)
		}
		out.aside = nil
	}
	if text := oneLine(from, out.said); text != "" {
		l.Editor.Tell(tx, from, adapters.Reply{Text: text}, made())
	}
	if text := wording.Paragraphs(out.aside...); text != "" {
		l.Outbox.Notify(tx, from.Aside(), text)
	}
	if len(out.ask) > 0 {
		l.Editor.ask(tx, from, out.ask...)
	}
}

func (l *Listener) settleOne(tx *storage.Tx, x exchange, heard prepared, out *outcome) {
	from := x.from
	doubtful := l.Careful || heard.Lasting == unsure || !x.vouchesFor(tx, heard.lesson)
	plans, err := l.plan(tx, x, heard, out)
	for _, p := range plans {
		if doubtful || p.needsYes {
			p.question = wording.Paragraphs(heard.preface, p.question)
			out.ask = append(out.ask, p)
		} else if kept, failure := l.Editor.keep(tx, from, from, p.pending); failure != nil {
			err = failure
		} else {
			out.said = append(out.said, kept)
		}
	}
	if err == nil {
		return
	}
	refusal := notLearned(from, heard.Text, err)
	if from.Actor.Role >= access.Member {
		out.aside = append(out.aside, wording.Paragraphs(heard.preface, refusal))
	} else if heard.preface == "" {
		out.say(refusal)
	}
}

// plan works out what keeping a lesson would do. It returns no plan for one that is kept already.
func (l *Listener) plan(tx *storage.Tx, x exchange, heard prepared, out *outcome) ([]plan, error) {
	if heard.Kind == rule && heard.corrects != 0 {
		heard.Kind = fact
	}
	if heard.Kind != rule && heard.Kind != problem {
		if err := access.Permit(x.from.Actor, access.Teach, access.Target{Scope: x.from.Actor.Scope}); err != nil {
			return nil, err
		}
	}
	switch heard.Kind {
	case rule:
		return l.planRule(tx, x, heard, out)
	case procedure:
		if x.handedTo(heard.lesson, "save_skill", "update_skill") {
			return nil, nil
		}
		return onePlan(l.Editor.planSkill(tx, x.from, heard.Text, heard.draft))
	case problem:
		if x.handedTo(heard.lesson, "file_ticket") {
			return nil, nil
		}
		about := x.corrected
		if about.ID == 0 {
			about = x.run
		}
		return []plan{l.Editor.planTicket(tx, x.from, heard.problem, heard.Text, about)}, nil
	default:
		return l.planNote(tx, x, heard, out)
	}
}

func onePlan(p plan, err error) ([]plan, error) {
	if err != nil {
		return nil, err
	}
	return []plan{p}, nil
}

// vouchesFor reports whether the sender has said a lesson themselves. What they have quoted, attached
// or pasted back doesn't count, and nor does a tool's result.
func (x exchange) vouchesFor(tx *storage.Tx, heard lesson) bool {
	said := splitMessage(x.run.Request)
	const leastSpelledOut = 0.7
	onlyShown := pastesBack(x.run.Request, x.corrected.Reply) && skills.GistOf(heard.Text).Within(skills.GistOf(said.own)) < leastSpelledOut
	if onlyShown || !said.says(heard.Quote) || namesOtherAddress(heard.Text, said.own) {
		return false
	}
	return !borrows(heard.Text, said.own, said.quoted+x.othersWords(tx, heard.Kind != fact))
}

// othersWords are the files, tool results and overheard messages that the conversation has.
// A fact may take up the words of a passage, since it may be about that.
func (x exchange) othersWords(tx *storage.Tx, withPassages bool) string {
	var all strings.Builder
	for _, entry := range conversation.Load(tx, x.run.Conversation).Entries {
		fromTool := entry.Message.Role == llm.ToolResult && entry.Skill.ID == 0
		foreign := fromTool || entry.File.Name != "" || entry.Speaker != ""
		if len(entry.Quotes.Passages) > 0 {
			foreign = withPassages
		}
		if foreign {
			all.WriteString("\n" + entry.Message.Text)
		}
	}
	return all.String()
}
