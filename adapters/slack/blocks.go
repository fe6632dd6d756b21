package slack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

// The action ids.
const (
	yesButton = "yes"
	noButton  = "no"
)

// longestTextObject is in characters.
const longestTextObject = 3000

// trailer is the footer and the buttons. Being blocks of their own, they stay
// out of a selection of the text, and no text can imitate them.
func trailer(reply adapters.Reply) (blocks []slack.Block) {
	if footer := reply.Footer(); footer != "" {
		blocks = append(blocks, slack.NewContextBlock("", plain(clip(footer, longestTextObject))))
	}
	if reply.Kind == adapters.Question || reply.Kind == adapters.Card {
		blocks = append(blocks, slack.NewActionBlock("",
			slack.NewButtonBlockElement(yesButton, "", plain(cmp.Or(reply.Yes, "✅"))).WithStyle(slack.StylePrimary),
			slack.NewButtonBlockElement(noButton, "", plain(cmp.Or(reply.No, "❌")))))
	}
	return blocks
}

// plainBlocks shows Markdown as it was written.
func plainBlocks(text string) (blocks []slack.Block) {
	for part := range slices.Chunk([]rune(text), longestTextObject) {
		blocks = append(blocks, slack.NewSectionBlock(plain(string(part)), nil, nil))
	}
	return blocks
}

func plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

// summary is for notifications and search. Unlike in blocks, Slack looks for mentions in it.
func summary(text string) string {
	escaped := escape.Replace(text)
	if len(escaped) <= longestTextObject {
		return escaped
	}
	escaped = strings.ToValidUTF8(escaped[:longestTextObject], "")
	if entity := strings.LastIndexByte(escaped, '&'); entity > strings.LastIndexByte(escaped, ';') {
		escaped = escaped[:entity]
	}
	return escaped + "…"
}

func clip(text string, characters int) string {
	if runes := []rune(text); len(runes) > characters {
		return string(runes[:characters-1]) + "…"
	}
	return text
}
