package bot

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"azubi/adapters"
	"azubi/bot/internal/commands"
)

// A meaning is what an event asks of the bot.
type meaning int

const (
	nothing meaning = iota
	request
	command
	stopCommand
	yes
	no
	upvote
	downvote
	deletion
	arrival
	undecryptable
	// approval is the turn of a tool call that someone has said yes to.
	approval
)

var replies = map[string]meaning{
	"yes": yes, "y": yes, "yes please": yes, "approve": yes, "ja": yes, "ja bitte": yes, "yep": yes, "sure": yes, "ja gerne": yes, "pass": yes,
	"no": no, "n": no, "no thanks": no, "reject": no, "nein": no, "nein danke": no,
}

// meaningOf reads an event. Asked says that it responds to a question or a card.
func (e Emoji) meaningOf(event adapters.Event, asked bool) meaning {
	switch event.Type {
	case adapters.Message:
		return e.meaningOfMessage(event, asked)
	case adapters.Reaction:
		if !asked {
			return e.vote(plainEmoji(event.Emoji))
		}
		if !event.Removed { // a decision stands
			return e.choice(plainEmoji(event.Emoji))
		}
	case adapters.Choice:
		if asked && event.Yes {
			return yes
		} else if asked {
			return no
		}
	case adapters.Deletion:
		return deletion
	case adapters.Joined:
		return arrival
	case adapters.Undecryptable:
		return undecryptable
	}
	return nothing
}

func (e Emoji) meaningOfMessage(message adapters.Event, asked bool) meaning {
	if len(message.Files) > 0 {
		return request
	}
	if name, _, ok := commands.Parse(message.Text); ok {
		if name == commands.Stop {
			return stopCommand
		}
		return command
	}
	if asked {
		words := strings.Join(strings.FieldsFunc(strings.ToLower(message.Text), func(r rune) bool {
			return unicode.IsSpace(r) || strings.ContainsRune(".,!", r)
		}), " ")
		if reply := replies[words]; reply != nothing {
			return reply
		}
		// A typed name has its colons. A bare "x" is just a letter.
		if first, _ := utf8.DecodeRuneInString(words); !unicode.IsLetter(first) {
			return cmp.Or(e.choice(plainEmoji(words)), request)
		}
	}
	return request
}
