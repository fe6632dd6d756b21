package agent

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/storage"
)

// MaterialReader fetches what a turn reads beside its message: what was said before
// in the thread, and attachments. That is slow, so it comes before the turn's first
// transaction, and stores nothing itself.
type MaterialReader struct {
	DB     *storage.DB
	Model  *llm.Client
	Budget prompt.Budget
	Log    *slog.Logger
}

// Material is ready for a turn, unless there is a refusal to send instead.
type Material struct {
	Entries []conversation.Entry
	// Remarks tell people what wasn't read, or not in one piece.
	Remarks []string
	Refusal string
}

// Read reads a message's downloaded files and, if the message calls the bot
// into a thread or quotes another, what came before. What can't be read is named, to
// people and to the model. It is a refusal only if it is past a limit, or if nothing else is left.
func (mr *MaterialReader) Read(ctx context.Context, adapter adapters.Adapter, from origin.Origin, message adapters.Event, files []File) Material {
	var m Material
	room := min(mr.Budget.Material, mr.Budget.Message-len(message.Text))
	earlier, whole, err := mr.unheard(ctx, adapter, from, message)
	if err != nil {
		mr.Log.Warn("a thread couldn't be read", "error", err)
		m.Remarks = append(m.Remarks, from.Say(wording.HistoryUnread))
	}
	share := room
	if len(files) > 0 || slices.ContainsFunc(earlier, func(e adapters.Event) bool { return len(e.Files) > 0 }) {
		share /= 2
	}
	earlier, fits := fit(earlier, share)
	if complete := whole && fits; err == nil && !complete {
		m.Remarks = append(m.Remarks, from.Say(wording.HistoryPartial))
	}
	for _, said := range earlier {
		entry := entryOf(said.ID, presentEarlier(said))
		m.Entries, room = append(m.Entries, entry), room-entry.Size()
	}
	for _, said := range slices.Backward(earlier) {
		for _, attached := range said.Files {
			if len(files) < MostFiles {
				files = slices.Insert(files, 0, mr.download(ctx, adapter, from, said.ID, attached))
			} else {
				m.Remarks = append(m.Remarks, from.Say(wording.FileSkipped, nameOf(attached)))
			}
		}
	}

	m.addFiles(from, message, mr.readAll(ctx, from, message.Text, files, room))
	for _, said := range append(earlier, message) {
		for i := range m.Entries {
			if brings(said, m.Entries[i].Event) && said.Sender.ID != "" {
				m.Entries[i].Speaker = access.User(from.Platform, said.Sender.ID)
			}
		}
	}
	if len(m.Entries) > 0 {
		m.Entries = slices.Insert(m.Entries, 0, entryOf("", prompt.MaterialFollows))
	}
	return m
}

// brings reports whether an event is the message itself, or one that a shortcut has taken its files from.
func brings(message adapters.Event, event string) bool {
	return event == message.ID || slices.ContainsFunc(message.Files, func(file adapters.File) bool { return file.From == event })
}

func (m *Material) addFiles(from origin.Origin, message adapters.Event, readings []*reading) {
	readable := func(r *reading) bool { return r.cause == "" && r.event == message.ID }
	nothingLeft := strings.TrimSpace(message.Text) == "" && !slices.ContainsFunc(readings, readable)
	for _, read := range readings {
		wasAll := nothingLeft && read.event == message.ID
		switch {
		case read.cause == "":
			m.Entries, m.Remarks = append(m.Entries, read.entry), append(m.Remarks, read.remarks...)
		case wasAll || read.endsRequest(from):
			m.Refusal = wording.Paragraphs(m.Refusal, from.Say(wording.FileRefused, wording.Code(read.Name), wording.Text(read.cause)))
		default:
			m.Entries = append(m.Entries, entryOf(read.event, prompt.Unread(read.Name, read.link, read.cause)))
			m.Remarks = append(m.Remarks, from.Say(wording.FileSkipped, read.Name)+": "+read.cause)
		}
	}
}

func entryOf(event, text string) conversation.Entry {
	return conversation.Entry{Event: event, Message: llm.Message{Role: llm.User, Text: text}}
}

func presentEarlier(said adapters.Event) string {
	parts := []string{said.Text}
	for _, attached := range said.Files {
		parts = append(parts, "(attached: "+nameOf(attached)+")")
	}
	return prompt.Earlier(said.Sender.Name, strings.TrimSpace(strings.Join(parts, " ")))
}
