package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"azubi/bot/internal/conversation"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
)

const (
	listPage   = 30
	searchHits = 8
)

type getArgs struct {
	Name  string `json:"name"`
	About string `json:"about,omitempty" jsonschema:"keywords that choose the parts of a long skill"`
	File  string `json:"file,omitempty" jsonschema:"the path of a bundled file"`
	Page  int    `json:"page,omitempty" jsonschema:"which page of a long file, from 1"`
}

func (bt *BuiltInTools) get(turn toolContext, args getArgs) (toolResult, error) {
	doc, err := bt.usable(turn, args.Name)
	if err != nil {
		return toolResult{}, err
	}
	result := toolResult{Fetched: doc}
	if args.File != "" && args.File != skills.FileName {
		result.Text, err = bt.readFile(turn, doc, args.File, max(args.Page, 1))
		return result, err
	}
	if loaded, _ := turn.Conversation.Loaded(doc.ID); loaded.Revision == doc.Revision && loaded.Whole {
		result.Text = fmt.Sprintf("You have all of %s already, further up. Follow it.", doc.Name)
		return result, nil
	}
	result.Loaded = conversation.Loaded{ID: doc.ID, Revision: doc.Revision}
	result.Text, result.Loaded.Whole = prompt.SkillWithRules(doc, bt.Library.Rules(turn.Tx, doc), cmp.Or(args.About, turn.Run.Request), bt.Budget.Skills)
	return result, nil
}

func (bt *BuiltInTools) usable(turn toolContext, name string) (skills.Document, error) {
	doc, err := bt.Library.Find(turn.Tx, turn.From.Actor.Audience, name)
	if err == nil && doc.State == skills.Archived {
		err = fmt.Errorf("%s is archived", doc.Name)
	}
	return doc, err
}

func (bt *BuiltInTools) readFile(turn toolContext, doc skills.Document, path string, page int) (string, error) {
	data, err := bt.Library.ReadFile(turn.Tx, doc, path)
	if err != nil {
		return "", fmt.Errorf("%w; it has: %s", err, cmp.Or(prompt.FileList(doc, 100), "no files"))
	}
	text, ok := skills.DecodeText(data)
	if !ok {
		return "", fmt.Errorf("%s isn't a text file", path)
	}
	return bt.page(path, text, page)
}

func (bt *BuiltInTools) page(name, text string, page int) (string, error) {
	pages := wording.Pages(text, bt.Budget.Skills)
	if page > len(pages) {
		return "", fmt.Errorf("%s has %d pages", name, len(pages))
	}
	return prompt.File(name, page, len(pages), pages[page-1]), nil
}

type attachmentArgs struct {
	Name string `json:"name"`
	Page int    `json:"page,omitempty" jsonschema:"from 1"`
}

func (bt *BuiltInTools) attachment(turn toolContext, args attachmentArgs) (toolResult, error) {
	var names []string
	for _, file := range slices.Backward(slices.Concat(turn.Conversation.Files, turn.Conversation.ToolFiles())) {
		if text, kept := file.Text(turn.Tx); kept && strings.EqualFold(file.Name, args.Name) {
			if !utf8.ValidString(text) {
				return toolResult{}, fmt.Errorf("%s isn't a text file", file.Name)
			}
			page, err := bt.page(file.Name, text, max(args.Page, 1))
			return toolResult{Text: page, Event: file.Event}, err
		} else if kept {
			names = append(names, file.Name)
		}
	}
	return toolResult{}, fmt.Errorf("there is no such attachment; this conversation has: %s", cmp.Or(strings.Join(names, ", "), "none"))
}

type listArgs struct {
	Category string `json:"category,omitempty"`
	Page     int    `json:"page,omitempty" jsonschema:"from 1"`
}

func (bt *BuiltInTools) list(turn toolContext, args listArgs) (toolResult, error) {
	category := strings.ToLower(strings.Trim(args.Category, "/ "))
	var entries []skills.Entry
	for entry := range bt.Library.Skills(turn.Tx, turn.From.Actor.Audience) {
		inCategory := category == "" || strings.HasPrefix(strings.ToLower(entry.Name), category+"/")
		if entry.State != skills.Archived && !entry.Builtin && inCategory {
			entries = append(entries, entry)
		}
	}
	pages, page := (len(entries)+listPage-1)/listPage, max(args.Page, 1)
	if page > pages {
		return toolResult{Text: fmt.Sprintf("Nothing there: %d skills, on %d pages.", len(entries), pages)}, nil
	}
	lines, _ := prompt.Lines(turn.Tx.Now(), entries[(page-1)*listPage:min(page*listPage, len(entries))], bt.Budget.Prompt)
	return toolResult{Text: fmt.Sprintf("%d skills, page %d of %d:\n%s", len(entries), page, pages, lines)}, nil
}

type searchArgs struct {
	Query string `json:"query"`
}

func (bt *BuiltInTools) search(turn toolContext, args searchArgs) (toolResult, error) {
	var entries []skills.Entry
	for _, hit := range bt.Library.Search(turn.Tx, turn.From.Actor.Audience, skills.Query{Text: args.Query, Limit: searchHits, Meaning: turn.Meaning}) {
		entries = append(entries, bt.Library.Entry(turn.Tx, hit.Header))
	}
	lines, _ := prompt.Lines(turn.Tx.Now(), entries, bt.Budget.Skills)
	return toolResult{Text: cmp.Or(lines, "No skill matches.")}, nil
}

func (bt *BuiltInTools) searchNotes(turn toolContext, args searchArgs) (toolResult, error) {
	audience := turn.From.Actor.Audience
	if turn.From.Exposed() {
		return toolResult{}, errExposed
	}
	if note, err := bt.Library.FindNote(turn.Tx, audience, args.Query); err == nil && note.State == skills.Live {
		text := prompt.Attachment(note.Ref(), wording.Pages(note.Body, bt.Budget.Skills)[0])
		if note.Unconfirmed {
			text += "\nNobody has confirmed this note."
		}
		all := bt.Library.WithCorrections(turn.Tx, audience, []skills.Header{note.Header})
		return toolResult{Text: wording.Paragraphs(text, bt.presentNotes(turn, all[:len(all)-1]))}, nil
	}
	var found []skills.Header
	for _, hit := range bt.Library.SearchNotes(turn.Tx, audience, skills.Query{Text: args.Query, Limit: searchHits, Meaning: turn.Meaning}) {
		found = append(found, hit.Header)
	}
	return toolResult{Text: cmp.Or(bt.presentNotes(turn, bt.Library.WithCorrections(turn.Tx, audience, found)), "No note matches.")}, nil
}

func (bt *BuiltInTools) presentNotes(turn toolContext, headers []skills.Header) string {
	var presented []string
	for _, header := range headers {
		note, _ := bt.Library.Get(turn.Tx, turn.From.Actor.Audience, header.ID)
		presented = append(presented, prompt.Note(note, bt.Library.Local(note.Created), ""))
	}
	return strings.Join(presented, "\n")
}

func (bt *BuiltInTools) findTools(turn toolContext, args searchArgs) (toolResult, error) {
	names := bt.Servers.Recall(turn.Tx, turn.From, args.Query, "")
	return toolResult{Text: "You can now call: " + cmp.Or(strings.Join(names, ", "), "nothing further"), Tools: names}, nil
}
