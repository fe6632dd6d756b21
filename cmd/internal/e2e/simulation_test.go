package e2e

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/adapters/llm"
	"azubi/adapters/terminal"
	"azubi/bot"
	"azubi/dream"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/storage"
	"azubi/storage/jobs"
)

// A simulation is the bot, the dream and their jobs in this process, on a clock that the test sets.
type simulation struct {
	*testing.T
	model    *model
	now      atomic.Pointer[time.Time]
	db       *storage.DB
	library  *skills.Library
	jobs     *jobs.Runner
	terminal *terminal.Adapter
	bot      *bot.Bot
	dream    *dream.Dream
}

var simulatedAdmin = access.Actor{ID: "terminal:admin", Role: access.Admin, Scope: access.Team, Audience: access.Audience{Scopes: []access.Scope{access.Team}, Operator: true}}

func newSimulation(t *testing.T, changes ...func(*bot.Config)) *simulation {
	t.Parallel()
	monday := time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)
	return simulate(t, filepath.Join(t.TempDir(), "db"), monday, newModel(t), changes...)
}

func simulate(t *testing.T, database string, start time.Time, model *model, changes ...func(*bot.Config)) *simulation {
	s := &simulation{T: t, model: model, library: &skills.Library{}, terminal: terminal.New()}
	s.now.Store(&start)
	var err error
	s.db, err = storage.Open(database, storage.Options{Now: func() time.Time { return *s.now.Load() }})
	require.NoError(t, cmp.Or(err, s.library.Ship(s.db)))
	client, log := llm.New(llm.Config{Main: llm.Service{BaseURL: s.model.url}}), slog.New(slog.DiscardHandler)
	s.jobs = jobs.NewRunner(s.db, log)
	config := bot.Config{
		DB: s.db, Library: s.library, Model: client, Jobs: s.jobs, Log: log, AutoApply: []review.Kind{review.Link},
		Platforms: []bot.Platform{{Adapter: s.terminal, ReviewChannel: "review", Admins: []string{"admin"}, Local: true}},
	}
	for _, change := range changes {
		change(&config)
	}
	s.bot = bot.New(config)
	s.dream = dream.New(dream.Config{DB: s.db, Library: s.library, Model: client})
	ended := make(chan error)
	go func() { ended <- s.bot.Run(t.Context()) }()
	t.Cleanup(func() { require.NoError(t, errors.Join(<-ended, s.db.View(s.library.CheckIndex), s.db.Close())) })
	return s
}

func (s *simulation) wait(d time.Duration) { s.now.Store(new(s.now.Load().Add(d))) }

func (s *simulation) write(fn func(*storage.Tx) error) { require.NoError(s, s.db.Update(fn)) }

func (s *simulation) addSkill(name, description, body string) {
	s.write(func(tx *storage.Tx) error {
		_, err := s.library.Import(tx, simulatedAdmin, skills.Bundle{Name: name, Markdown: []byte(skillFile(description, body))}, "")
		return err
	})
}

// play sends events, does the jobs that are due, and returns what the bot has said.
func (s *simulation) play(events ...event) []line {
	var in, out bytes.Buffer
	for _, e := range events {
		e.Type, e.ID, e.User = cmp.Or(e.Type, "message"), cmp.Or(e.ID, rand.Text()), cmp.Or(e.User, "u1")
		require.NoError(s, json.NewEncoder(&in).Encode(e))
	}
	require.NoError(s, s.terminal.Serve(s.Context(), terminal.Session{In: &in, Out: &out, Finish: func(ctx context.Context) error {
		return cmp.Or(s.jobs.Drain(ctx, jobs.Beginning), s.bot.Drain(ctx, terminal.Platform))
	}}))
	return slices.DeleteFunc(decodeLines[line](s, out.String()), func(l line) bool { return l.Type == "done" })
}

func (s *simulation) reviewHour() []line {
	s.write(func(tx *storage.Tx) error { jobs.Enqueue(tx, bot.ReviewJob, ""); return nil })
	return s.play()
}

func (s *simulation) plant() {
	const steps = "1. Gather what there is to say about the matter at hand, and put it in order.\n2. Write it down in plain words, in the order that a reader needs.\n3. Read it once more, and take out whatever a reader could do without.\n4. Hand it to whoever has asked for it."
	for name, description := range map[string]string{
		"release-post": "Write the post that announces a release to customers.", "announce-release": "Announce a release to customers in a post.",
		"fire-drill": "Run the fire drill.", "invoice": "Raise an invoice.", "dunning": "Chase late payers.",
		"hiring/interview": "Hiring candidates for vacancies: hiring interview.", "hiring/offer": "Hiring candidates for vacancies: hiring contract.",
		"hiring/screen": "Hiring candidates for vacancies: hiring screening.", "press-quote": "Give a journalist a quote.",
	} {
		s.addSkill(name, description, steps)
	}
	s.addSkill("fax-cover", "Fill in a fax cover sheet.", "Use the form.")
	s.addSkill("standup", "Run the daily standup.", "Ask around.")
	s.model.on(turn, func(r request) reply {
		if strings.Contains(r.last().Content, "late payers") {
			return reply{text: "Done. [skills: invoice, dunning]"}
		}
		return reply{text: "Everyone names their blockers."}
	})
	s.model.on(mergePurpose, func(r request) reply {
		return saysJSON(fields{"same_task": strings.Contains(r.text(), "announce-release"), "reason": "Same.", "description": "Announce a release to customers in a post.", "body": steps})(r)
	})
	for purpose, answer := range map[string]fields{
		"summary":            {"summary": "Does its job.", "requests": []string{}},
		"dream-anti-pattern": {"pattern": true, "domain": "press", "warning": "Don't use jargon, because readers stumble; use plain words."},
		"dream-parent":       {"reason": "One task.", "related": true, "name": "hiring", "description": "All about hiring.", "body": "First screen, then interview, then offer."},
		"dream-fill-out":     {"reason": "Thin.", "addition": "Everyone names their blockers."},
		"dream-improve":      {"reason": "Jargon.", "change": true, "description": "", "body": steps + "\n5. Use no jargon."},
		"dream-gap":          {"reason": "Often asked.", "task": true, "name": "parking", "description": "Book a parking space.", "body": "Ask the front desk for it."},
		"dream-rehome":       {"reason": "Only invoices.", "skill": "invoice"},
		"dream-notes":        {"relation": "contradicts"},
		"dream-preference":   {"taste": "Use a table."},
		"condense":           {"groups": []fields{{"numbers": []int{1, 2}, "rule": "Mind alpha and beta."}}},
	} {
		s.model.on(purpose, saysJSON(answer))
	}
	s.model.hears(lastingRule("", "").lasts("no"))
	s.play(event{User: "admin", Text: "!mark fire-drill pinned"}, event{Text: "!learn house-rules: Number each invoice."},
		event{ID: "n", Text: "!remember Quince: pays by card"}, event{Thread: "n", Text: "!remember Quince: pays by transfer"})
	for word := range strings.FieldsSeq("alpha beta gamma delta epsilon zeta eta theta") {
		s.play(event{Text: "!learn dunning: Mind " + word + "."})
	}
}

func (s *simulation) workday(day int) []line {
	press, wish := fmt.Sprint("press", day), fmt.Sprint("wish", day)
	events := []event{{Text: "Run the standup"}}
	if day < 5 {
		events = append(events, event{Text: "Raise an invoice and chase late payers"}, event{Text: "Book me a parking space tomorrow"},
			event{ID: press, Text: "Give the journalist a quote"}, event{User: fmt.Sprint("u", day), Thread: press, Text: "Less jargon in it"},
			event{ID: wish, Text: "Hello"}, event{User: "u9", Thread: wish, Text: "Put it into a table"}, event{Text: "!feedback The printer is broken"})
	}
	return s.play(events...)
}

func TestNinetyDaysWithAnAbsentReviewer(t *testing.T) {
	s := newSimulation(t)
	s.plant()
	shown, reminded, allDigests := map[string]bool{}, map[string]int{}, 0
	for day := range 90 {
		s.wait(3 * time.Hour)
		_, err := s.dream.Run(s.Context(), dream.Options{Nightly: true})
		require.NoError(t, err)
		lines := s.play()
		require.NotContains(t, kinds(lines), "card", "no card comes at night")
		if s.wait(6 * time.Hour); day%7 < 5 {
			lines = slices.Concat(lines, s.reviewHour(), s.workday(day))
		}
		s.wait(15 * time.Hour)
		cards, digests := 0, 0
		for _, l := range lines {
			switch {
			case l.Kind == "card" && l.Channel == "review":
				cards, shown[l.ID] = cards+1, true
			case l.Kind == "card":
				require.Equal(t, []any{"dm-u9", true}, []any{l.Channel, strings.Contains(l.Text, "Use a table.")})
			case l.Type == "edit":
				delete(shown, l.ID)
			case strings.HasPrefix(l.Text, "**Digest"):
				digests++
				require.Contains(t, l.Text, "\n\n", "a digest has news")
				require.Equal(t, day == 0, strings.Contains(l.Text, "`Mind alpha.` from u1 (`!unlearn "))
				for _, title := range regexp.MustCompile(`(?m)^- \*\*(.*)\*\* expires`).FindAllString(l.Text, -1) {
					reminded[title]++
				}
			}
		}
		require.True(t, cards <= 5 && len(shown) <= 20 && digests <= 1, "day %d", day)
		allDigests += digests
	}
	require.Less(t, allDigests, 30, "most of the 65 working days are quiet")
	require.Greater(t, len(reminded), 8)
	require.Equal(t, 1, slices.Max(slices.Collect(maps.Values(reminded))))

	s.write(func(tx *storage.Tx) error {
		proposed := map[review.Kind][]string{}
		for proposal := range review.All(tx, simulatedAdmin.Audience) {
			proposed[proposal.Kind] = append(proposed[proposal.Kind], strings.Join(slices.Sorted(slices.Values(proposal.Skills)), " "))
			require.Equal(t, proposal.Kind == review.Link, proposal.State == review.Approved, proposal.Kind)
		}
		archived := proposed[review.Archive]
		require.Contains(t, archived, "fax-cover", "thin ones first")
		require.NotContains(t, archived, "fire-drill")
		require.NotContains(t, archived, "standup")
		require.Len(t, proposed[review.Notes], 2, "the contradiction and the taste")
		for kind, want := range map[review.Kind]string{
			review.AntiPattern: "anti-patterns/press", review.Merge: "announce-release release-post", review.Parent: "hiring", review.Link: "dunning invoice",
			review.FillOut: "standup", review.Improve: "press-quote", review.Condense: "dunning", review.Rehome: "house-rules invoice", review.Gap: "parking",
		} {
			require.Contains(t, proposed[kind], want, kind)
		}
		for applied := range s.library.Changes(tx, simulatedAdmin.Audience, 0) {
			require.False(t, applied.Author == access.Dream && !strings.Contains(applied.Reason, "used together"), applied.Reason)
		}
		require.Len(t, review.OpenTickets(tx, simulatedAdmin.Audience), 1, "its card has expired")
		return nil
	})
	calls := len(s.model.all())
	_, err := s.dream.Run(s.Context(), dream.Options{})
	require.NoError(t, err)
	require.Len(t, s.model.all(), calls, "an unchanged library costs no call")
}

func TestWhatTheDreamProposesWorksOnceItIsApproved(t *testing.T) {
	s := newSimulation(t)
	s.plant()
	s.model.on("cases", saysJSON(fields{"requests": []string{"a", "b", "c"}}))
	for day := range 3 {
		s.workday(day)
	}
	for range 3 {
		report, err := s.dream.Run(s.Context(), dream.Options{})
		require.NoError(t, err)
		s.play()
		for _, proposal := range report.Proposals {
			s.play(event{User: "admin", Text: "!approve " + proposal.ID})
		}
	}
	s.play(event{User: "u5", Text: "A quote for the journalist, please"})
	require.Contains(t, s.model.prompt().text(), "A constraint, from mistakes")
	s.play(event{User: "u5", Text: "Raise an invoice"})
	require.Regexp(t, `(?s)follow dunning:\n- Mind alpha and beta.*follow invoice:\n- Number each invoice`, s.model.prompt().text())
	require.Contains(t, s.play(event{User: "admin", Text: "!skill parking"})[0].Text, "draft, owned by admin")
}

func TestTimeBringsSchedulesRetriesExpiryAndRetention(t *testing.T) {
	s := newSimulation(t)
	s.play(event{Channel: "ops", Text: "!schedule 0 9 * * 1 Europe/Berlin: Post the open tickets"})
	s.model.on(listen, nil)
	answer := s.play(event{ID: "m", Text: "Say quince"}, event{Thread: "m", Text: "Never use hashtags"})[0]
	s.model.hears(lastingRule(rule, "house-rules"))
	s.wait(7*time.Hour + 59*time.Minute)
	require.Contains(t, only(t, "notice", s.play()).Text, "Learned for `house-rules`")
	s.wait(time.Minute)
	due := only(t, "answer", s.play())
	require.Equal(t, []string{"ops", ""}, []string{due.Channel, due.Thread})
	require.Contains(t, s.model.prompt().last().Content, "Post the open tickets")
	s.wait(30 * 24 * time.Hour)
	require.Len(t, s.play(), 1, "missed times are caught up once")

	require.NoError(t, s.bot.Expire(s.Context(), s.now.Load().Add(-time.Hour)))
	require.Empty(t, s.play(event{Type: "reaction", Target: answer.ID, Emoji: "👎"}))
	require.NoError(t, s.db.View(func(tx *storage.Tx) error {
		require.Len(t, slices.Collect(runs.Standing(tx, simulatedAdmin.Audience, 0)), 2, "the correction, and the late vote")
		return tx.Records(func(record storage.Record) error {
			// A learning's check keeps its request.
			require.True(t, record.Table == "documents.checks" || !bytes.Contains(record.Value, []byte("quince")), record.Table)
			return nil
		})
	}))
	s.play(event{Thread: "m", Text: "Hello"})
	require.Contains(t, s.model.prompt().text(), rule)
}
