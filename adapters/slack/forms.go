package slack

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

// The ids of the forms, and of the one input that each has.
const (
	feedbackForm = "feedback"
	askForm      = "ask"
	input        = "words"
)

const (
	// A message that someone is asking about is stored, since a form can carry only 3,000
	// characters. The key ends in the shortcut's timestamp.
	heldPrefix   = "asking "
	formLifetime = 24 * time.Hour
	// formPatience is how long Slack lets a press open a form.
	formPatience = 3 * time.Second
)

// A view is a form, or the Home tab.
type view struct {
	ID       string         `json:"id"`
	Type     slack.ViewType `json:"type"`
	Callback string         `json:"callback_id"`
	// Subject is what the form is about.
	Subject string `json:"private_metadata"`
	State   struct {
		Values map[string]map[string]struct{ Value string }
	} `json:"state"`
}

// written is what a form was submitted with. It is empty if the form was closed.
func (i interaction) written() string {
	if i.Type != slack.InteractionTypeViewSubmission {
		return ""
	}
	return strings.TrimSpace(i.View.State.Values[input][input].Value)
}

// formFor returns what opens the form that an interaction calls for, or nil. A trigger works
// once and for three seconds, so the form can't wait in a lane.
func (a *Adapter) formFor(ctx context.Context, bot adapters.Link, i interaction) func() bool {
	switch pressed := i.pressed(); {
	case i.Callback == askShortcut:
		return sync.OnceValue(func() bool { return a.askAbout(ctx, bot, i) })
	case pressed.ID == feedbackButtons && pressed.Value == bad:
		return sync.OnceValue(func() bool {
			return a.openForm(ctx, i.Trigger, feedbackForm, bot.Forms(i.User.ID).Feedback, i.target())
		})
	}
	return nil
}

// openForm reports whether the form has opened.
func (a *Adapter) openForm(ctx context.Context, trigger, id string, form adapters.Form, subject string) bool {
	field := slack.NewInputBlock(input, plain(form.Question), plain(form.Hint), slack.NewPlainTextInputBlockElement(nil, input).WithMultiline(true))
	field.Optional = id == feedbackForm
	ctx, cancel := context.WithTimeout(ctx, formPatience)
	defer cancel()
	_, err := a.api.OpenViewContext(ctx, trigger, slack.ModalViewRequest{
		Type: slack.VTModal, CallbackID: id, PrivateMetadata: subject, NotifyOnClose: true,
		Title: plain(form.Title), Submit: plain(form.Submit), Close: plain(form.Cancel),
		Blocks: slack.Blocks{BlockSet: []slack.Block{field}},
	})
	if err != nil {
		a.config.Log.Warn("slack: a form didn't open", "form", id, "error", err)
	}
	return err == nil
}

// A heldMessage waits for the question about it.
type heldMessage struct {
	Channel string  `json:"channel"`
	Message message `json:"message"`
}

// askAbout keeps the message of a shortcut, and opens the form for the question about it.
func (a *Adapter) askAbout(ctx context.Context, bot adapters.Link, i interaction) bool {
	held, _ := json.Marshal(heldMessage{i.Channel.ID, i.Message}) // it was read from JSON
	if err := bot.Hold(heldPrefix+i.User.ID+" "+i.ActionTS, string(held)); err != nil {
		a.config.Log.Warn("slack: a form didn't open", "form", askForm, "error", err)
		return false
	}
	return a.openForm(ctx, i.Trigger, askForm, bot.Forms(i.User.ID).Ask, i.ActionTS)
}

// ask takes the end of that form. The question counts as written in the person's direct chat, with the
// message forwarded. So the answer is theirs alone, and the bot needn't be in the message's channel.
func (a *Adapter) ask(ctx context.Context, bot adapters.Link, i interaction) error {
	key := heldPrefix + i.User.ID + " " + i.View.Subject
	if question := i.written(); question != "" {
		files, err := a.heldFiles(ctx, bot, key)
		if err != nil {
			return err
		}
		event := adapters.Event{Type: adapters.Message, Text: question, Files: files, Addressed: true, Unseen: true}
		if err := a.deliverDirectly(ctx, bot, i.User.ID, event, i.View.Subject); err != nil {
			return err
		}
	}
	return bot.Hold(key, "")
}

func (a *Adapter) heldFiles(ctx context.Context, bot adapters.Link, key string) ([]adapters.File, error) {
	stored, err := bot.Held(key)
	var held heldMessage
	if err != nil || decode([]byte(stored[key]), &held) != nil {
		return []adapters.File{{Name: "message.txt", Quoted: true}}, err // it was deleted, or the form was open for too long
	}
	return a.forward(ctx, held.Channel, held.Message)
}

// dropHeld removes the held messages that match. What fails goes with the stale ones.
func dropHeld(bot adapters.Link, match func(opened, message string) bool) {
	all, _ := bot.Held(heldPrefix)
	for key, stored := range all {
		var held heldMessage
		_ = decode([]byte(stored), &held) // it was written from one
		if opened := key[strings.LastIndexByte(key, ' ')+1:]; match(opened, idOf(held.Channel, held.Message.TS)) {
			_ = bot.Hold(key, "")
		}
	}
}
