package origin

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"azubi/adapters"
	"azubi/skills/access"
	"azubi/storage"
)

const (
	// rosterPatience is how long a reader waits to hear which channels they are in.
	rosterPatience = 2 * time.Second
	// rosterPause is how long a channel that couldn't be looked into is left alone. Mostly the bot has left it.
	rosterPause = time.Minute
)

// ErrLeft means that a person is no member of the team, or not any more.
var ErrLeft = errors.New("no member of the team")

// Reader is a member outside any one chat. Their audience is all that the bot
// would tell them in their direct chat, and in the channels that they are in.
type Reader struct {
	// Origin has no platform, as one from the command line.
	Origin
	// Channels has the name of each channel whose own scope they see.
	Channels map[access.Scope]string
	// Incomplete says that the platform was too slow to tell of some channels. Those are left out.
	Incomplete bool
}

// In returns the reader as one who writes into a scope.
func (r Reader) In(scope access.Scope) Origin {
	r.Actor.Scope = scope
	return r.Origin
}

// Open fills in the channel of a direct chat.
func (d *Directory) Open(ctx context.Context, direct Place) (_ Place, err error) {
	if lookup := d.Platforms[direct.Platform].Lookup; lookup != nil && direct.Channel.ID == "" {
		_, person := direct.Person.Split()
		direct.Channel.ID, err = lookup.DirectChannel(ctx, person)
	}
	return direct, err
}

// Reader asks the platform how the person in a direct chat stands now. Whoever has gone from that chat has left.
func (d *Directory) Reader(ctx context.Context, direct Place) (Reader, error) {
	platform, configured := d.Platforms[direct.Platform]
	if !configured {
		return Reader{}, ErrLeft
	}
	_, person, err := d.Look(ctx, direct, direct.Person)
	if err != nil {
		return Reader{}, err
	}
	reader := Reader{Origin: d.Of(direct, "", person), Channels: map[access.Scope]string{}}
	reader.Place = Place{Channel: adapters.Channel{Kind: adapters.Direct}, Person: direct.Person}
	if reader.Actor.Role < access.Member {
		return Reader{}, ErrLeft
	}
	roster, ok := platform.Lookup.(adapters.Roster)
	if !ok {
		return reader, nil
	}
	if _, present, err := roster.Attends(ctx, direct.Channel.ID, person.ID); err != nil {
		return Reader{}, err
	} else if !present {
		return Reader{}, ErrLeft
	}
	return reader, d.addChannels(ctx, &reader, direct.Platform, roster, person)
}

func (d *Directory) addChannels(ctx context.Context, reader *Reader, platform string, roster adapters.Roster, person adapters.Person) error {
	places, err := storage.Read(d.DB, func(tx *storage.Tx) []Place { return withOwnScope(tx, platform) })
	ctx, cancel := context.WithTimeout(ctx, rosterPatience)
	defer cancel()
	var adding sync.Mutex
	var group errgroup.Group
	group.SetLimit(4)
	for _, place := range places {
		group.Go(func() error {
			if now, name, present := d.attended(ctx, roster, place, person.ID); present {
				adding.Lock()
				defer adding.Unlock()
				reader.add(d.Of(now, "", person).Actor.Scope, name)
			}
			return nil
		})
	}
	_ = group.Wait()
	reader.Incomplete = ctx.Err() != nil
	return err
}

func (r *Reader) add(scope access.Scope, channel string) {
	if !slices.Contains(r.Actor.Audience.Scopes, scope) {
		r.Actor, r.Channels[scope] = r.Actor.Seeing(scope), channel
	}
}

// attended returns a channel as it is now, if the person is in it.
func (d *Directory) attended(ctx context.Context, roster adapters.Roster, place Place, person string) (_ Place, name string, present bool) {
	if failed, ok := d.unreadable.Load(channelKey(place)); ok && d.DB.Now().Sub(failed.(time.Time)).Abs() < rosterPause {
		return place, "", false
	}
	name, present, err := roster.Attends(ctx, place.Channel.ID, person)
	if err == nil && present { // it may have been opened to all since it was last seen
		place, _, err = d.Look(ctx, place, "")
	}
	if err != nil && ctx.Err() == nil {
		d.unreadable.Store(channelKey(place), d.DB.Now())
	}
	return place, name, present && err == nil
}

// withOwnScope returns the channels that, as they were last seen, keep what is said there to themselves.
func withOwnScope(tx *storage.Tx, platform string) (places []Place) {
	for _, channel := range seen.Scan(tx, storage.Key(platform)) {
		if channel.Kind == adapters.Direct {
			continue
		}
		if place := Resolve(tx, Place{Platform: platform, Channel: channel}); place.Channel.Kind != adapters.Public || channel.Outsiders {
			places = append(places, place)
		}
	}
	return places
}
