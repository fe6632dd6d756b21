// Package adapters is all that the bot knows of a chat platform. The ids in its
// types are the platform's own; the bot adds the platform's name to them.
package adapters

import (
	"context"
	"errors"
	"io"
)

// Adapter connects one chat platform.
type Adapter interface {
	// Platform is a short lower-case name. It is stored as part of every id.
	Platform() string
	// Run hands the platform's events to the bot until ctx ends. It rides out
	// outages, and returns an error only for a fault that a person has to mend.
	Run(ctx context.Context, bot Link) error
	// Send posts a reply and returns the message's id. After a crash the same
	// reply can come again, which must not show a second message.
	Send(ctx context.Context, reply Reply) (message string, err error)
}

// Link is an adapter's way to the bot.
type Link struct {
	// Receive returns once the event is on disk, so acknowledge it only then.
	// The channel closes when the event is handled and its replies are sent.
	Receive func(Event) (done <-chan struct{}, err error)
	// Online tells the bot that Send no longer returns [ErrOffline]. The channel
	// closes when the replies that were waiting have been tried.
	Online func() (done <-chan struct{})
	// Load and Save keep small state, such as a sync position, across restarts.
	Load func(key string) (string, error)
	Save func(key, value string) error
	// Hold is Save for people's words that can't be an event yet, and an empty value removes them. Retention
	// removes them too, and so does erasing a person whose id they contain. Held lists them by a prefix of their keys.
	Hold func(key, value string) error
	Held func(prefix string) (map[string]string, error)
	// Recent returns where the bot has answered lately, the latest first.
	Recent func() ([]Thread, error)
	// Home returns a person's own page. It shows what the bot would tell them in their direct chat.
	Home func(Person) (Home, error)
	// Forms returns the dialogs, in a person's language.
	Forms func(person string) Forms
}

// Thread is a place in a channel. Its ID is empty outside the threads.
type Thread struct{ Channel, ID string }

// Errors of [Adapter.Send]. After any other, the reply is tried again later.
var (
	// ErrOffline keeps the reply until the adapter calls [Link.Online].
	ErrOffline = errors.New("not connected")
	// ErrUndeliverable parks a reply that can never be sent.
	ErrUndeliverable = errors.New("undeliverable")
)

// Previewer is an adapter that shows a growing answer without a message.
type Previewer interface {
	// Preview shows the answer so far, which is empty while there is none yet.
	// It is called often, must not block, and needn't show every call.
	Preview(ctx context.Context, partial Reply)
}

// Streamer is an adapter for a chat service. The bot streams an answer into a
// message by editing it, and splits what is too long for one.
type Streamer interface {
	// Working shows that the bot is busy with an event, and returns some time
	// after done has closed.
	Working(ctx context.Context, channel, event string, done <-chan struct{})
	// LongestText is how many bytes of Markdown make a good message at most.
	LongestText() int
}

// StatusLiner is a [Streamer] that can say in words that the bot is busy.
type StatusLiner interface {
	// ShowStatus takes the place of [Streamer.Working]. The reply has the words and the place.
	ShowStatus(ctx context.Context, status Reply, done <-chan struct{})
}

// Historian is an adapter that can look back.
type Historian interface {
	// Earlier returns what a message builds on, oldest first: the messages before
	// it in its thread, and those that it quotes or links to. Of a long thread it returns the
	// first and the latest, and whole is false. Of the bot's own messages it needs
	// to return only one that starts the thread or is quoted.
	Earlier(ctx context.Context, message Event) (earlier []Event, whole bool, err error)
}

// Downloader is an adapter whose attachments have to be fetched.
type Downloader interface {
	// Download opens a file by its [File.Ref].
	Download(ctx context.Context, ref string) (io.ReadCloser, error)
}

// Uploader is an adapter on which a file is a message of its own.
type Uploader interface {
	// Upload is [Adapter.Send] for a reply that has one file and no text. The message's id is empty if the platform tells none.
	Upload(ctx context.Context, reply Reply) (message string, err error)
}

// Reactor is an adapter that can put an emoji on a message. Any other gets the emoji as a notice.
type Reactor interface {
	// React is [Adapter.Send] for a reply whose text is one emoji, which belongs on the message [Reply.Event].
	React(ctx context.Context, reply Reply) error
}

// Directory is an adapter that can reach people and channels without an event from them.
type Directory interface {
	// DirectChannel returns the id of the bot's direct chat with a person, which it opens if need be.
	DirectChannel(ctx context.Context, person string) (string, error)
	// Look returns a channel and a person as an event would have them now. The person may be empty.
	Look(ctx context.Context, channel, person string) (Channel, Person, error)
	// Link returns a message's web address, or nothing. It doesn't block.
	Link(channel, message string) string
}

// ThreadLinker is a [Directory] whose address of a reply has to name its thread.
type ThreadLinker interface {
	// LinkInThread takes the place of [Directory.Link]. The thread may be empty.
	LinkInThread(channel, thread, message string) string
}

// Roster is a [Directory] that knows who is in its channels.
type Roster interface {
	// Attends reports whether a person is in a channel now, and gives the channel's name if it has one.
	// It fails for a channel that the bot isn't in.
	Attends(ctx context.Context, channel, person string) (name string, present bool, err error)
}

// Checker is an adapter that can say how it is doing.
type Checker interface {
	// Connected reports whether a running adapter gets events now.
	Connected() bool
	// Check tries the settings of one that isn't running. The review channel may be empty.
	Check(ctx context.Context, reviewChannel string) []Finding
}

// Finding is the result of one check.
type Finding struct {
	What string
	// Fault is nil if all is well, and otherwise says how to mend it.
	Fault error
	// Minor says that the fault costs a feature, and the rest works.
	Minor bool
}
