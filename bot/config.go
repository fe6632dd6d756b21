package bot

import (
	"cmp"
	"log/slog"
	"slices"
	"time"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/adapters/mcp"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/reviewing"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/storage"
	"azubi/storage/jobs"
)

// Config is what a bot is made of. A zero number has the default that its comment names.
type Config struct {
	DB      *storage.DB
	Library *skills.Library
	Model   *llm.Client
	// ContextTokens is the size of the model's context: 32,768.
	ContextTokens int
	// Languages are those in which the team asks, by name. The first is the
	// one that the bot speaks when nobody in particular has asked.
	Languages []string
	Emoji     Emoji
	// Jobs gets the handlers of the bot's own background work.
	Jobs *jobs.Runner
	// DreamJob is the kind of job that !dream queues, with the key "now".
	DreamJob  string
	Platforms []Platform
	Log       *slog.Logger

	// Everywhere holds in every channel, and Channels adds to it by "platform:id".
	Everywhere Channel
	Channels   map[string]Channel
	// Servers is nil without tool servers. The caller runs it. ToolRules is by server.
	Servers   *mcp.Pool
	ToolRules map[string]ToolRules

	// NoBuiltInTools spares a small model the tools that confuse it. Recall and learning need none.
	NoBuiltInTools bool
	// Steps and TurnTime limit a turn's tool calls: 12, and ten minutes.
	Steps    int
	TurnTime time.Duration
	// TurnsPerHour is each person's rate limit on the platforms that aren't local: 120.
	TurnsPerHour int
	// CardsPerDay and OpenCards cap the review: 5 and 20.
	CardsPerDay, OpenCards int
	// AutoApply has the kinds of the dream's proposals that apply once their trial passes.
	AutoApply []review.Kind
	// OnlyByCommand turns off learning from the conversation, and the look at finished runs.
	OnlyByCommand bool
	// Careful asks before it keeps a lesson, for a model that often misjudges.
	Careful bool
	// NoHints keeps the bot from learning how a tool wants its arguments, and from using what it has learned of that.
	NoHints bool
	// JudgedChecks says whether the model judges each answer by the rules that code can't check. If it is nil, it does unless Careful is set.
	JudgedChecks *bool
	Console      Console
	// OnRun, unless it is nil, hears of each run that has ended. It must not block.
	OnRun func(runs.Run)
}

// The kinds of job that the caller puts on a schedule.
const (
	// ReviewJob posts the cards that have waited, and the digest.
	ReviewJob = "review.hour"
	// ReportJob posts the report.
	ReportJob = "report"
)

// GateJob is the kind of job that runs a draft's next test case.
const GateJob = reviewing.GateJob

// Platform is an adapter with the team's settings for it, in its own ids.
type Platform struct {
	Adapter adapters.Adapter
	// ReviewChannel gets the team's cards. It may be empty.
	ReviewChannel     string
	Admins, Reviewers []string
	// Local marks the operator's own platform, which is no reason to keep running when all others have failed.
	Local bool
}

// Channel is how the bot behaves in a channel.
type Channel struct {
	// Name and Instructions are its persona.
	Name, Instructions string
	// DenyTools and OutsiderTools are patterns like files/read_*. Guests, and
	// channels with one in them, get no other tools than OutsiderTools.
	DenyTools, OutsiderTools []string
	// OutsiderKnowledge lets them have the team's skills and notes.
	OutsiderKnowledge bool
}

// ToolRules classify one server's tools, by patterns of their names. Any other is yellow.
type ToolRules struct {
	Green, Yellow, Red, Deny []string
	// ReadOnly tools have no effects, and are green unless they are listed otherwise.
	ReadOnly []string
	// TrustHints takes the server's word for which those are.
	TrustHints bool
}

func (c Config) settingsOf(place origin.Place) origin.Settings {
	all, own := c.Everywhere, c.Channels[place.Platform+":"+place.Channel.ID]
	return origin.Settings{
		Name: cmp.Or(own.Name, all.Name, "Azubi"), Instructions: wording.Paragraphs(all.Instructions, own.Instructions),
		DenyTools: slices.Concat(all.DenyTools, own.DenyTools), OutsiderTools: slices.Concat(all.OutsiderTools, own.OutsiderTools),
		OutsiderKnowledge: all.OutsiderKnowledge || own.OutsiderKnowledge,
	}
}

func (c Config) judging() bool {
	if c.JudgedChecks != nil {
		return *c.JudgedChecks
	}
	return !c.Careful
}
