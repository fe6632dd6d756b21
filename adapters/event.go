package adapters

import "time"

// EventType tells what happened.
type EventType string

// The event types.
const (
	Message  EventType = "message"
	Reaction EventType = "reaction"
	// Deletion removes the earlier event Target.
	Deletion EventType = "deletion"
	// Choice is a press on a button of the question or card Target.
	Choice EventType = "choice"
	// Vote is a press on a feedback button of the answer Target.
	Vote EventType = "vote"
	// Undo is a press on the button that takes back what the message Target tells of.
	Undo EventType = "undo"
	// Edited says that the message ID was changed, so that it isn't answered if it comes again.
	Edited EventType = "edited"
	// Joined says that the bot has come into a channel.
	Joined EventType = "joined"
	// Undecryptable stands for a message that may or may not have been for the bot.
	Undecryptable EventType = "undecryptable"
)

// Event is something that a person did. It is stored as JSON.
type Event struct {
	Type EventType `json:"type"`
	// ID is unique on the platform. An event with a known id is a redelivery.
	ID     string `json:"id"`
	Sender Person `json:"sender"`
	// Channel may be zero in a reaction or deletion; then it is that of the target.
	Channel Channel `json:"channel"`

	Text string `json:"text,omitempty"`
	// Sent is when a message was written, if the platform says. It is by this machine's
	// clock, so an adapter works it out from the message's age on the server.
	Sent time.Time `json:"sent,omitzero"`
	// Thread is the id of the thread's first message, or empty outside a thread.
	Thread string `json:"thread,omitempty"`
	// Addressed says that a message mentions the bot. Its Text lacks that mention.
	Addressed bool `json:"addressed,omitempty"`
	// AddressesOthers says that a message mentions someone else.
	AddressesOthers bool `json:"addresses_others,omitempty"`

	// Unseen says that a message came through a form or a shortcut, so that the others in the channel haven't read it.
	Unseen bool `json:"unseen,omitempty"`

	Files []File `json:"files,omitempty"`
	// Linked has the messages of the same channel that a message links to. A [Historian] fetches them.
	Linked []string `json:"linked,omitempty"`

	// Target is the message that was reacted to or quoted, or the event that was deleted.
	Target  string `json:"target,omitempty"`
	Emoji   string `json:"emoji,omitempty"`
	Removed bool   `json:"removed,omitempty"`
	// Standing marks a reaction that was found in place, and may have come as an event before.
	Standing bool `json:"standing,omitempty"`
	// Yes says which button was pressed.
	Yes bool `json:"yes,omitempty"`
	// Explaining says that the voter is being asked what was wrong. A message follows, or the vote again without this mark.
	Explaining bool `json:"explaining,omitempty"`
}

// File is an attachment. It has its Data, or a Ref for a [Downloader]. With neither, it can only be named.
type File struct {
	Name string `json:"name"`
	// Size is what the platform says, if it does.
	Size int    `json:"size,omitempty"`
	Data []byte `json:"data,omitempty"`
	Ref  string `json:"ref,omitempty"`
	// Link is the address of a file that is kept where the bot doesn't reach.
	Link string `json:"link,omitempty"`
	// Quoted marks what a message shows without its sender having attached it, such as a forwarded message.
	Quoted bool `json:"quoted,omitempty"`
	// Preview marks a quoted file that only stands for a link in the text. It is read, and never kept.
	Preview bool `json:"preview,omitempty"`
	// From is the message that a shortcut has taken the file from. Deleting that one removes the file.
	From string `json:"from,omitempty"`
}

// Person is an event's sender.
type Person struct {
	ID string `json:"id"`
	// Name is chosen by the person, and proves nothing.
	Name string `json:"name,omitempty"`
	// Member says that the person belongs to the team. Anyone else is a guest.
	Member bool `json:"member,omitempty"`
	// Zone is the name of the person's time zone, if the platform knows it.
	Zone string `json:"zone,omitempty"`
}

// ChannelKind says whom the things said in a channel are meant for.
type ChannelKind string

// The channel kinds. An unknown one counts as Private.
const (
	Public  ChannelKind = "public"
	Private ChannelKind = "private"
	// Direct is a chat between one person and the bot.
	Direct ChannelKind = "direct"
)

// Channel is a place to talk.
type Channel struct {
	ID   string      `json:"id"`
	Kind ChannelKind `json:"kind"`
	// Outsiders says that people who aren't members can read along.
	Outsiders bool `json:"outsiders,omitempty"`
	// Settled says that a private channel is meant to be, so the bot doesn't ask
	// whether it should teach the team.
	Settled bool `json:"settled,omitempty"`
}
