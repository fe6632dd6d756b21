//go:build goolm

package e2e

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/stretchr/testify/require"
	mx "maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
	"azubi/adapters/matrix"
)

// notifications returns the bot's events of which the server's push rules tell a user, once a certain one is among them.
func (r *rooms) notifications(user, including string) []string {
	r.t.Helper()
	client := r.people[user]
	told, err := backoff.Retry(r.t.Context(), func() (told []string, _ error) {
		var response struct{ Notifications []struct{ Event mx.Event } }
		_, err := client.MakeRequest(r.t.Context(), http.MethodGet, client.BuildClientURL("v3", "notifications"), nil, &response)
		require.NoError(r.t, err)
		for _, notification := range response.Notifications {
			if evt := notification.Event; evt.Sender == r.user(theBot) && evt.Type.Type == mx.EventMessage.Type {
				told = append(told, evt.ID.String())
			}
		}
		if !slices.Contains(told, including) {
			return nil, errors.New("the message has notified nobody")
		}
		return told, nil
	}, backoff.WithMaxElapsedTime(patience/2))
	require.NoError(r.t, err)
	return told
}

func whatWaitsNotifies(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inPlaintext)
	o.model.on(turn, says("asker, "+r.user(asker).String()+"\n\n"+richAnswer))
	require.Equal(t, mx.MsgNotice, r.message(o.general, o.ask("Hello").id).MsgType)

	project := o.join("project", member)
	question := o.await(project, func(s shown) bool { return s.choices })
	require.Equal(t, []string{question.id}, r.notifications(asker, question.id))
	require.Equal(t, []id.UserID{r.user(asker)}, r.message(project, question.id).Mentions.UserIDs)
	o.react(project, member, question.id, "✅")
	o.changed(project, question, "member has decided")
	if r.nio != nil {
		require.Equal(t, 1, r.nio.highlights(project))
		require.Zero(t, r.nio.highlights(o.general))
	}

	review := o.join("review", reviewer)
	o.addDuplicate()
	o.run("dream")
	card := o.await(review, func(s shown) bool { return s.choices })
	require.Equal(t, []id.UserID{r.user(reviewer)}, r.message(review, card.id).Mentions.UserIDs)
	require.Equal(t, []string{card.id}, r.notifications(reviewer, card.id))
	require.ElementsMatch(t, []string{question.id, card.id}, r.notifications(asker, card.id), "and no answer or edit")

	// Another Azubi's question is no request.
	o.next(o.general, r.send(o.general, member, mx.EventMessage, fields{"msgtype": "m.text", "body": "azubi: !help"}))
	r.send(o.general, member, mx.EventMessage, fields{"msgtype": "m.text", "body": "azubi: Shall I?", automated: true})
	o.requireQuiet(1)
}

// A bareAdapter runs in this process in the bot's place, with its account and keys.
type bareAdapter struct {
	*matrix.Adapter
	events chan adapters.Event
}

// runAdapter stops the bot, and starts an adapter with some stored state.
func (o *office) runAdapter(r *rooms, stored map[string]string) bareAdapter {
	o.stop()
	a := bareAdapter{events: make(chan adapters.Event, 100), Adapter: matrix.New(matrix.Config{
		Homeserver: r.relay.URL, Token: r.people[theBot].AccessToken, Folder: filepath.Join(o.data, "matrix"), Log: slog.New(slog.DiscardHandler),
	})}
	var mu sync.Mutex
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	online, ended := make(chan struct{}), make(chan error, 1)
	link := adapters.Link{
		Receive: func(event adapters.Event) (<-chan struct{}, error) { a.events <- event; return nil, nil },
		Online:  func() <-chan struct{} { close(online); return nil },
		Load:    func(key string) (string, error) { mu.Lock(); defer mu.Unlock(); return stored[key], nil },
		Save:    func(key, value string) error { mu.Lock(); defer mu.Unlock(); stored[key] = value; return nil },
	}
	go func() {
		ended <- a.Run(ctx, link)
		close(a.events)
	}()
	o.t.Cleanup(func() {
		cancel()
		require.NoError(o.t, <-ended)
	})
	select {
	case <-online:
	case <-time.After(patience):
		o.t.Fatal("the adapter didn't connect")
	}
	return a
}

func remindersAndReactions(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inSecret)
	thanks := o.say(o.general, post{user: asker, text: "Thanks"})
	adapter := o.runAdapter(r, map[string]string{})

	reaction := adapters.Reply{ID: "r1", Channel: o.general, Event: thanks, Text: "👍"}
	require.NoError(t, adapter.React(t.Context(), reaction))
	require.NoError(t, adapter.React(t.Context(), reaction))
	if server == synapse { // Dendrite takes duplicates
		reaction.ID = "r2"
		require.NoError(t, adapter.React(t.Context(), reaction))
	}

	_, err := adapter.Send(t.Context(), adapters.Reply{
		ID: "r3", Kind: adapters.Notice, Channel: o.general, Text: "Call @room and " + r.user(member).String(),
		Notify: []string{r.user(asker).String(), r.user(guest).String()},
	})
	require.NoError(t, err)
	reminder := r.message(o.general, o.next(o.general, "").id)
	require.Equal(t, mx.MsgText, reminder.MsgType)
	require.Equal(t, &mx.Mentions{UserIDs: []id.UserID{r.user(asker)}}, reminder.Mentions, "the guest isn't in the room")
	require.Equal(t, []string{"👍"}, r.reactions(o.general, thanks))
}
