package slackdouble

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kyokomi/emoji/v2"
)

const (
	// longestPost and longestBlocks are in characters. longestUpdate is in bytes, with each emoji as its name.
	longestPost, longestUpdate = 40_000, 4000
	longestBlocks              = 12_000
)

var mention = regexp.MustCompile(`<[!@][^>]*>`)

// checkMessage returns why Slack would refuse a post, or an update of an earlier message.
func (s *Server) checkMessage(args url.Values, earlier *Message) (refusal string) {
	text, blocks := args.Get("text"), args.Get("blocks")
	s.report.Pings = append(s.report.Pings, mention.FindAllString(text, -1)...)
	if args.Get("link_names") == "1" || args.Get("link_names") == "true" || args.Get("parse") == "full" {
		s.report.Pings = append(s.report.Pings, regexp.MustCompile(`@\w+`).FindAllString(text, -1)...)
	}
	tooLong := utf8.RuneCountInString(text) > longestPost
	if earlier != nil {
		tooLong = storedSize(text) > longestUpdate
	}
	var message Block
	var fields []any
	switch {
	case tooLong:
		return s.fault("msg_too_long", text)
	case blocks == "" && text == "":
		return s.fault("no_text", "")
	case blocks == "":
		return ""
	case json.Unmarshal([]byte(blocks), &message.Elements) != nil || json.Unmarshal([]byte(blocks), &fields) != nil:
		return s.fault("invalid_blocks_format", blocks)
	case utf8.RuneCountInString(message.Words()) > longestBlocks:
		return s.fault("msg_blocks_too_long", text)
	case strings.Count(blocks, `"type":"table"`) > 1:
		return s.fault("invalid_blocks", "more than one table")
	case earlier != nil && losesRichText(earlier.Blocks, message.Elements):
		return s.fault("block_mismatch", blocks)
	}
	if err := s.check("message", object{"blocks": fields}); err != nil {
		return s.fault("invalid_blocks", err.Error())
	}
	return ""
}

func storedSize(text string) (size int) {
	for _, r := range text {
		names := slices.Concat(emoji.RevCodeMap()[string(r)], emoji.RevCodeMap()[string(r)+"\ufe0f"], []string{string(r)})
		size += len(slices.MaxFunc(names, func(a, b string) int { return len(a) - len(b) }))
	}
	return size
}

// losesRichText reports whether a message of nothing but rich text would have none left.
func losesRichText(earlier json.RawMessage, now []Block) bool {
	var before []Block
	_ = json.Unmarshal(earlier, &before)
	pure := len(before) > 0 && !slices.ContainsFunc(before, func(b Block) bool { return b.Type != "rich_text" })
	return pure && !slices.ContainsFunc(now, func(b Block) bool { return b.Type == "rich_text" })
}

// check holds an object to the shape of that name.
func (s *Server) check(name string, fields object) error {
	s.notePings(name, fields)
	for key := range fields {
		if _, known := shapes[name][key]; !known && key != "type" {
			return fmt.Errorf("a %s has no field %s", name, key)
		}
	}
	for key, wanted := range shapes[name] {
		value, present := fields[key]
		if !present && !wanted.needed {
			continue
		}
		if err := s.checkValue(value, wanted); err != nil {
			return fmt.Errorf("%s.%s: %w", name, key, err)
		}
	}
	return nil
}

func (s *Server) checkValue(value any, wanted rule) error {
	if size := sizeOf(value); wanted.most > 0 && (size == 0 || size > wanted.most) {
		return fmt.Errorf("it has the size %d, of at most %d", size, wanted.most)
	}
	if wanted.holds == nil {
		return nil
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	var ids []any
	for _, item := range items {
		fields, _ := item.(object)
		if cells, isRow := item.([]any); isRow {
			fields = object{"cells": cells}
		}
		name, typed := fields["type"].(string)
		if !typed {
			name = wanted.holds[0]
		}
		if fields == nil || !slices.Contains(wanted.holds, name) {
			return fmt.Errorf("it can't hold %v", item)
		}
		for _, key := range []string{"action_id", "block_id"} {
			if id, ok := fields[key]; ok && slices.Contains(ids, id) {
				return fmt.Errorf("it has the %s %v twice", key, id)
			} else if ok {
				ids = append(ids, id)
			}
		}
		if err := s.check(name, fields); err != nil {
			return err
		}
	}
	return nil
}

func sizeOf(value any) int {
	switch value := value.(type) {
	case string:
		return utf8.RuneCountInString(value)
	case []any:
		return len(value)
	case object:
		return sizeOf(value["text"])
	}
	return 0
}

func (s *Server) notePings(name string, fields object) {
	switch name {
	case "user", "usergroup", "broadcast":
		s.report.Pings = append(s.report.Pings, name)
	case "mrkdwn":
		s.report.Pings = append(s.report.Pings, mention.FindAllString(fmt.Sprint(fields["text"]), -1)...)
	}
}
