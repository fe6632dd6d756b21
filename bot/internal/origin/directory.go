package origin

import (
	"context"
	"slices"
	"sync"

	"azubi/adapters"
	"azubi/skills/access"
	"azubi/storage"
)

// Platform is what the config and the adapter know of a platform's people and channels.
type Platform struct {
	// Lookup is nil for an adapter that can tell only through its events.
	Lookup            adapters.Directory
	Admins, Reviewers []string
}

// Directory gives people their roles and places their settings.
type Directory struct {
	DB         *storage.DB
	Platforms  map[string]Platform // by name
	SettingsOf func(Place) Settings

	// unreadable has when each channel's roster last failed.
	unreadable sync.Map
}

// Of is the origin of an event that someone has sent in a place.
func (d *Directory) Of(place Place, event string, sender adapters.Person) Origin {
	platform, role := d.Platforms[place.Platform], access.Guest
	switch {
	case slices.Contains(platform.Admins, sender.ID):
		role = access.Admin
	case slices.Contains(platform.Reviewers, sender.ID):
		role = access.Reviewer
	case sender.Member:
		role = access.Member
	}
	from := Of(place, event, access.User(place.Platform, sender.ID), role, d.SettingsOf(place))
	from.Zone = sender.Zone
	return from
}

// Look asks the platform how a stored place and a user stand now. The user may be
// empty. What a platform can't tell counts as it was last seen.
func (d *Directory) Look(ctx context.Context, place Place, user access.UserID) (_ Place, person adapters.Person, err error) {
	_, id := user.Split()
	var channel adapters.Channel
	person = adapters.Person{ID: id, Member: true}
	if lookup := d.Platforms[place.Platform].Lookup; lookup != nil {
		if channel, person, err = lookup.Look(ctx, place.Channel.ID, id); err != nil {
			return place, person, err
		}
	}
	if err := d.remember(place, channel); err != nil {
		return place, person, err
	}
	if isShared := channel.ID != "" && channel.Kind != adapters.Direct; isShared {
		place.Channel = channel // someone may have been invited into a direct chat
	}
	place, err = storage.Read(d.DB, func(tx *storage.Tx) Place { return Refresh(tx, place) })
	return place, person, err
}

// remember is [See], and takes the write lock only if the channel has changed.
func (d *Directory) remember(place Place, channel adapters.Channel) error {
	if channel.ID == "" {
		return nil
	}
	changed, err := storage.Read(d.DB, func(tx *storage.Tx) bool {
		last, _ := seen.Get(tx, channelKey(place))
		return last != channel
	})
	if !changed {
		return err
	}
	return d.DB.Update(func(tx *storage.Tx) error {
		See(tx, place.Platform, channel)
		return nil
	})
}
