// Package dream tidies the library while nobody is watching. Code picks the
// candidates, the model drafts, and all that comes of it is proposals.
package dream

import (
	"cmp"
	"context"

	"golang.org/x/sync/semaphore"

	"azubi/adapters/llm"
	"azubi/skills"
	"azubi/skills/review"
	"azubi/storage"
)

// Job is the kind of job that runs the dream. With a key, someone has asked for it.
const Job = "dream"

// These keep a night's cost and a morning's review small. They count per pass and scope.
const (
	mostConsidered = 10
	mostProposed   = 3
	mostOpenOfKind = 5
)

// Config is what a dream works with.
type Config struct {
	DB      *storage.DB
	Library *skills.Library
	Model   *llm.Client
	// ContextTokens is the size of the model's context. The default is 32,768.
	ContextTokens int
	// Language is the name of the team's, for the reasons. The default is English.
	Language string
	// MostOpen is how many proposals may wait in a scope. The default is 20.
	MostOpen int
	// ArchiveAfter is on how many days the bot has to have worked without a skill. The default is 60.
	ArchiveAfter int
	// Idle, unless it is nil, returns when a nightly dream may call the model.
	Idle func(context.Context) error
}

// Dream runs the passes.
type Dream struct {
	config Config
	alone  *semaphore.Weighted
}

// Options say how to dream.
type Options struct {
	// Nightly dreams give way to people, and their cards wait for the review hour.
	Nightly bool
	// DryRun lists the candidates, and neither calls the model nor stores anything.
	DryRun bool
}

// Report is what one dream did.
type Report struct {
	// Considered says what each candidate was about.
	Considered []string          `json:"considered"`
	Proposals  []review.Proposal `json:"proposals"`
	// Skipped says, for each candidate that came to nothing through a fault, why.
	Skipped []string `json:"skipped"`
}

// A pass finds one kind of candidate, the most promising first.
type pass struct {
	kind review.Kind
	find func(context.Context, *survey) ([]candidate, error)
	// mechanical passes need no model.
	mechanical bool
	// onTexts passes read only the skills' texts, so they are skipped until one changes.
	onTexts bool
}

func passes() []pass {
	return []pass{
		{kind: review.AntiPattern, find: reading(antiPatterns)},
		{kind: review.Merge, find: merges, onTexts: true},
		{kind: review.Archive, find: reading(archives), mechanical: true},
		{kind: review.Link, find: reading(links), mechanical: true},
		{kind: review.Parent, find: parents, onTexts: true},
		{kind: review.FillOut, find: reading(fillOuts)},
		{kind: review.Condense, find: reading(condensings)},
		{kind: review.Reword, find: reading(rewordings)},
		{kind: review.Improve, find: reading(improvements)},
		{kind: review.Rehome, find: reading(rehomings)},
		{kind: review.Gap, find: reading(gaps)},
		{kind: review.ToolUse, find: reading(toolUses)},
		{kind: review.Notes, find: reading(noteChanges)},
	}
}

// New returns a dream.
func New(config Config) *Dream {
	config.Language, config.MostOpen, config.ArchiveAfter = cmp.Or(config.Language, "English"), cmp.Or(config.MostOpen, 20), cmp.Or(config.ArchiveAfter, 60)
	config.ContextTokens = cmp.Or(config.ContextTokens, 32<<10)
	return &Dream{config: config, alone: semaphore.NewWeighted(1)}
}

// Run dreams once, after any dream that is under way. What it has settled stands
// even if it then fails, and the next dream goes on with the rest.
func (d *Dream) Run(ctx context.Context, options Options) (Report, error) {
	n := &night{Config: d.config, Options: options}
	if err := d.alone.Acquire(ctx, 1); err != nil {
		return n.report, err
	}
	defer d.alone.Release(1)
	if !n.Model.Configured() && !n.DryRun {
		n.report.Skipped = []string{"all that needs a model: " + string(llm.NotConfigured)}
	}
	if err := n.giveWay(ctx); err != nil {
		return n.report, err
	}
	surveys, err := storage.Read(n.DB, n.survey)
	for _, s := range surveys {
		if err == nil {
			err = n.dream(ctx, s)
		}
	}
	return n.report, err
}

// A night is one dream.
type night struct {
	Config
	Options
	report Report
}

func (n *night) giveWay(ctx context.Context) error {
	if !n.Nightly || n.Idle == nil {
		return ctx.Err()
	}
	return n.Idle(ctx)
}

// A queue is what a pass has found in one scope.
type queue struct {
	pass
	candidates           []candidate
	considered, proposed int
	// unfinished says that a candidate is left for another night.
	unfinished bool
}

// dream lets the passes take turns, so that the first don't fill the review.
func (n *night) dream(ctx context.Context, s *survey) error {
	var queues []*queue
	for _, p := range passes() {
		if !p.mechanical && !n.Model.Configured() && !n.DryRun {
			continue
		}
		nothingNew := s.upToDate[p.kind] || len(s.skills) < 2
		if p.onTexts && nothingNew {
			continue
		}
		s.kind = p.kind
		candidates, err := p.find(ctx, s)
		if err != nil {
			return err
		}
		queues = append(queues, &queue{pass: p, candidates: candidates})
	}
	for working := true; working; {
		working = false
		for _, q := range queues {
			if len(q.candidates) == 0 || q.considered == mostConsidered {
				continue
			}
			next := q.candidates[0]
			q.candidates, working = q.candidates[1:], true
			if err := n.consider(ctx, s, q, next); err != nil {
				return err
			}
		}
	}
	return n.DB.Update(func(tx *storage.Tx) error {
		for _, q := range queues {
			if q.onTexts && !q.unfinished && !n.DryRun {
				fingerprints.Put(tx, storage.Key(string(s.scope), string(q.kind)), s.fingerprint)
			}
		}
		return nil
	})
}
