package app

import (
	"azubi/adapters/llm"
	"azubi/adapters/mcp"
	"azubi/adapters/terminal"
	"azubi/bot"
	"azubi/dream"
	"azubi/skills"
	"azubi/skills/sources"
	"azubi/storage/jobs"
)

// assembleWithModel assembles the bot for a command that needs the model, unless it is running already.
func (a *app) assembleWithModel() error {
	if a.bot != nil {
		return nil
	}
	model, err := modelConfig(a.config.Model)
	if err == nil {
		a.assemble(model, nil)
	}
	return err
}

// offline returns the bot for a command that doesn't need the model.
func (a *app) offline() *bot.Bot {
	if a.bot == nil {
		a.assemble(llm.Config{}, nil)
	}
	return a.bot
}

// assemble builds the bot for the terminal and the given platforms, and the dream.
func (a *app) assemble(model llm.Config, servers []mcp.Server, platforms ...bot.Platform) {
	cfg := a.config
	a.budget = &budget{app: a}
	model.Admit, model.Record = a.budget.admit, a.budget.record
	model.LeftOut = func(tool string, why error) {
		a.log.Warn("the model can't be offered a tool; `azubi doctor` says more", "tool", tool, "error", why)
	}
	client := llm.New(model)
	a.model, a.jobs, a.terminal = client, jobs.NewRunner(a.db, a.log), terminal.New()
	for i, server := range servers {
		servers[i].OnLoginNeeded = func(login string) {
			if err := a.bot.AskForLogin(server.Name, login); err != nil {
				a.log.Error("the admins couldn't be asked for a login", "error", err)
			}
		}
	}
	if len(servers) > 0 {
		a.servers = mcp.New(servers, a.log)
	}
	settings := bot.Config{
		DB: a.db, Library: a.library, Model: client, ContextTokens: cfg.Model.ContextTokens,
		Languages: cfg.Languages, Emoji: bot.Emoji(cfg.Emoji), Jobs: a.jobs, DreamJob: dream.Job, Log: a.log,
		Platforms:  append(platforms, bot.Platform{Adapter: a.terminal, ReviewChannel: terminal.ReviewChannel, Admins: []string{terminal.Admin}, Local: true}),
		Everywhere: bot.Channel{Name: cfg.Persona.Name, Instructions: cfg.Persona.Instructions, OutsiderTools: cfg.Outsiders.Tools, OutsiderKnowledge: cfg.Outsiders.Knowledge},
		Channels:   map[string]bot.Channel{}, Servers: a.servers, ToolRules: map[string]bot.ToolRules{},
		Steps: cfg.Limits.Steps, TurnTime: cfg.Limits.LongestTurn, TurnsPerHour: cfg.Limits.TurnsPerHour,
		CardsPerDay: cfg.Review.CardsPerDay, OpenCards: cfg.Review.OpenCards, AutoApply: cfg.Review.AutoKinds, OnlyByCommand: !cfg.Learning.FromConversation,
		NoBuiltInTools: !cfg.Model.BuiltInTools, Careful: cfg.Learning.Careful, JudgedChecks: cfg.Learning.JudgedChecks, NoHints: !cfg.Learning.Hints, OnRun: a.monitor.Ran,
		Console: a.consoleSettings(),
	}
	for id, channel := range cfg.Channels {
		settings.Channels[id] = bot.Channel(channel)
	}
	for name, s := range cfg.Tools {
		settings.ToolRules[name] = bot.ToolRules{Green: s.Green, Yellow: s.Yellow, Red: s.Red, Deny: s.Deny, ReadOnly: s.ReadOnly, TrustHints: s.TrustHints}
	}
	a.bot = bot.New(settings)
	a.dream = dream.New(dream.Config{
		DB: a.db, Library: a.library, Model: client, ContextTokens: cfg.Model.ContextTokens, Language: cfg.Languages[0],
		MostOpen: cfg.Review.OpenCards, ArchiveAfter: cfg.Dream.ArchiveAfterDays, Idle: a.awaitQuiet,
	})
	a.jobs.Handle(dream.Job, a.dreamJob)
	if client.Configured() {
		a.jobs.Handle(skills.CondenseJob, a.dream.Condense)
	}
	if client.Embeds() {
		a.jobs.Handle(skills.EmbedJob, a.embedJob(a.library.Embed))
		a.jobs.Handle(sources.EmbedJob, a.embedJob(sources.Embed))
	}
	if cfg.Mirror.Enabled {
		a.jobs.Handle(skills.MirrorJob, a.mirrorJob)
	}
}
