package bot

import (
	"context"
	"log/slog"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
	"azubi/storage/jobs"
)

// A laggard is a platform that shows a card well before it tells the card's id.
type laggard struct {
	linked chan adapters.Link
	cardID chan string
}

func (laggard) Platform() string { return "slow" }

func (l laggard) Run(ctx context.Context, bot adapters.Link) error {
	l.linked <- bot
	<-ctx.Done()
	return nil
}

func (l laggard) Send(_ context.Context, reply adapters.Reply) (string, error) {
	if reply.Kind == adapters.Card {
		return <-l.cardID, nil
	}
	return reply.ID, nil
}

func TestACardTakesAnAnswerThatComesBeforeItsID(t *testing.T) {
	for name, answer := range map[string]adapters.Event{
		"reaction": {Type: adapters.Reaction, Target: "card", Emoji: "❌"},
		"quote":    {Type: adapters.Message, Target: "card", Text: "no"},
		"thread":   {Type: adapters.Message, Thread: "card", Text: "no"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				platform := laggard{make(chan adapters.Link), make(chan string)}
				db := runBot(t, Platform{Adapter: platform, ReviewChannel: "review", Reviewers: []string{"reviewer"}})
				link := <-platform.linked
				receive := func(id, user string, event adapters.Event) {
					event.ID, event.Sender = id, adapters.Person{ID: user, Member: true}
					event.Channel = adapters.Channel{ID: "review", Kind: adapters.Public}
					if _, err := link.Receive(event); err != nil {
						t.Error(err)
					}
				}
				receive("asked", "member", adapters.Event{Type: adapters.Message, Addressed: true, Text: "!policy team: Be kind."})
				synctest.Wait()
				go receive("answered", "reviewer", answer)
				synctest.Wait()
				platform.cardID <- "card"
				synctest.Wait()

				require.NoError(t, db.View(func(tx *storage.Tx) error {
					proposal, err := review.Get(tx, access.Audience{Operator: true}, "p1")
					require.Equal(t, review.Rejected, proposal.State)
					return err
				}))
			})
		})
	}
}

// runBot serves a platform, without a model, until the test ends.
func runBot(t *testing.T, platform Platform) *storage.DB {
	db, err := storage.Open(filepath.Join(t.TempDir(), "db"), storage.Options{})
	require.NoError(t, err)
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	b := New(Config{DB: db, Library: &skills.Library{}, Model: llm.New(llm.Config{}), Jobs: jobs.NewRunner(db, log), Platforms: []Platform{platform}, Log: log})
	ended := make(chan error)
	go func() { ended <- b.Run(t.Context()) }()
	t.Cleanup(func() {
		require.NoError(t, <-ended)
		require.NoError(t, db.Close())
	})
	return db
}
