package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

// The ids of the buttons in messages. The feedback buttons share one, and differ in their values.
const (
	yesButton       = "yes"
	noButton        = "no"
	undoButton      = "undo"
	feedbackButtons = "feedback"
	good, bad       = "up", "down"
)

// The ids of the manifest's shortcuts.
const (
	askShortcut  = "ask"
	keepShortcut = "keep"
)

// An interaction is a press on a button, a shortcut, or the end of a form.
type interaction struct {
	Type    slack.InteractionType `json:"type"`
	User    struct{ ID string }   `json:"user"`
	Trigger string                `json:"trigger_id"`

	Container struct {
		Channel string `json:"channel_id"`
		Message string `json:"message_ts"`
	} `json:"container"`
	Actions []action `json:"actions"`

	// These are a shortcut's.
	Callback string              `json:"callback_id"`
	ActionTS string              `json:"action_ts"`
	Channel  struct{ ID string } `json:"channel"`
	Message  message             `json:"message"`

	View view `json:"view"`

	// opened, unless it is nil, waits for the form that the interaction calls for, and reports whether that has opened.
	opened func() bool
}

// target is the bot's message that a press or a form is about, if there is one.
func (i interaction) target() string {
	switch {
	case i.View.Callback == feedbackForm:
		return i.View.Subject
	case i.View.Type == slack.VTHomeTab && !i.pressed().isCommand():
		return i.pressed().Value
	}
	return idOf(i.Container.Channel, i.Container.Message)
}

// channel is the one in which the interaction has its effect. It is empty for the person's direct chat.
func (i interaction) channel() string {
	if i.Callback == keepShortcut {
		return i.Channel.ID
	}
	return channelOf(i.target())
}

func (i interaction) pressed() action {
	if len(i.Actions) == 0 {
		return action{}
	}
	return i.Actions[0]
}

type action struct {
	ID    string `json:"action_id"`
	Value string `json:"value"`
	TS    string `json:"action_ts"`
}

func (pressed action) isCommand() bool { return strings.HasPrefix(pressed.ID, commandButton) }

// interact turns an interaction into the event that words or an emoji would have made.
func (a *Adapter) interact(ctx context.Context, bot adapters.Link, i interaction) error {
	switch pressed := i.pressed(); {
	case pressed.ID != "" && i.View.Type == slack.VTHomeTab:
		return a.pressAtHome(ctx, bot, i)
	case pressed.ID != "":
		return a.press(ctx, bot, i)
	case i.Callback == keepShortcut:
		return a.keep(ctx, bot, i)
	case i.View.Callback == feedbackForm:
		return a.explain(ctx, bot, i)
	case i.View.Callback == askForm:
		return a.ask(ctx, bot, i)
	}
	return nil
}

func (a *Adapter) press(ctx context.Context, bot adapters.Link, i interaction) error {
	channel, user, pressed := i.channel(), i.User.ID, i.pressed()
	event := adapters.Event{ID: idOf(channel, timestampOf(i.target()), user, pressed.TS), Target: i.target()}
	switch pressed.ID {
	case yesButton, noButton:
		event.Type, event.Yes = adapters.Choice, pressed.ID == yesButton
	case undoButton:
		event.Type = adapters.Undo
	case feedbackButtons:
		event.Type, event.Yes, event.Explaining = adapters.Vote, pressed.Value == good, i.opened != nil && i.opened()
	default:
		return nil
	}
	return a.deliver(ctx, bot, channel, user, event)
}

// explain takes the end of the feedback form. Words are a reply to the answer, and without any the vote has its usual effect.
func (a *Adapter) explain(ctx context.Context, bot adapters.Link, i interaction) error {
	answer := i.target()
	event := adapters.Event{Type: adapters.Vote, ID: answer + ":" + i.View.ID, Target: answer}
	if event.Text = i.written(); event.Text != "" {
		event.Type, event.Addressed, event.Unseen = adapters.Message, true, true
	}
	return a.deliver(ctx, bot, channelOf(answer), i.User.ID, event)
}

// keep is `!keep` with the message forwarded: in its thread if the bot is in the channel, and otherwise in the person's direct chat.
func (a *Adapter) keep(ctx context.Context, bot adapters.Link, i interaction) (err error) {
	channel, m := i.Channel.ID, i.Message
	event := adapters.Event{Type: adapters.Message, ID: idOf(channel, m.TS, i.User.ID, i.ActionTS), Text: "!keep", Addressed: true, Unseen: true}
	if event.Files, err = a.forward(ctx, channel, m); err != nil {
		return err
	}
	switch here, err := a.isIn(ctx, channel); {
	case err != nil:
		return err
	case !here:
		return a.deliverDirectly(ctx, bot, i.User.ID, event, i.ActionTS)
	}
	event.Thread = idOf(channel, cmp.Or(m.Thread, m.TS))
	return a.deliver(ctx, bot, channel, i.User.ID, event)
}

// forward returns a message as the files that forwarding it would bring.
func (a *Adapter) forward(ctx context.Context, channel string, m message) ([]adapters.File, error) {
	read, err := a.read(ctx, channel, m)
	files := read.Files
	if read.Text != "" {
		files = slices.Insert(files, 0, quoteOf(a.authorOf(ctx, m).Name, m.TS, read.Text))
	}
	for i := range files {
		files[i].Quoted, files[i].From = true, read.ID
	}
	return files, err
}

// deliverDirectly delivers a message as if it was written in a person's direct chat. The timestamp is that of the press.
func (a *Adapter) deliverDirectly(ctx context.Context, bot adapters.Link, user string, event adapters.Event, timestamp string) error {
	channel, err := a.DirectChannel(ctx, user)
	if err != nil {
		return err
	}
	event.ID = idOf(channel, timestamp, user)
	return a.deliver(ctx, bot, channel, user, event)
}
