package slack

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

const (
	// longestTextObject is in characters.
	longestTextObject = 3000
	// An edit's text may have 4,000 bytes, in which an emoji counts as its name.
	longestSummary, longestEmojiName = 3900, 64
)

// trailer is the footer and the buttons. Being blocks of their own, they stay
// out of a selection of the text, and no text can imitate them.
func trailer(reply adapters.Reply) (blocks []slack.Block) {
	if footer := reply.Footer(); footer != "" {
		blocks = append(blocks, slack.NewContextBlock("", plain(clip(footer, longestTextObject))))
	}
	switch {
	case reply.Kind == adapters.Question || reply.Kind == adapters.Card:
		blocks = append(blocks, slack.NewActionBlock("",
			slack.NewButtonBlockElement(yesButton, "", plain(cmp.Or(reply.Yes, "✅"))).WithStyle(slack.StylePrimary),
			slack.NewButtonBlockElement(noButton, "", plain(cmp.Or(reply.No, "❌")))))
	case reply.Undo != "":
		blocks = append(blocks, slack.NewActionBlock("", slack.NewButtonBlockElement(undoButton, "", plain(reply.Undo))))
	}
	return blocks
}

// feedback is Slack's own pair of thumbs, if the reply takes votes.
func feedback(reply adapters.Reply) []slack.Block {
	if reply.Up == "" || reply.Down == "" {
		return nil
	}
	return []slack.Block{slack.NewContextActionsBlock("", slack.NewFeedbackButtonsBlockElement(feedbackButtons,
		slack.NewFeedbackButton(plain(reply.Up), good), slack.NewFeedbackButton(plain(reply.Down), bad)))}
}

func plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

// summary is for notifications and search. Unlike in blocks, Slack looks for mentions in it.
func summary(text string) string {
	var out strings.Builder
	room := longestSummary
	for _, r := range text {
		escaped := escape.Replace(string(r))
		if room -= len(escaped); mayBeEmoji(r) {
			room -= longestEmojiName
		}
		if room < 0 {
			return out.String() + "…"
		}
		out.WriteString(escaped)
	}
	return out.String()
}

// mayBeEmoji errs on the safe side. A few emoji are punctuation or a letter, and a keycap is a digit with marks.
func mayBeEmoji(r rune) bool {
	symbol := unicode.In(r, unicode.S, unicode.Me, unicode.Cn) || strings.ContainsRune("‼⁉ℹ〰〽", r)
	return symbol && r > unicode.MaxASCII
}

func clip(text string, characters int) string {
	if runes := []rune(text); len(runes) > characters {
		return string(runes[:characters-1]) + "…"
	}
	return text
}
