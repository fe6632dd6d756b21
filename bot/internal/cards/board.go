// Package cards puts proposals and tickets before the people who can decide
// them: few at a time, and the best first. A card is a question with the id of
// its proposal or ticket.
package cards

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/channels"
	"azubi/bot/internal/drafts"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/outbox"
	"azubi/bot/internal/questions"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

const (
	questionKind = "card"
	lifetime     = 14 * 24 * time.Hour
)

// Board posts cards and takes decisions.
type Board struct {
	DB        *storage.DB
	Library   *skills.Library
	Questions *questions.Desk
	Outbox    *outbox.Outbox
	Writer    *drafts.Writer
	// Review has each platform's review channel.
	Review []origin.Place
	// Language is the team's, since a card is for whoever comes by.
	Language wording.Language
	// PerDay and MostOpen cap the cards of each scope.
	PerDay, MostOpen int
	// AutoApply has the kinds of the dream's proposals that need no card.
	AutoApply []review.Kind
	// Hasten passes the trials that take no time.
	Hasten func() error
	// Applied hears of each step of a proposal that a person has approved.
	Applied func(tx *storage.Tx, from origin.Origin, proposal review.Proposal, step skills.Step)

	posting sync.Mutex
	// started is false until the first Post. The channels tell of news since the last.
	started                     bool
	proposals, tickets, changes <-chan struct{}
}

// Register hands the board's questions to the desk.
func (b *Board) Register() {
	b.proposals, b.tickets, b.changes = review.Watch(b.DB), review.WatchTickets(b.DB), skills.Watch(b.DB)
	b.Questions.Handle(questionKind, questions.Handler{Answered: b.decided, Expired: b.expired, Remarked: b.remarked})
}

// An item is a proposal or a ticket that is ready for a card.
type item struct {
	id      string
	scope   access.Scope
	benefit float64
	created time.Time
	// waits says that it comes at the review hour, and urgent that it counts against no cap.
	waits, urgent bool
}

// An admission is an item's place under the caps.
type admission struct {
	At       time.Time `json:"at"`
	Reminded bool      `json:"reminded,omitempty"`
	// Channels are those that the card was posted in, so that a new one gets it too.
	Channels string `json:"channels"`
}

const (
	admissions storage.Table[admission] = "cards"
	dailyCards storage.Table[int]       = "cards.daily" // by date and scope
)

var everything = access.Audience{Operator: true}

func signalled(news <-chan struct{}) bool {
	select {
	case <-news:
		return true
	default:
		return false
	}
}

// Post withdraws what is stale, applies what may apply by itself, and stores the
// cards that needn't wait. It costs nothing unless there is news.
func (b *Board) Post() error {
	b.posting.Lock()
	defer b.posting.Unlock()
	if news := slices.Contains([]bool{signalled(b.proposals), signalled(b.tickets), signalled(b.changes)}, true); !news && b.started {
		return nil
	}
	err := cmp.Or(b.Hasten(), b.DB.Update(func(tx *storage.Tx) error {
		b.post(tx, false)
		return nil
	}))
	b.started = err == nil
	return err
}

// Release is Post for the cards that wait, too.
func (b *Board) Release() error {
	return b.DB.Update(func(tx *storage.Tx) error {
		b.post(tx, true)
		return nil
	})
}

// post returns how many new cards the team has got.
func (b *Board) post(tx *storage.Tx, all bool) (posted int) {
	today := b.Library.Local(tx.Now()).Format(time.DateOnly)
	open := map[access.Scope]int{}
	waiting := slices.DeleteFunc(b.items(tx), func(it item) bool {
		admitted, ok := admissions.Get(tx, it.id)
		if card, _ := questions.Get(tx, it.id); ok && card.ID != "" && !card.Closed {
			if open[it.scope]++; admitted.Channels != b.channels() {
				b.show(tx, it, admitted)
			}
		}
		return ok
	})
	slices.SortStableFunc(waiting, func(x, y item) int { return cmp.Compare(y.benefit, x.benefit) })
	for _, it := range waiting {
		key := storage.Key(today, string(it.scope))
		count, _ := dailyCards.Get(tx, key)
		due := all || !it.waits && b.Library.Local(it.created).Format(time.DateOnly) == today
		if !it.urgent && (!due || count >= b.PerDay || open[it.scope] >= b.MostOpen) {
			continue
		}
		if !it.urgent {
			dailyCards.Put(tx, key, count+1)
		}
		b.show(tx, it, admission{At: tx.Now()})
		if open[it.scope]++; it.scope == access.Team {
			posted++
		}
	}
	return posted
}

func (b *Board) items(tx *storage.Tx) (items []item) {
	for _, proposal := range review.Pending(tx, everything) {
		if stale := proposal.Stale(tx, b.Library); stale != nil {
			b.Withdraw(tx, proposal.ID, review.Withdrawn, stale.Error())
		} else if !proposal.Trial.Pending && !b.applyByItself(tx, proposal) {
			items = append(items, item{proposal.ID, proposal.Change.Scope, proposal.Benefit, proposal.Created, proposal.Waits, proposal.Revises != ""})
		}
	}
	// A private ticket has no card: its reporter is asked whether the team may have it.
	for _, ticket := range review.OpenTickets(tx, access.Within(access.Team)) {
		if ticket.Planned && ticket.Proposal == "" && (ticket.Type != review.Idea || ticket.FromPerson() || ticket.Reports > 1) {
			items = append(items, item{ticket.ID, ticket.Scope, ticket.Benefit(), ticket.Evidence[len(ticket.Evidence)-1].At, !ticket.FromPerson(), false})
		}
	}
	return items
}

func (b *Board) applyByItself(tx *storage.Tx, proposal review.Proposal) bool {
	if proposal.Change.Author != access.Dream || proposal.Change.Scope != access.Team || proposal.Trial.Failure != "" ||
		proposal.Revises != "" || !slices.Contains(b.AutoApply, proposal.Kind) || admissions.Has(tx, proposal.ID) {
		return false
	}
	actor := access.Actor{ID: access.Auto, Role: access.Reviewer, Audience: access.Within(access.Team)}
	steps, _, _ := b.Library.Preview(tx, actor, proposal.Change)
	if slices.ContainsFunc(steps, func(step skills.Step) bool { return step.Before.Guarded() || step.After.Kind == skills.Policy }) {
		return false
	}
	_, err := review.Decide(tx, b.Library, actor, proposal.ID, true, "")
	return err == nil
}

func (b *Board) channels() string {
	var all []string
	for _, place := range b.Review {
		all = append(all, string(place.ChannelScope()))
	}
	return strings.Join(all, " ")
}

func (b *Board) show(tx *storage.Tx, it item, admitted admission) {
	admitted.Channels = b.channels()
	admissions.Put(tx, it.id, admitted)
	card, rest, places := b.card(tx, it.id)
	for _, place := range places {
		if !card.ShownIn(place) {
			b.Questions.Show(tx, card.ID, place, adapters.Reply{Kind: adapters.Card, Proposal: card.ID})
			if rest != "" {
				b.Outbox.Tell(tx, place, rest)
			}
		}
	}
}

// card returns the question of a proposal or ticket, which it opens if need be,
// with what doesn't fit onto it and the places where it belongs.
func (b *Board) card(tx *storage.Tx, id string) (card questions.Question, rest string, places []origin.Place) {
	fresh := questions.Question{
		ID: id, Kind: questionKind, Needs: access.Restructure, Language: b.Language,
		HowTo: b.Language.Say(wording.CardHowTo, id), Expires: tx.Now().Add(lifetime),
	}
	places = b.Review
	if ticket, err := review.GetTicket(tx, everything, id); err == nil {
		fresh.Target.Scope, fresh.Text = ticket.Scope, b.TicketText(tx, b.Language, ticket)
	} else {
		proposal, _ := review.Get(tx, everything, id)
		fresh.Needs, fresh.Target.Scope = proposal.Needs(), proposal.Change.Scope
		if fresh.Text, rest = b.Text(tx, b.Language, proposal); revisable(proposal) {
			fresh.HowTo += " " + b.Language.Say(wording.CardRevisable)
		}
		if proposal.Change.Scope != access.Team {
			places = nil
			if place, ok := reach(tx, proposal); ok {
				places, fresh.For = []origin.Place{place}, place.Person
			}
		}
	}
	if card, ok := questions.Get(tx, id); ok {
		return card, rest, places
	}
	b.Questions.Open(tx, fresh)
	return fresh, rest, places
}

// reach is where a proposal came from, and where a private one has to stay.
func reach(tx *storage.Tx, proposal review.Proposal) (origin.Place, bool) {
	return channels.Reach(tx, proposal.Change.Scope, proposal.Change.Source, proposal.Change.Author)
}

// Announce tells the review channels.
func (b *Board) Announce(tx *storage.Tx, text func(wording.Language) string) {
	for _, place := range b.Review {
		b.Outbox.Tell(tx, place, text(b.Language))
	}
}

// Renew makes a ticket's card come again.
func Renew(tx *storage.Tx, id string) { admissions.Delete(tx, id) }
