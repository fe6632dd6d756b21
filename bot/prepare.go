package bot

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/runs"
	"azubi/storage"
)

// A preparation is the slow part of an entry, done before its transaction.
type preparation struct {
	admission
	// output is the effect of a command whose work is done.
	output func(*storage.Tx) (notice string)

	agent.Material
	found agent.Found
	// skillFiles become drafts, and start no turn.
	skillFiles []agent.File
	// remark is the effect of a message that was about a question.
	remark func(*storage.Tx)
}

// prepare returns the entry too, since the entrance may find that its sender has fewer rights.
func (b *Bot) prepare(ctx context.Context, key string, e entry) (_ entry, p preparation, err error) {
	if b.meaningOf(e) == command {
		p.output, err = b.prepareCommand(ctx, b.originOf(e), e.Event)
		return e, p, err
	}
	e, admitted, err := b.admit(ctx, e)
	if admitted.granted && b.meaningOf(e) == request {
		p, err = b.prepareRequest(ctx, b.originOf(e), e, b.live.found(key))
	}
	if errors.Is(context.Cause(ctx), agent.ErrStopped) {
		return e, preparation{}, nil
	}
	p.admission = admitted
	return e, p, errors.Join(err, ctx.Err())
}

func (b *Bot) prepareRequest(ctx context.Context, from origin.Origin, e entry, early agent.Found) (p preparation, err error) {
	if e.Question != "" && len(filesOf(e.Event)) == 0 && b.config.Model.Configured() {
		p.remark, err = b.questions.Remark(ctx, from, e.Question, e.Event.Text)
		if cause := llm.CauseOf(err); cause != "" {
			p.Refusal = from.Say(wording.RemarkFailed, cause)
			return p, nil
		}
	}
	if err != nil || p.remark != nil || e.Aside {
		return p, err
	}
	return b.gather(ctx, from, e, early)
}

func (b *Bot) gather(ctx context.Context, from origin.Origin, e entry, early agent.Found) (p preparation, err error) {
	adapter, message := b.platforms[from.Platform].Adapter, e.Event
	files := b.material.Download(ctx, adapter, from, message)
	onlySkills, err := storage.Read(b.db, func(tx *storage.Tx) bool {
		return attachedTo(message) > 0 && !slices.ContainsFunc(files, func(file agent.File) bool { return !b.isSkill(tx, from, file) })
	})
	if onlySkills {
		p.skillFiles = files
	} else if err == nil {
		p.Material = b.material.Read(ctx, adapter, from, message, files)
		p.found, err = b.agent.Search(ctx, from, message.Text, p.Entries, e.Scheduled, early)
	}
	return p, errors.Join(err, b.agent.Servers.Refresh(ctx))
}

func (b *Bot) isSkill(tx *storage.Tx, from origin.Origin, file agent.File) bool {
	if !strings.EqualFold(path.Ext(file.Name), ".md") || file.Data == nil {
		return false
	}
	_, err := b.library.DraftOf(tx, from.Actor, file.Name, file.Data)
	return !errors.Is(err, skills.ErrNoSkill)
}

// settleWithoutTurn deals with a message that needs no answer from the model, and reports whether this is one.
func (b *Bot) settleWithoutTurn(tx *storage.Tx, from origin.Origin, e entry, p preparation) (notice string, settled bool) {
	if p.remark != nil {
		p.remark(tx)
		return "", true
	}
	if p.Refusal != "" || e.Aside {
		return p.Refusal, true
	}
	b.questions.MoveOn(tx, from.Place)
	b.scopes.AskOnce(tx, from)
	for _, file := range p.skillFiles {
		notice = wording.Paragraphs(notice, b.draft(tx, from, file))
	}
	notice = cmp.Or(notice, b.accept(tx, from, e.Event))
	if notice == "" && strings.TrimSpace(e.Event.Text) == "" && len(p.Entries) == 0 {
		notice = from.Say(wording.EmptyMessage)
	}
	return notice, notice != ""
}

func (b *Bot) draft(tx *storage.Tx, from origin.Origin, file agent.File) (notice string) {
	edit, err := b.library.DraftOf(tx, from.Actor, file.Name, file.Data)
	if err == nil {
		notice, err = b.gate.Draft(tx, from, from.Say(wording.ReasonFile), edit)
	}
	if err != nil {
		return from.Refuse(err)
	}
	return notice
}

// accept lets a word of agreement confirm the note that a conversation has produced, and returns what to say.
func (b *Bot) accept(tx *storage.Tx, from origin.Origin, message adapters.Event) string {
	if len(filesOf(message)) > 0 || !wording.Accepts(message.Text) {
		return ""
	}
	here, ok := conversation.In(tx, from.Place)
	if !ok {
		return ""
	}
	return b.editor.Rate(tx, from, here.ID, here.LastRun, runs.Up)
}
