package bot

import (
	"context"
	"errors"

	"azubi/adapters"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/commands"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
)

// prepareCommand does a command's slow work, and returns the rest. That is nil for a command without any.
func (b *Bot) prepareCommand(ctx context.Context, from origin.Origin, message adapters.Event) (output func(*storage.Tx) (notice string), _ error) {
	if name, _, _ := commands.Parse(message.Text); name != commands.Keep {
		return b.commands.Read(ctx, from, message.Text)
	}
	say := func(notice string) func(*storage.Tx) string { return func(*storage.Tx) string { return notice } }
	if err := access.Permit(from.Actor, access.Teach, access.Target{Scope: from.Actor.Scope}); err != nil {
		return say(from.Refuse(err)), nil
	}
	if message.Files = filesOf(message); len(message.Files) > agent.MostFiles {
		return say(from.Say(wording.TooManyFiles, len(message.Files), agent.MostFiles)), nil
	}
	files, err := b.filesToKeep(ctx, from, message)
	if errors.Is(context.Cause(ctx), agent.ErrStopped) {
		return say(""), nil
	}
	keep := func(tx *storage.Tx) string { return b.editor.KeepFiles(tx, from, files) }
	return keep, errors.Join(err, ctx.Err(), sources.MergeAhead(b.db, from.Actor.Scope))
}

// filesToKeep returns a message's own files, or else the last ones of its conversation.
func (b *Bot) filesToKeep(ctx context.Context, from origin.Origin, message adapters.Event) (files []learn.File, _ error) {
	if len(message.Files) == 0 && !message.Unseen {
		return storage.Read(b.db, func(tx *storage.Tx) []learn.File { return learn.LastFiles(tx, from) })
	}
	for _, file := range b.material.Download(ctx, b.platforms[from.Platform].Adapter, from, message) {
		if file.Refusal() != "" && sources.IsDocument(file.Name) {
			files = append(files, learn.RefusedFile(file.Name, errors.New(file.Refusal())))
		} else {
			files = append(files, learn.ReadFile(ctx, file.Name, file.Message(), file.Data))
		}
	}
	return files, nil
}

// MeaningOf returns what the embedding model makes of an operator's query, or nil if recall has to go by words.
func (b *Bot) MeaningOf(ctx context.Context, actor access.Actor, text string) *skills.Meaning {
	return b.agent.MeaningOf(ctx, origin.Origin{Actor: actor}, text)
}

// SearchSources ranks the team's passages as the first turn of a conversation does.
func (b *Bot) SearchSources(query skills.Query) ([]sources.Hit, error) {
	return storage.Read(b.db, func(tx *storage.Tx) []sources.Hit {
		return sources.Search(tx, access.Within(access.Team), query, b.agent.Budget.Passages)
	})
}

// WarnOfFolder tells the reviewers what is wrong with a folder of sources.
func (b *Bot) WarnOfFolder(tx *storage.Tx, folder string, problems []string) {
	b.cards.Announce(tx, func(l wording.Language) string {
		return l.Say(wording.FolderTrouble, wording.Code(folder), wording.List(problems))
	})
}
