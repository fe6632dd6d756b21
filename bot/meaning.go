package bot

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"azubi/adapters"
	"azubi/bot/internal/commands"
	"azubi/bot/internal/wording"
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
	undo
	deletion
	arrival
	undecryptable
	// approval is the turn of a tool call that someone has said yes to.
	approval
)

// An asking is the sort of question that an event responds to.
type asking int

const (
	unasked asking = iota
	// strictly is for cards and tool calls, which take only an explicit yes.
	strictly
	// casually is for questions about what to learn.
	casually
)

// meaningOf reads an event.
func (e Emoji) meaningOf(event adapters.Event, asked asking) meaning {
	switch event.Type {
	case adapters.Message:
		return e.meaningOfMessage(event, asked)
	case adapters.Reaction:
		if asked == unasked {
			return e.vote(plainEmoji(event.Emoji))
		}
		if !event.Removed { // a decision stands
			return e.choice(plainEmoji(event.Emoji), asked)
		}
	case adapters.Choice:
		if asked != unasked && event.Yes {
			return yes
		} else if asked != unasked {
			return no
		}
	case adapters.Vote:
		if event.Yes {
			return upvote
		}
		return downvote
	case adapters.Undo:
		return undo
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

func (e Emoji) meaningOfMessage(message adapters.Event, asked asking) meaning {
	name, _, isCommand := commands.Parse(message.Text)
	if len(filesOf(message)) > 0 && name != commands.Keep {
		return request
	}
	if isCommand {
		if name == commands.Stop {
			return stopCommand
		}
		return command
	}
	if asked == unasked {
		return request
	}
	return cmp.Or(e.typedAnswer(message.Text, asked), request)
}

// filesOf leaves out the previews, so that a link doesn't change what a message is.
func filesOf(message adapters.Event) []adapters.File {
	return slices.DeleteFunc(slices.Clone(message.Files), func(file adapters.File) bool { return file.Preview })
}

// attachedTo counts the files that a message's sender has attached.
func attachedTo(message adapters.Event) (files int) {
	for _, file := range message.Files {
		if !file.Quoted {
			files++
		}
	}
	return files
}

// typedAnswer reads words, emoji or both. It is nothing unless they all say the same, and no more.
func (e Emoji) typedAnswer(text string, asked asking) meaning {
	var words []string
	var said []meaning
	for field := range strings.FieldsSeq(text) {
		// A typed name has its colons. A bare "x" is just a letter.
		first, _ := utf8.DecodeRuneInString(field)
		if chosen := e.choice(plainEmoji(strings.TrimRight(field, ".,!")), asked); chosen != nothing && !unicode.IsLetter(first) {
			said = append(said, chosen)
		} else {
			words = append(words, field)
		}
	}
	switch answer, plain := wording.ReadAnswer(strings.Join(words, " ")); {
	case len(words) == 0:
	case !plain, answer == wording.Okay && asked == strictly:
		return nothing
	case answer == wording.No:
		said = append(said, no)
	default:
		said = append(said, yes)
	}
	if said = slices.Compact(said); len(said) != 1 {
		return nothing
	}
	return said[0]
}
