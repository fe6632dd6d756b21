package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

// systemUsers speak for Slack itself, and aren't marked as bots.
var systemUsers = []string{"USLACKBOT", "USLACK"}

type person struct {
	adapters.Person
	// realName and handle tell people of one name apart. The handle is unique.
	realName, handle string
	bot, deactivated bool
	// harmless people aren't outsiders, though they are no members: the workspace's bots, and who has left.
	harmless bool
}

// loadPeople lists the workspace. Asking for each member of a large channel would take minutes.
func (a *Adapter) loadPeople(ctx context.Context) error {
	a.mu.Lock()
	fresh := time.Since(a.loaded) < peopleLifetime
	a.mu.Unlock()
	if fresh {
		return nil
	}
	users, err := call(ctx, a, func() ([]slack.User, error) { return a.api.GetUsersContext(ctx) })
	if err != nil {
		return err
	}
	for _, user := range users {
		a.remember(user)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.loaded = time.Now()
	return nil
}

func (a *Adapter) remember(user slack.User) {
	system := slices.Contains(systemUsers, user.ID)
	sameEnterprise := a.self.EnterpriseID != "" && user.Enterprise.EnterpriseID == a.self.EnterpriseID
	ours := user.TeamID == a.self.TeamID || sameEnterprise || system
	guest := user.IsRestricted || user.IsUltraRestricted || user.IsStranger || !ours
	p := person{realName: cmp.Or(user.RealName, user.Profile.RealName), handle: user.ID, bot: user.IsBot || system || user.ID == a.self.UserID}
	if user.TeamID == a.self.TeamID {
		p.handle = cmp.Or(user.Name, user.ID)
	}
	ourBot := p.bot && ours
	p.deactivated, p.harmless = user.Deleted, user.Deleted || ourBot
	p.Person = adapters.Person{ID: user.ID, Name: cmp.Or(user.Profile.DisplayName, p.realName, user.Name), Member: !guest && !p.bot && !user.Deleted, Zone: user.TZ}

	a.mu.Lock()
	defer a.mu.Unlock()
	before, now := strings.ToLower(a.people[user.ID].Name), strings.ToLower(p.Name)
	a.named[before] = slices.DeleteFunc(a.named[before], func(id string) bool { return id == user.ID })
	if a.people[user.ID] = p; !user.Deleted && now != "" {
		a.named[now] = append(a.named[now], user.ID)
	}
}

// known returns a person under a name that nobody else has.
func (d *directory) known(id string) (p person, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	p, ok = d.people[id]
	var addition string
	for _, other := range d.named[strings.ToLower(p.Name)] {
		switch {
		case other == id:
		case p.realName == "" || strings.EqualFold(p.realName, p.Name) || strings.EqualFold(p.realName, d.people[other].realName):
			addition = p.handle
		default:
			addition = cmp.Or(addition, p.realName)
		}
	}
	if addition != "" {
		p.Name += " (" + addition + ")"
	}
	return p, ok
}

func (d *directory) nameOf(id string) string {
	p, _ := d.known(id)
	return p.Name
}

func (a *Adapter) person(ctx context.Context, id string) (person, error) {
	if p, ok := a.known(id); ok {
		return p, nil
	}
	user, err := call(ctx, a, func() (*slack.User, error) { return a.api.GetUserInfoContext(ctx, id) })
	if refusedAs(err, "user_not_found", "user_not_visible") {
		user, err = &slack.User{ID: id, IsStranger: true}, nil
	}
	if err != nil {
		return person{}, err
	}
	a.remember(*user)
	p, _ := a.known(user.ID)
	return p, nil
}
