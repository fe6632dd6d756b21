package agent

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"azubi/adapters"
	"azubi/bot/internal/conversation"
	"azubi/skills/runs"
	"azubi/storage"
)

type fileArgs struct {
	Name    string `json:"name"`
	Content string `json:"content,omitempty"`
	From    string `json:"from,omitempty" jsonschema:"or the name of a tool's file"`
}

// writable are the endings of the files that a model may write. No program runs what is in them.
var writable = []string{".csv", ".md", ".txt"}

func (*BuiltInTools) sendFile(turn toolContext, args fileArgs) (toolResult, error) {
	file, allowed := conversation.File{Name: fileName(args.Name), Content: []byte(args.Content), Outgoing: true}, writable
	if args.Content == "" {
		source, err := findFile(turn, cmp.Or(args.From, args.Name))
		if err != nil {
			return toolResult{}, err
		}
		file.Content = source.Content
		if own := endingOf(source.Name); own != "" {
			allowed = []string{own}
		}
	}
	if !slices.Contains(allowed, endingOf(file.Name)) {
		return toolResult{}, fmt.Errorf("its name has to end in %s", strings.Join(allowed, ", "))
	}
	if len(outgoingOf(turn.Conversation, turn.Run.ID)) >= MostFiles {
		return toolResult{}, fmt.Errorf("an answer can have %d files", MostFiles)
	}
	return toolResult{Text: file.Name + " goes out with your answer. Don't repeat what is in it.", Files: []conversation.File{file}}, nil
}

// findFile fills in the content. It leaves out people's attachments, of which only the text is kept.
func findFile(turn toolContext, name string) (conversation.File, error) {
	var names []string
	for _, file := range slices.Backward(slices.Concat(turn.Conversation.Files, turn.Conversation.ToolFiles())) {
		if file.Event != "" {
			continue
		}
		if strings.EqualFold(file.Name, name) {
			if file.Content = file.Data(turn.Tx); file.Content != nil {
				return file, nil
			}
		}
		names = append(names, file.Name)
	}
	return conversation.File{}, errors.New("give its content, or one of the tools' files: " + cmp.Or(strings.Join(names, ", "), "there is none"))
}

// fileName is a name without a folder, and without characters that a file system or a reader could trip over.
func fileName(wanted string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.N, unicode.M) || strings.ContainsRune(" ._-()+,", r) {
			return r
		}
		return '_'
	}, path.Base(strings.ReplaceAll(wanted, `\`, "/")))
	return nameOf(adapters.File{Name: strings.Trim(name, " .")})
}

func endingOf(name string) string { return strings.ToLower(path.Ext(name)) }

// outgoingOf returns the files that a run sends. Of several with one name, the last counts.
func outgoingOf(c *conversation.Conversation, run runs.ID) (files []conversation.File) {
	for _, entry := range c.Entries {
		for _, file := range entry.Files {
			if entry.Run == run && file.Outgoing {
				files = append(slices.DeleteFunc(files, func(other conversation.File) bool { return other.Name == file.Name }), file)
			}
		}
	}
	return files
}

// outgoing returns the answer's files, as they leave.
func (p *progress) outgoing(tx *storage.Tx) (files []adapters.File) {
	for _, file := range outgoingOf(p.conversation, p.run.ID) {
		data := file.Data(tx)
		if ending := endingOf(file.Name); ending == ".csv" || ending == ".tsv" {
			data = withoutFormulas(data)
		}
		if len(data) > 0 {
			files = append(files, adapters.File{Name: file.Name, Size: len(data), Data: data})
		}
	}
	return files
}
