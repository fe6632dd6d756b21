package bot

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"azubi/adapters"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/material"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/questions"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/storage"
)

// A preparation is the slow part of a request, done before its transaction.
type preparation struct {
	material.Material
	// skillFiles become drafts, and start no turn.
	skillFiles []material.File
}

func (b *Bot) prepare(ctx context.Context, from origin.Origin, message adapters.Event) (p preparation, err error) {
	switch size, limit := len(message.Text), b.agent.Budget.Message; {
	case size > limit:
		p.Refusal = from.Say(wording.MessageTooLong, size/1000+1, limit/1000)
		return p, nil
	case len(message.Files) > material.MostFiles:
		p.Refusal = from.Say(wording.TooManyFiles, len(message.Files), material.MostFiles)
		return p, nil
	}
	adapter := b.platforms[from.Platform].Adapter
	files := b.gatherer.Download(ctx, adapter, from, message)
	onlySkills, err := storage.Read(b.db, func(tx *storage.Tx) bool {
		return len(files) > 0 && !slices.ContainsFunc(files, func(file material.File) bool { return !b.isSkill(tx, from, file) })
	})
	if onlySkills {
		p.skillFiles = files
	} else {
		p.Material = b.gatherer.Gather(ctx, adapter, from, message, files)
	}
	if errors.Is(context.Cause(ctx), agent.ErrStopped) {
		return preparation{}, err
	}
	return p, errors.Join(err, ctx.Err())
}

func (b *Bot) isSkill(tx *storage.Tx, from origin.Origin, file material.File) bool {
	if !strings.EqualFold(path.Ext(file.Name), ".md") || file.Data == nil {
		return false
	}
	_, err := b.library.DraftOf(tx, from.Actor, file.Name, file.Data)
	return !errors.Is(err, skills.ErrNoSkill)
}

// request starts a turn, or returns what to say instead.
func (b *Bot) request(tx *storage.Tx, from origin.Origin, message adapters.Event, p preparation) (turn agent.Turn, notice string) {
	questions.MoveOn(tx, from.Place)
	b.scopes.AskOnce(tx, from)
	for _, file := range p.skillFiles {
		drafted, err := b.editor.Draft(tx, from, file.Name, file.Data)
		if err != nil {
			drafted = from.Refuse(err)
		}
		notice = wording.Paragraphs(notice, drafted)
	}
	switch {
	case notice != "" || p.Refusal != "":
		return turn, notice + p.Refusal
	case strings.TrimSpace(message.Text) == "" && len(p.Entries) == 0:
		return turn, from.Say(wording.EmptyMessage)
	}
	turn = b.agent.Begin(tx, from, message.Text, p.Entries)
	turn.Remarks = p.Remarks
	return turn, ""
}
