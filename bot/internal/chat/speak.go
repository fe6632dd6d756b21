package chat

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"azubi/adapters"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// errUnfit means that someone would hear a reply who may not.
var errUnfit = errors.New("the reply no longer fits its audience")

// speak is the only way to a platform. It asks who can hear the post's place at
// this moment, and sends the reply only if its basis fits them all.
func (o *Outbox) speak(ctx context.Context, e *outgoing) (message string, err error) {
	adapter := o.adapters[e.Post.Place.Platform]
	if err := e.address(ctx, adapter); err != nil {
		return "", err
	}
	if !e.Excuse {
		place, person, err := o.directory.Look(ctx, e.Post.Place, e.Post.Place.Person)
		if err != nil {
			return "", err
		}
		if !e.Post.Fits(o.directory.Of(place, "", person)) {
			return "", errUnfit
		}
	}
	if reactor, ok := adapter.(adapters.Reactor); ok && e.Reaction {
		return "", reactor.React(ctx, e.Reply) //nolint:forbidigo // This is the one place.
	}
	if o.isUpload(*e) {
		return adapter.(adapters.Uploader).Upload(ctx, e.Reply) //nolint:forbidigo // This is the one place.
	}
	return adapter.Send(ctx, e.Reply) //nolint:forbidigo // This is the one place.
}

// Fits reports whether those who read in a place now may hear the post.
func (p Post) Fits(now origin.Origin) bool { return p.Basis.OrAssumed(p.Place).Fits(now) }

// address fills in the channel of a reply that goes to a person directly.
func (e *outgoing) address(ctx context.Context, adapter adapters.Adapter) (err error) {
	if e.Reply.Channel != "" {
		return nil
	}
	directory, ok := adapter.(adapters.Directory)
	if !ok {
		return adapters.ErrUndeliverable
	}
	_, person := e.Post.Place.Person.Split()
	e.Reply.Channel, err = directory.DirectChannel(ctx, person)
	e.Post.Place.Channel.ID = e.Reply.Channel
	return err
}

// divert takes a reply that no longer fits out of its lane. It goes to the
// requester alone if there is one, and whoever waits in its place hears why.
func (o *Outbox) divert(tx *storage.Tx, key string) {
	e, ok := queued.Get(tx, key)
	queued.Delete(tx, key)
	if !ok || e.Obsolete || e.Reaction || e.Reply.Partial { // the whole answer follows a partial one
		return
	}
	basis := e.Post.Basis.OrAssumed(e.Post.Place)
	if run, ok := runs.Get(tx, access.Audience{Operator: true}, e.Post.Run); ok {
		basis.Requester = cmp.Or(basis.Requester, run.Author)
	}
	direct, reachable := origin.Direct(basis.Requester)
	if !reachable || e.Diverted {
		o.excuse(tx, e, basis.Language.Say(wording.Withheld))
		return
	}
	if awaited := e.Reply.Event != "" || e.Edits != ""; awaited {
		o.excuse(tx, e, basis.Language.Say(wording.SentToRequester))
	}
	// Without its conversation, a 👎 in the direct chat can't start a turn in the channel's.
	e.Post.Place, e.Post.Basis, e.Post.Conversation = direct, basis, 0
	e.Post.Changes, e.Reply.Undo = nil, ""
	e.Reply.Notify = Notifying(direct, basis.Requester)
	e.Reply.Remark = strings.TrimSuffix(basis.Language.Say(wording.Diverted)+" · "+e.Reply.Remark, " · ")
	o.queue(tx, outgoing{Post: e.Post, Reply: e.Reply, Diverted: true})
	moveQuestion(tx, e.Post.Question, e.Reply.ID, direct)
}

// excuse stores fixed words in the place of a reply. Several replies in a row get them once.
func (o *Outbox) excuse(tx *storage.Tx, of outgoing, text string) {
	place := of.Post.Place
	for _, waiting := range queued.Readable(tx, laneOf(place)) {
		if said := waiting.Excuse && waiting.Post.Place == place && waiting.Reply.Text == text; said && of.Edits == "" {
			return
		}
	}
	o.add(tx, outgoing{Post: Post{Place: place}, Reply: adapters.Reply{Kind: adapters.Notice, Event: of.Reply.Event, Text: text}, Edits: of.Edits, Excuse: true})
}
