package bot

import (
	"cmp"
	"regexp"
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

// plainYes and plainNo match an answer in words that asks for nothing else.
var (
	plainYes = regexp.MustCompile(`^(y|yes|yeah|yep|sure|approved?|pass|looks good|lgtm|go ahead|ja|jawohl|genau|gerne?|passt|sieht gut aus)` +
		`( (yes|please|thanks|sure|do|keep|remember|it|that|this|go|ahead|looks|good|ja|bitte|danke|gerne?|genau|so|merk|merke|dir|das|es|mach|passt))*$`)
	plainNo = regexp.MustCompile(`^(n|no|nope|reject|nein)( (thanks|please|don't|not|only|just|this|once|time|danke|bitte|lieber|nicht|nur|diesmal))*$`)
)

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
	case adapters.Edited:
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
		if plainYes.MatchString(words) {
			return yes
		} else if plainNo.MatchString(words) {
			return no
		}
		// A typed name has its colons. A bare "x" is just a letter.
		if first, _ := utf8.DecodeRuneInString(words); !unicode.IsLetter(first) {
			return cmp.Or(e.choice(plainEmoji(words)), request)
		}
	}
	return request
}
