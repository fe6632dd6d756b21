package bot

import (
	"cmp"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/checking"
	"azubi/bot/internal/commands"
	"azubi/bot/internal/forget"
	"azubi/bot/internal/lanes"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/reviewing"
	"azubi/bot/internal/schedules"
	"azubi/bot/internal/tending"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/sources"
	"azubi/storage"
	"azubi/storage/jobs"
)

// New returns a bot that does nothing until it is run.
func New(config Config) *Bot {
	db, library, model, log := config.DB, config.Library, config.Model, config.Log
	b := &Bot{
		config: config, db: db, library: library, log: log, platforms: map[string]Platform{}, live: newLiveWork(),
		emoji: config.Emoji.plain(), language: wording.Named(cmp.Or(config.Languages...)), pace: newPace(cmp.Or(config.TurnsPerHour, 120)),
	}
	senders := map[string]adapters.Adapter{}
	b.directory = &origin.Directory{DB: db, Platforms: map[string]origin.Platform{}, SettingsOf: config.settingsOf}
	var reviewChannels []origin.Place
	for _, platform := range config.Platforms {
		name := platform.Adapter.Platform()
		b.platforms[name], senders[name] = platform, platform.Adapter
		lookup, _ := platform.Adapter.(adapters.Directory)
		b.directory.Platforms[name] = origin.Platform{Lookup: lookup, Admins: platform.Admins, Reviewers: platform.Reviewers}
		if platform.ReviewChannel != "" {
			reviewChannels = append(reviewChannels, origin.Place{Platform: name, Channel: adapters.Channel{ID: platform.ReviewChannel, Kind: adapters.Public}})
		}
	}
	budget := prompt.BudgetFor(cmp.Or(config.ContextTokens, 32<<10), config.Servers != nil)
	b.queues = lanes.New(b.workOff, log.With("loop", "inbox"))
	b.posting = lanes.New(b.postCards, log.With("loop", "cards"))
	b.outbox = chat.NewOutbox(db, log, senders, b.directory)
	b.questions = chat.NewQuestions(db, b.outbox)
	b.scopes = chat.NewScopes(b.questions)
	b.material = &agent.MaterialReader{DB: db, Model: model, Budget: budget, Log: log}
	b.editor = learn.NewEditor(library, b.questions, b.outbox)

	writer := &reviewing.Writer{DB: db, Library: library, Model: model}
	checker := &checking.Checker{Model: model, Budget: budget, Careful: config.Careful, Log: log}
	b.checkMaker = &checking.Maker{DB: db, Library: library, Model: model, Careful: config.Careful, Log: log}
	trials := &reviewing.Trials{DB: db, Library: library, Model: model, Budget: budget, Checker: checker}
	proposalTrials := &reviewing.ProposalTrials{Trials: trials, Writer: writer}
	b.cards = &reviewing.Cards{
		DB: db, Library: library, Questions: b.questions, Outbox: b.outbox, Writer: writer, Review: reviewChannels, Language: b.language,
		PerDay: cmp.Or(config.CardsPerDay, 5), MostOpen: cmp.Or(config.OpenCards, 20), AutoApply: config.AutoApply, Applied: b.approved, PassQuickTrials: proposalTrials.PassQuickTrials,
	}
	proposalTrials.Drop = b.cards.Withdraw
	b.gate = &reviewing.Gate{
		Trials: trials, Writer: writer, Editor: b.editor, Questions: b.questions, Outbox: b.outbox, KeepsPace: b.keepsPace, Announce: b.cards.Announce,
	}
	tickets := &reviewing.Tickets{DB: db, Library: library, Model: model, Questions: b.questions, Settled: b.cards.Settled}
	b.editor.Gate, b.editor.Tickets = b.gate, tickets
	b.listener = &learn.Listener{
		DB: db, Library: library, Model: model, Editor: b.editor, Writer: writer, Questions: b.questions, Outbox: b.outbox, Careful: config.Careful, Log: log,
	}
	b.observer = &learn.Observer{DB: db, Library: library, Model: model, Editor: b.editor, Writer: writer, Tickets: tickets, Log: log}
	b.commands = &commands.Set{
		DB: db, Library: library, Editor: b.editor, Cards: b.cards, Scopes: b.scopes, Gate: b.gate, Tickets: tickets, Questions: b.questions, Outbox: b.outbox,
		DreamJob: config.DreamJob, ConsoleURL: config.Console.URL, Stop: b.stop, Checks: checking.Describer{Library: library, Judging: config.judging()},
	}

	serverTools := &agent.ServerTools{DB: db, Library: library, Pool: config.Servers, Rules: map[string]agent.ToolRules{}}
	for server, rules := range config.ToolRules {
		serverTools.Rules[server] = agent.ToolRules(rules)
	}
	b.agent = &agent.Agent{
		DB: db, Library: library, Model: model, Servers: serverTools, Questions: b.questions, Outbox: b.outbox, Budget: budget, Log: log,
		Tools: &agent.BuiltInTools{
			Library: library, Editor: b.editor, Tickets: tickets, Servers: serverTools, Budget: budget,
			OfferCommand: b.commands.Offer, CommandOnlyReads: commands.OnlyReads,
		},
		Steps: cmp.Or(config.Steps, 12), Time: cmp.Or(config.TurnTime, 10*time.Minute), Review: reviewChannels, Language: b.language, Resume: b.resume,
		Hints: !config.NoHints && !config.OnlyByCommand, NoBuiltInTools: config.NoBuiltInTools, OnlyByCommand: config.OnlyByCommand, Careful: config.Careful, Checker: checker, Judging: config.judging(),
	}

	b.commands.MeaningOf = b.agent.MeaningOf
	b.forgetter = &forget.Forgetter{DB: db, Library: library, Agent: b.agent, Editor: b.editor, Cards: b.cards, Questions: b.questions, Outbox: b.outbox}
	b.index = &tending.Index{DB: db, Library: library}
	b.console = b.newConsole()

	b.cards.Register()
	b.commands.Register()
	b.agent.Register()
	summaries := &learn.Summaries{DB: db, Library: library, Model: model, Languages: config.Languages, Excerpt: budget.Skills / 4, Log: log}
	for _, part := range []interface{ Register(*jobs.Runner) }{b.gate, tickets, b.listener, b.observer, summaries, b.checkMaker} {
		part.Register(config.Jobs)
	}
	config.Jobs.Handle(chat.ExpiryJob, b.questions.Expire)
	config.Jobs.Handle(review.TrialJob, proposalTrials.TryProposal)
	config.Jobs.Handle(schedules.Job, b.scheduleDue)
	config.Jobs.Handle(forget.QuotesJob, b.forgetter.Quotes)
	config.Jobs.Handle(sources.ChangedJob, b.editor.PassageChanged(db, b.language))
	config.Jobs.Handle(ReviewJob, b.cards.ReviewHour)
	config.Jobs.Handle(ReportJob, b.postReport)
	return b
}

// approved follows up on one step of a proposal that a person has approved.
func (b *Bot) approved(tx *storage.Tx, reviewer origin.Origin, proposal review.Proposal, step skills.Step) {
	if proposal.Kind == review.Learn {
		b.editor.TellOfReplacement(tx, b.language, step, "")
	}
	if step.Before.ID != 0 || step.After.State != skills.Draft {
		return
	}
	if reviewer.Platform == "" { // from the command line
		reviewer.Place, _ = origin.Direct(reviewer.Actor.ID)
		reviewer.Actor.Audience = access.Audience{Scopes: []access.Scope{step.After.Scope}, Asker: reviewer.Actor.ID}
	}
	b.outbox.Notify(tx, reviewer, reviewer.Say(wording.Drafted, wording.Code(step.After.Name), step.After.Name)+" "+b.gate.Start(tx, reviewer, step.After.Header))
}
