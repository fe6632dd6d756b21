package slackdouble

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Slack's limits, in characters where they are lengths.
const (
	longestPost, longestUpdate = 40_000, 4000
	longestTextObject          = 3000
	longestBlocks              = 12_000
	mostBlocks                 = 50
	mostRows, mostColumns      = 100, 20
)

// Block is a block or any element inside one.
type Block struct {
	Type     string
	Text     json.RawMessage // a string, or a text object
	URL      string
	ActionID string `json:"action_id"`
	Elements []Block
	Rows     [][]Block
}

// holds says what each type may contain.
var holds = map[string][]string{
	"":                       {"rich_text", "section", "context", "actions", "table"},
	"rich_text":              {"rich_text_section", "rich_text_list", "rich_text_quote", "rich_text_preformatted"},
	"rich_text_list":         {"rich_text_section"},
	"rich_text_section":      {"text", "link", "emoji", "user", "usergroup", "broadcast"},
	"rich_text_quote":        {"text", "link", "emoji", "user", "usergroup", "broadcast"},
	"rich_text_preformatted": {"text", "link"},
	"section":                {"plain_text", "mrkdwn"},
	"context":                {"plain_text", "mrkdwn"},
	"actions":                {"button"},
	"button":                 {"plain_text"},
	"table":                  {"rich_text", "raw_text"},
}

var mention = regexp.MustCompile(`<[!@][^>]*>`)

// Parts returns what a block contains.
func (b Block) Parts() []Block {
	var inner Block
	if json.Unmarshal(b.Text, &inner) == nil && inner.Type != "" {
		return []Block{inner}
	}
	return append(slices.Concat(b.Rows...), b.Elements...)
}

// Words is the text that a block shows.
func (b Block) Words() (words string) {
	_ = json.Unmarshal(b.Text, &words)
	for _, part := range b.Parts() {
		if words += part.Words(); strings.HasPrefix(part.Type, "rich_text") {
			words = strings.TrimSuffix(words, "\n") + "\n"
		}
	}
	return words
}

func (s *Server) checkMessage(args url.Values, longest int) (refusal string) {
	text := args.Get("text")
	s.report.Pings = append(s.report.Pings, mention.FindAllString(text, -1)...)
	if args.Get("link_names") == "1" || args.Get("link_names") == "true" || args.Get("parse") == "full" {
		s.report.Pings = append(s.report.Pings, regexp.MustCompile(`@\w+`).FindAllString(text, -1)...)
	}
	var message Block
	switch {
	case utf8.RuneCountInString(text) > longest:
		return s.fault("msg_too_long", text)
	case !args.Has("blocks") && text == "":
		return s.fault("no_text", "")
	case !args.Has("blocks"):
		return ""
	case json.Unmarshal([]byte(args.Get("blocks")), &message.Elements) != nil:
		return s.fault("invalid_blocks_format", args.Get("blocks"))
	case utf8.RuneCountInString(message.Words()) > longestBlocks:
		return s.fault("msg_blocks_too_long", text)
	case len(message.Elements) > mostBlocks || strings.Count(args.Get("blocks"), `"type":"table"`) > 1:
		return s.fault("invalid_blocks", "too many blocks or tables")
	}
	if err := s.checkBlock(message); err != nil {
		return s.fault("invalid_blocks", err.Error())
	}
	return ""
}

func (s *Server) checkBlock(b Block) error {
	length := utf8.RuneCountInString(b.Words())
	switch b.Type {
	case "user", "usergroup", "broadcast":
		s.report.Pings = append(s.report.Pings, b.Type)
	case "mrkdwn":
		s.report.Pings = append(s.report.Pings, mention.FindAllString(b.Words(), -1)...)
	}
	switch {
	case (b.Type == "plain_text" || b.Type == "mrkdwn") && (length == 0 || length > longestTextObject), b.Type == "text" && length == 0:
		return fmt.Errorf("a %s has %d characters", b.Type, length)
	case b.Type == "link" && b.URL == "", holds[b.Type] != nil && len(b.Parts()) == 0:
		return fmt.Errorf("a %s is empty", b.Type)
	case len(b.Rows) > mostRows || slices.ContainsFunc(b.Rows, func(row []Block) bool { return len(row) > mostColumns }):
		return fmt.Errorf("a table of %d rows is too large", len(b.Rows))
	}
	for _, part := range b.Parts() {
		if !slices.Contains(holds[b.Type], part.Type) {
			return fmt.Errorf("a %q can't hold a %q", b.Type, part.Type)
		}
		if err := s.checkBlock(part); err != nil {
			return err
		}
	}
	return nil
}
