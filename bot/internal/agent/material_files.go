package agent

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills/sources/formats"
)

// MostFiles is how many files one turn reads.
const MostFiles = 10

const (
	largestFile      = 20 << 20
	downloadPatience = 2 * time.Minute
	mostParts        = 24
	// Notes on a part are of no use in fewer bytes than shortestNotes, and gain little beyond longestNotes.
	shortestNotes, longestNotes = 400, 6000
	partsAtOnce                 = 4
)

// File is a downloaded attachment.
type File struct {
	Name string
	Data []byte

	event string
	// cause says, in people's language, why the file can't be read.
	cause string
	// link is the address of one that is kept elsewhere.
	link string
	// quoted and preview are as in [adapters.File]. pastLimit says that its cause is its size.
	quoted, preview, pastLimit bool
}

// Download fetches a message's files.
func (mr *MaterialReader) Download(ctx context.Context, adapter adapters.Adapter, from origin.Origin, message adapters.Event) (files []File) {
	for i, attached := range message.Files {
		if i < MostFiles {
			files = append(files, mr.download(ctx, adapter, from, cmp.Or(attached.From, message.ID), attached))
		} else { // only those that it quotes can be that many
			files = append(files, File{Name: nameOf(attached), event: message.ID, quoted: true, cause: from.Say(wording.FileOneTooMany, MostFiles)})
		}
	}
	return files
}

// Message is the id of the one that the file belongs to.
func (f File) Message() string { return f.event }

// Refusal says, in people's language, why the file couldn't be downloaded. It is empty if it could.
func (f File) Refusal() string { return f.cause }

func nameOf(attached adapters.File) string {
	// The end of a name is kept, since it tells the format.
	name := []rune(wording.Clip(cmp.Or(attached.Name, "file"), 1000))
	return string(name[max(0, len(name)-100):])
}

func (mr *MaterialReader) download(ctx context.Context, adapter adapters.Adapter, from origin.Origin, event string, attached adapters.File) File {
	file := File{Name: nameOf(attached), Data: attached.Data, event: event, link: attached.Link, quoted: attached.Quoted, preview: attached.Preview}
	if attached.Link != "" {
		file.cause = from.Say(wording.FileElsewhere)
		return file
	}
	if formats.Hopeless(file.Name) {
		file.cause = from.Cause(formats.ErrUnknown)
		return file
	}
	switch downloader, ok := adapter.(adapters.Downloader); {
	case !ok || attached.Data != nil || attached.Size > largestFile:
	case attached.Ref == "":
		file.cause = from.Say(wording.FileOutOfReach)
	default:
		var err error
		if file.Data, err = fetch(ctx, downloader, attached.Ref); err != nil {
			mr.Log.Warn("a file couldn't be downloaded", "error", err)
			file.Data, file.cause = nil, from.Say(wording.FileUndownloaded)
		}
	}
	if max(attached.Size, len(file.Data)) > largestFile {
		file.Data, file.cause, file.pastLimit = nil, from.Say(wording.FileTooLarge, largestFile>>20), true
	}
	return file
}

// fetch reads one byte past the limit at most, since a stated size can be a lie.
func fetch(ctx context.Context, from adapters.Downloader, ref string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadPatience)
	defer cancel()
	content, err := from.Download(ctx, ref)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(content, largestFile+1))
	if closing := content.Close(); len(data) <= largestFile { // closing checks an encrypted file, which fails for a part
		err = errors.Join(err, closing)
	}
	return data, err
}

// A reading is a file on its way to an entry.
type reading struct {
	File
	content formats.Content
	entry   conversation.Entry
	remarks []string
}

func (r *reading) size() int {
	if r.content.Image {
		return conversation.ImageSize
	}
	return len(r.content.Text)
}

// endsRequest reports whether the sender has attached a file that is past a limit.
func (r *reading) endsRequest(from origin.Origin) bool {
	return r.pastLimit && r.event == from.Event && !r.quoted
}

// readAll shares room among the files. Each gets an equal part of what the smaller ones leave.
func (mr *MaterialReader) readAll(ctx context.Context, from origin.Origin, request string, files []File, room int) (readings []*reading) {
	refused := false
	for _, file := range files {
		r := &reading{File: file}
		if r.cause == "" {
			mr.extract(ctx, from, r)
		}
		readings, refused = append(readings, r), refused || r.endsRequest(from)
	}
	if refused {
		return readings // there will be no turn, so the model needn't read the others
	}
	for i, r := range slices.SortedStableFunc(slices.Values(readings), func(a, b *reading) int { return a.size() - b.size() }) {
		if r.cause == "" {
			mr.condense(ctx, from, request, r, room/(len(readings)-i))
			room -= r.entry.Size()
		}
	}
	return readings
}

func (mr *MaterialReader) partSize() int { return mr.Budget.Prompt * 2 / 3 }

// longestText is how much can be worked through with so much room for the notes.
func (mr *MaterialReader) longestText(room int) int {
	return max(room, min(mostParts, room/shortestNotes)*mr.partSize(), 0)
}

func (mr *MaterialReader) extract(ctx context.Context, from origin.Origin, r *reading) {
	var err error
	limit := mr.longestText(mr.Budget.Material)
	switch r.content, err = formats.Read(ctx, r.Name, r.Data, limit); {
	case errors.Is(err, formats.ErrTooLong):
		r.cause, r.pastLimit = from.Say(wording.FileTooLong, limit/1000), true
	case err != nil:
		r.cause = from.Cause(err)
	case r.content.BlankPages > 0:
		r.remarks = append(r.remarks, from.Say(wording.FilePagesUnread, r.Name, r.content.BlankPages))
	}
}

// condense makes the file's entry: all of it if that fits into room, and otherwise notes on each part.
func (mr *MaterialReader) condense(ctx context.Context, from origin.Origin, request string, r *reading, room int) {
	stored, text := []byte(r.content.Text), ""
	switch {
	case r.content.Image:
		stored, text = r.Data, prompt.Image(r.Name)
	case r.size() <= room:
		text = prompt.Attachment(r.Name, r.content.Text)
	case r.size() > mr.longestText(room):
		r.cause, r.pastLimit = from.Say(wording.FileTooLong, mr.longestText(room)/1000), true
		return
	default:
		notes, err := mr.takeNotes(ctx, from, request, r, room)
		if err != nil {
			mr.Log.Warn("a long file couldn't be worked through", "error", err)
			r.cause = from.Word(string(cmp.Or(llm.CauseOf(err), llm.CutOff)))
			return
		}
		text, r.remarks = prompt.Digest(r.Name, notes), append(r.remarks, from.Say(wording.FileReadInParts, r.Name, len(notes)))
	}
	// A preview's text is no file of the conversation, so nothing can keep it.
	if r.entry = entryOf(r.event, text); !r.preview || r.content.Image {
		r.entry.File = conversation.File{Name: r.Name, Event: r.event, Image: r.content.Image, Content: stored}
	}
}

func (mr *MaterialReader) takeNotes(ctx context.Context, from origin.Origin, request string, r *reading, room int) ([]string, error) {
	count := max(2, (r.size()+mr.partSize()-1)/mr.partSize())
	parts := wording.Pages(r.content.Text, min(mr.partSize(), r.size()/count*11/10+1))
	size := min(room/len(parts), longestNotes)
	notes := make([]string, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(partsAtOnce)
	for i, part := range parts {
		group.Go(func() error {
			// Models overrun a number of words, so it is half of what would fit.
			response, err := mr.Model.Chat(ctx, llm.Request{
				Account:   from.Account("attachment"),
				Messages:  prompt.Part(request, r.Name, i+1, len(parts), part, size/14),
				MaxTokens: mr.Budget.ReplyTokens,
			})
			if notes[i] = response.Message.Text; len(notes[i]) > size*3/2 && err == nil {
				err = llm.Failure{Cause: llm.Rambled}
			}
			return err
		})
	}
	return notes, group.Wait()
}
