package matrix

import (
	"context"
	"errors"
	"fmt"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// DirectChannel implements [adapters.Directory]. It takes the room in which the
// two are alone already, if there is one.
func (a *Adapter) DirectChannel(ctx context.Context, person string) (string, error) {
	s := a.online.Load()
	if s == nil {
		return "", adapters.ErrOffline
	}
	joined, err := s.client.JoinedRooms(ctx)
	if err != nil {
		return "", err
	}
	for _, roomID := range joined.JoinedRooms {
		r, _ := s.glances.get(ctx, roomID) // a room that can't be read costs a second chat at worst
		if r == nil || r.successor != "" {
			continue
		}
		if _, present := r.names[id.UserID(person)]; present && r.kind == adapters.Direct {
			return r.first.String(), nil
		}
	}
	request := &mautrix.ReqCreateRoom{Preset: "trusted_private_chat", IsDirect: true, Invite: []id.UserID{id.UserID(person)}}
	if s.keys != nil {
		request.InitialState = []*event.Event{{
			Type: event.StateEncryption, StateKey: new(""),
			Content: event.Content{Parsed: &event.EncryptionEventContent{Algorithm: id.AlgorithmMegolmV1}},
		}}
	}
	created, err := s.client.CreateRoom(ctx, request)
	if err != nil {
		return "", final(err)
	}
	s.forget(created.RoomID) // sync may have shown it before the invitation, and then the person would get no key
	return created.RoomID.String(), nil
}

// Look implements [adapters.Directory].
func (a *Adapter) Look(ctx context.Context, channel, person string) (adapters.Channel, adapters.Person, error) {
	s := a.online.Load()
	if s == nil {
		return adapters.Channel{}, adapters.Person{}, adapters.ErrOffline
	}
	in, err := s.roomOf(ctx, channel)
	if err != nil {
		return adapters.Channel{}, adapters.Person{}, fmt.Errorf("look into the room %s; is the bot in it? %w", channel, err)
	}
	team := s.staff(ctx)
	if team.unsure && person != "" && !team.has(id.UserID(person)) {
		return adapters.Channel{}, adapters.Person{}, errors.New("matrix.member_room can't be read now")
	}
	who := team.person(in, id.UserID(person))
	who.Zone = s.zoneOf(ctx, id.UserID(person))
	return s.channel(ctx, in, team), who, ctx.Err()
}

// Attends implements [adapters.Roster].
func (a *Adapter) Attends(ctx context.Context, channel, person string) (name string, present bool, _ error) {
	s := a.online.Load()
	if s == nil {
		return "", false, adapters.ErrOffline
	}
	in, err := s.roomOf(ctx, channel)
	if err != nil {
		return "", false, err
	}
	if !in.joined[s.client.UserID] { // the server then shows the room as it was
		return "", false, fmt.Errorf("the bot has left the room %s", channel)
	}
	return in.name, in.joined[id.UserID(person)], nil
}
