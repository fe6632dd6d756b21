package slack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// This file writes blocks and attachments in the markup of a message's own text,
// in which mentions and links stand in angle brackets.

// shown is the text of a message with its blocks. An app's text is only a fallback for those, and can say more or less.
func shown(text string, blocks []any, fromApp bool) string {
	if !fromApp && text != "" { // a client writes what was typed both ways
		return lines(text, markup(slices.DeleteFunc(slices.Clone(blocks), func(block any) bool { return field(block, "type") == "rich_text" })))
	}
	switch full := markup(blocks); {
	case strings.Contains(letters(text), letters(full)):
		return cmp.Or(text, full)
	case strings.Contains(letters(full), letters(text)):
		return full
	default:
		return lines(text, full)
	}
}

func (at attachment) markup() string {
	title, blocks := at.Title, at.Blocks
	if title != "" && at.TitleLink != "" {
		title += " <" + at.TitleLink + ">"
	}
	for _, forwarded := range at.MessageBlocks {
		blocks = slices.Concat(blocks, forwarded.Message.Blocks)
	}
	parts := []string{at.Pretext, title, shown(at.Text, blocks, at.AuthorID == "")}
	for _, f := range at.Fields {
		parts = append(parts, f.Title+": "+f.Value)
	}
	for _, inner := range at.Attachments {
		parts = append(parts, inner.markup())
	}
	if at.ImageURL != "" {
		parts = append(parts, "[image: <"+at.ImageURL+">]")
	}
	return cmp.Or(lines(parts...), at.Fallback)
}

// textFields are where blocks keep what they show, in the order in which they show it.
var textFields = []string{
	"title", "subtitle", "label", "text", "body", "description", "details", "output", "caption", "fields",
	"elements", "element", "child_blocks", "blocks", "tasks", "placeholder", "accessory",
}

// markup writes a block, any part of one, or a list of those.
func markup(node any) string {
	switch node := node.(type) {
	case string:
		return escape.Replace(node)
	case []any:
		return lines(each(node)...)
	case map[string]any:
		if written, ok := spanMarkup(node); ok {
			return written
		}
		return blockMarkup(node)
	}
	return ""
}

func spanMarkup(node map[string]any) (_ string, isSpan bool) {
	switch field(node, "type") {
	case "mrkdwn":
		return field(node, "text"), true
	case "text", "plain_text", "raw_text", "markdown":
		return markup(node["text"]), true
	case "raw_number", "color":
		return cmp.Or(markup(node["text"]), fmt.Sprint(node["value"])), true
	case "link":
		return "<" + markup(node["url"]) + "|" + markup(node["text"]) + ">", true
	case "user":
		return "<@" + field(node, "user_id") + ">", true
	case "channel":
		return "<#" + field(node, "channel_id") + ">", true
	case "usergroup":
		return "<!subteam^" + field(node, "usergroup_id") + ">", true
	case "broadcast":
		return "<!" + field(node, "range") + ">", true
	case "emoji":
		return ":" + field(node, "name") + ":", true
	case "date":
		return markup(node["fallback"]), true
	}
	return "", false
}

func blockMarkup(node map[string]any) string {
	kind, elements := field(node, "type"), node["elements"]
	switch kind {
	case "divider", "context_actions":
		return ""
	case "rich_text":
		return markup(elements)
	case "rich_text_section":
		return strings.Join(each(elements), "")
	case "rich_text_quote":
		return "&gt; " + strings.ReplaceAll(strings.Join(each(elements), ""), "\n", "\n&gt; ")
	case "rich_text_preformatted":
		return "```\n" + strings.Join(each(elements), "") + "\n```"
	case "rich_text_list":
		return listMarkup(node, each(elements))
	case "image", "video":
		return "[" + kind + ": " + cmp.Or(markup(node["title"]), markup(node["alt_text"])) + "]"
	case "button":
		return "[button: " + markup(node["text"]) + "]"
	}
	var parts []string
	for _, name := range textFields {
		parts = append(parts, markup(node[name]))
	}
	rows, _ := node["rows"].([]any)
	return cmp.Or(lines(append(parts, tableMarkup(rows))...), "[a block of the type "+markup(kind)+", which can't be read]")
}

func listMarkup(list map[string]any, items []string) string {
	indent, _ := list["indent"].(float64)
	offset, _ := list["offset"].(float64)
	for i, item := range items {
		bullet := "-"
		if list["style"] == "ordered" {
			bullet = fmt.Sprintf("%d.", int(offset)+i+1)
		}
		items[i] = strings.Repeat("  ", min(max(int(indent), 0), deepestList)) + bullet + " " + item
	}
	return strings.Join(items, "\n")
}

func tableMarkup(rows []any) string {
	var written []string
	for i, row := range rows {
		cells := each(row)
		for j, cell := range cells {
			cells[j] = inCell(cell)
		}
		if written = append(written, "| "+strings.Join(cells, " | ")+" |"); i == 0 {
			written = append(written, "|"+strings.Repeat("---|", len(cells)))
		}
	}
	return strings.Join(written, "\n")
}

// inCell keeps a cell on its line and in its column. The bar inside a link stays.
func inCell(cell string) string {
	var out strings.Builder
	inLink := false
	for _, r := range strings.Join(strings.Fields(cell), " ") {
		if r == '<' || r == '>' {
			inLink = r == '<'
		} else if r == '|' && !inLink {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

func each(list any) (written []string) {
	nodes, _ := list.([]any)
	for _, node := range nodes {
		written = append(written, markup(node))
	}
	return written
}

func field(node any, name string) string {
	fields, _ := node.(map[string]any)
	value, _ := fields[name].(string)
	return value
}

// lines joins the parts that aren't empty.
func lines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" }), "\n")
}

// letters drops all that differs between two ways to format the same words.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}
