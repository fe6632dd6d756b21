package reviewing

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

const (
	cardQuestion = "card"
	cardLifetime = 14 * 24 * time.Hour
)

// Cards puts proposals and tickets before the people who can decide them: few at
// a time, and the best first. A card is a question with the id of its proposal or ticket.
type Cards struct {
	DB        *storage.DB
	Library   *skills.Library
	Questions *chat.Questions
	Outbox    *chat.Outbox
	Writer    *Writer
	// Review has each platform's review channel.
	Review []origin.Place
	// Language is the team's, since a card is for whoever comes by.
	Language wording.Language
	// PerDay and MostOpen cap the cards of each scope.
	PerDay, MostOpen int
	// AutoApply has the kinds of the dream's proposals that need no card.
	AutoApply []review.Kind
	// PassQuickTrials passes the trials that take no time.
	PassQuickTrials func() error
	// Applied hears of each step of a proposal that a person has approved.
	Applied func(tx *storage.Tx, from origin.Origin, proposal review.Proposal, step skills.Step)

	posting sync.Mutex
	// started is false until the first Post. The channels tell of news since the last.
	started                     bool
	proposals, tickets, changes <-chan struct{}
}

// Register sets the handler for the cards' questions.
func (c *Cards) Register() {
	c.proposals, c.tickets, c.changes = review.Watch(c.DB), review.WatchTickets(c.DB), skills.Watch(c.DB)
	c.Questions.Handle(cardQuestion, chat.QuestionHandler{Answered: c.decided, Expired: c.expired, Remarked: c.remarked})
}

// An cardItem is a proposal or a ticket that is ready for a card.
type cardItem struct {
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
func (c *Cards) Post() error {
	c.posting.Lock()
	defer c.posting.Unlock()
	if news := slices.Contains([]bool{signalled(c.proposals), signalled(c.tickets), signalled(c.changes)}, true); !news && c.started {
		return nil
	}
	err := cmp.Or(c.PassQuickTrials(), c.DB.Update(func(tx *storage.Tx) error {
		c.post(tx, false)
		return nil
	}))
	c.started = err == nil
	return err
}

// Release is Post for the cards that wait, too.
func (c *Cards) Release() error {
	return c.DB.Update(func(tx *storage.Tx) error {
		c.post(tx, true)
		return nil
	})
}

// post returns how many new cards the team has got.
func (c *Cards) post(tx *storage.Tx, all bool) (posted int) {
	today := c.Library.Local(tx.Now()).Format(time.DateOnly)
	open := map[access.Scope]int{}
	waiting := slices.DeleteFunc(c.items(tx), func(it cardItem) bool {
		admitted, ok := admissions.Get(tx, it.id)
		if card, _ := chat.GetQuestion(tx, it.id); ok && card.ID != "" && !card.Closed {
			if open[it.scope]++; admitted.Channels != c.channels() {
				c.show(tx, it, admitted)
			}
		}
		return ok
	})
	slices.SortStableFunc(waiting, func(x, y cardItem) int { return cmp.Compare(y.benefit, x.benefit) })
	for _, it := range waiting {
		key := storage.Key(today, string(it.scope))
		count, _ := dailyCards.Get(tx, key)
		askedForToday := !it.waits && c.Library.Local(it.created).Format(time.DateOnly) == today
		due := all || askedForToday
		hasRoom := count < c.PerDay && open[it.scope] < c.MostOpen
		if admitted := due && hasRoom; !admitted && !it.urgent {
			continue
		}
		if !it.urgent {
			dailyCards.Put(tx, key, count+1)
		}
		c.show(tx, it, admission{At: tx.Now()})
		if open[it.scope]++; it.scope == access.Team {
			posted++
		}
	}
	return posted
}

func (c *Cards) items(tx *storage.Tx) (items []cardItem) {
	for _, proposal := range review.Pending(tx, everything) {
		if stale := proposal.Stale(tx, c.Library); stale != nil {
			c.Withdraw(tx, proposal.ID, review.Withdrawn, stale.Error())
		} else if !proposal.Trial.Pending && !c.applyByItself(tx, proposal) {
			items = append(items, cardItem{proposal.ID, proposal.Change.Scope, proposal.Benefit, proposal.Created, proposal.Waits, proposal.Revises != ""})
		}
	}
	for _, id := range review.WithdrawUncorrected(tx, c.Library) {
		c.Questions.Close(tx, id, c.Language.Say(wording.CardWithdrawn, id, c.Language.Say(wording.CorrectionGone)))
	}
	// A private ticket has no card: its reporter is asked whether the team may have it.
	for _, ticket := range review.OpenTickets(tx, access.Within(access.Team)) {
		ownLoneIdea := ticket.Type == review.Idea && !ticket.FromPerson() && ticket.Reports <= 1
		if ticket.Planned && ticket.Proposal == "" && !ownLoneIdea {
			items = append(items, cardItem{ticket.ID, ticket.Scope, ticket.Benefit(), ticket.Evidence[len(ticket.Evidence)-1].At, !ticket.FromPerson(), false})
		}
	}
	return items
}

func (c *Cards) applyByItself(tx *storage.Tx, proposal review.Proposal) bool {
	dreamtForTeam := proposal.Change.Author == access.Dream && proposal.Change.Scope == access.Team
	allowed := dreamtForTeam && slices.Contains(c.AutoApply, proposal.Kind)
	withPeople := proposal.Revises != "" || admissions.Has(tx, proposal.ID)
	if !allowed || withPeople || proposal.Trial.Failure != "" {
		return false
	}
	actor := access.Actor{ID: access.Auto, Role: access.Reviewer, Audience: access.Within(access.Team)}
	steps, _, _ := c.Library.Preview(tx, actor, proposal.Change)
	if slices.ContainsFunc(steps, func(step skills.Step) bool { return step.Before.Guarded() || step.After.Kind == skills.Policy }) {
		return false
	}
	_, err := review.Decide(tx, c.Library, actor, proposal.ID, true, "")
	return err == nil
}

func (c *Cards) channels() string {
	var all []string
	for _, place := range c.Review {
		all = append(all, string(place.ChannelScope()))
	}
	return strings.Join(all, " ")
}

func (c *Cards) show(tx *storage.Tx, it cardItem, admitted admission) {
	admitted.Channels = c.channels()
	admissions.Put(tx, it.id, admitted)
	card, rest, places := c.card(tx, it.id)
	for _, place := range places {
		if !card.ShownIn(place) {
			basis := origin.About(it.scope, place.Person, c.Language)
			c.Questions.Show(tx, card.ID, place, basis, adapters.Reply{Kind: adapters.Card, Proposal: card.ID})
			if rest != "" {
				c.Outbox.Tell(tx, place, basis, rest)
			}
		}
	}
}

// card returns the question of a proposal or ticket, which it opens if need be,
// with what doesn't fit onto it and the places where it belongs.
func (c *Cards) card(tx *storage.Tx, id string) (card chat.Question, rest string, places []origin.Place) {
	fresh := chat.Question{
		ID: id, Kind: cardQuestion, Needs: access.Restructure, Language: c.Language,
		HowTo: c.Language.Say(wording.CardHowTo, id), Expires: tx.Now().Add(cardLifetime),
	}
	places = c.Review
	if ticket, err := review.GetTicket(tx, everything, id); err == nil {
		fresh.Target.Scope, fresh.Text = ticket.Scope, c.TicketText(tx, c.Language, ticket)
	} else {
		proposal, _ := review.Get(tx, everything, id)
		fresh.Needs, fresh.Target.Scope = proposal.Needs(), proposal.Change.Scope
		if fresh.Text, rest = c.Text(tx, c.Language, proposal); revisable(proposal) {
			fresh.HowTo += " " + c.Language.Say(wording.CardRevisable)
		}
		if proposal.Change.Scope != access.Team {
			places = nil
			if place, ok := placeOfProposal(tx, proposal); ok {
				places, fresh.For = []origin.Place{place}, place.Person
			}
		}
	}
	if card, ok := chat.GetQuestion(tx, id); ok {
		return card, rest, places
	}
	c.Questions.Open(tx, fresh)
	return fresh, rest, places
}

// placeOfProposal is where a proposal came from, and where a private one has to stay.
func placeOfProposal(tx *storage.Tx, proposal review.Proposal) (origin.Place, bool) {
	return origin.Reach(tx, proposal.Change.Scope, proposal.Change.Source, proposal.Change.Author)
}

// Announce tells the review channels.
func (c *Cards) Announce(tx *storage.Tx, text func(wording.Language) string) {
	for _, place := range c.Review {
		c.Outbox.Tell(tx, place, origin.About(access.Team, "", c.Language), text(c.Language))
	}
}
