package config

import (
	"log/slog"
	"time"

	"azubi/skills/review"
	"azubi/storage/jobs"
)

// Config is the file's content. config.example.toml describes each key.
type Config struct {
	TimeZone      string                `toml:"time_zone"`
	LogLevel      string                `toml:"log_level"`
	LogFormat     string                `toml:"log_format"`
	Languages     []string              `toml:"languages"`
	CatchUp       string                `toml:"catch_up"`
	RetentionDays int                   `toml:"retention_days"`
	Emoji         Emoji                 `toml:"emoji"`
	Model         Model                 `toml:"model"`
	Persona       Persona               `toml:"persona"`
	Outsiders     Outsiders             `toml:"outsiders"`
	Channels      map[string]Channel    `toml:"channels"`
	Tools         map[string]ToolServer `toml:"tools"`
	Sources       map[string]Folder     `toml:"sources"`
	Limits        Limits                `toml:"limits"`
	Learning      Learning              `toml:"learning"`
	Review        Review                `toml:"review"`
	Dream         Dream                 `toml:"dream"`
	Backup        Backup                `toml:"backup"`
	Monitoring    Monitoring            `toml:"monitoring"`
	Console       Console               `toml:"console"`
	Mirror        Mirror                `toml:"mirror"`
	Slack         Slack                 `toml:"slack"`
	Matrix        Matrix                `toml:"matrix"`

	// These are worked out from the keys above.
	Zone         *time.Location `toml:"-"`
	Level        slog.Level     `toml:"-"`
	OldestMissed time.Duration  `toml:"-"`
}

// Service is a model at an address: the table [model.cheap], [model.fallback] or [model.embedding], or part of [model].
type Service struct {
	BaseURL         string  `toml:"base_url"`
	Name            string  `toml:"name"`
	APIKey          Secret  `toml:"api_key"`
	API             string  `toml:"api"`
	AzureAPIVersion string  `toml:"azure_api_version"`
	PriceIn         float64 `toml:"price_in"`
	PriceOut        float64 `toml:"price_out"`
	PriceCached     float64 `toml:"price_cached"`
	PriceCacheWrite float64 `toml:"price_cache_write"`
	PriceReasoning  float64 `toml:"price_reasoning"`
}

// Model is the [model] table.
type Model struct {
	Service
	Cheap     Service `toml:"cheap"`
	Fallback  Service `toml:"fallback"`
	Embedding Service `toml:"embedding"`

	ContextTokens          int    `toml:"context_tokens"`
	Parallel               int    `toml:"parallel"`
	BuiltInTools           bool   `toml:"built_in_tools"`
	Images                 bool   `toml:"images"`
	Timeout                string `toml:"timeout"`
	BackgroundTokensPerDay int    `toml:"background_tokens_per_day"`

	Patience time.Duration `toml:"-"`
}

// Persona is the [persona] table.
type Persona struct {
	Name         string `toml:"name"`
	Instructions string `toml:"instructions"`
}

// Outsiders is the [outsiders] table.
type Outsiders struct {
	Knowledge bool     `toml:"knowledge"`
	Tools     []string `toml:"tools"`
}

// Channel is a table like [channels."slack:C0123ABCD"].
type Channel struct {
	Name              string   `toml:"name"`
	Instructions      string   `toml:"instructions"`
	DenyTools         []string `toml:"deny_tools"`
	OutsiderTools     []string `toml:"outsider_tools"`
	OutsiderKnowledge bool     `toml:"outsider_knowledge"`
}

// ToolServer is a table like [tools.files].
type ToolServer struct {
	Command []string          `toml:"command"`
	Folder  string            `toml:"folder"`
	Env     map[string]string `toml:"env"`
	Secrets map[string]Secret `toml:"secrets"`
	PassEnv []string          `toml:"pass_env"`
	URL     string            `toml:"url"`
	Token   Secret            `toml:"token"`
	Headers map[string]Secret `toml:"headers"`
	Timeout string            `toml:"timeout"`

	ClientID     string   `toml:"client_id"`
	ClientSecret Secret   `toml:"client_secret"`
	Scopes       []string `toml:"scopes"`

	Green      []string `toml:"green"`
	Yellow     []string `toml:"yellow"`
	Red        []string `toml:"red"`
	Deny       []string `toml:"deny"`
	ReadOnly   []string `toml:"read_only"`
	TrustHints bool     `toml:"trust_hints"`

	Patience time.Duration `toml:"-"`
}

// Folder is a table like [sources.handbook].
type Folder struct {
	Folder   string `toml:"folder"`
	Schedule string `toml:"schedule"`
	Link     string `toml:"link"`
	Owner    string `toml:"owner"`
	Channel  string `toml:"channel"`

	When *jobs.Schedule `toml:"-"`
}

// Limits is the [limits] table.
type Limits struct {
	DailyCost    float64 `toml:"daily_cost"`
	DailyTokens  int     `toml:"daily_tokens"`
	TurnsPerHour int     `toml:"turns_per_hour"`
	Steps        int     `toml:"steps"`
	TurnTime     string  `toml:"turn_time"`

	LongestTurn time.Duration `toml:"-"`
}

// Learning is the [learning] table.
type Learning struct {
	FromConversation bool  `toml:"from_conversation"`
	Careful          bool  `toml:"careful"`
	JudgedChecks     *bool `toml:"judged_checks"`
	Hints            bool  `toml:"hints"`
	Passes           int   `toml:"passes"`
}

// Review is the [review] table.
type Review struct {
	Schedule       string   `toml:"schedule"`
	ReportSchedule string   `toml:"report_schedule"`
	CardsPerDay    int      `toml:"cards_per_day"`
	OpenCards      int      `toml:"open_cards"`
	AutoApply      []string `toml:"auto_apply"`

	// These, like each When, are nil for a schedule that is off.
	When       *jobs.Schedule `toml:"-"`
	ReportWhen *jobs.Schedule `toml:"-"`
	AutoKinds  []review.Kind  `toml:"-"`
}

// Dream is the [dream] table.
type Dream struct {
	Schedule         string `toml:"schedule"`
	ArchiveAfterDays int    `toml:"archive_after_days"`

	When *jobs.Schedule `toml:"-"`
}

// Backup is the [backup] table.
type Backup struct {
	Schedule string `toml:"schedule"`
	// Folder is empty for the default, inside the data folder.
	Folder string `toml:"folder"`
	Keep   int    `toml:"keep"`

	When *jobs.Schedule `toml:"-"`
}

// Monitoring is the [monitoring] table.
type Monitoring struct {
	// Listen has a host once it is checked.
	Listen Listen `toml:"listen"`
}

// Console is the [console] table.
type Console struct {
	// Listen has a host once it is checked.
	Listen Listen `toml:"listen"`
	// URL is empty if people reach it where it listens.
	URL string `toml:"url"`
}

// Mirror is the [mirror] table.
type Mirror struct {
	Enabled bool `toml:"enabled"`
	// Folder is empty for the default, inside the data folder.
	Folder string `toml:"folder"`
}

// Emoji is the [emoji] table.
type Emoji struct {
	Up   []string `toml:"up"`
	Down []string `toml:"down"`
	Yes  []string `toml:"yes"`
	No   []string `toml:"no"`
}

// Slack is the [slack] table.
type Slack struct {
	BotToken        Secret   `toml:"bot_token"`
	AppToken        Secret   `toml:"app_token"`
	APIURL          string   `toml:"api_url"`
	ReviewChannel   string   `toml:"review_channel"`
	TeamChannels    []string `toml:"team_channels"`
	PrivateChannels []string `toml:"private_channels"`
	Admins          []string `toml:"admins"`
	Reviewers       []string `toml:"reviewers"`
}

// Matrix is the [matrix] table.
type Matrix struct {
	Homeserver   string   `toml:"homeserver"`
	Token        Secret   `toml:"token"`
	User         string   `toml:"user"`
	Password     Secret   `toml:"password"`
	RecoveryKey  Secret   `toml:"recovery_key"`
	ReviewRoom   string   `toml:"review_room"`
	TeamRooms    []string `toml:"team_rooms"`
	PrivateRooms []string `toml:"private_rooms"`
	Admins       []string `toml:"admins"`
	Reviewers    []string `toml:"reviewers"`
	Members      []string `toml:"members"`
	MemberRoom   string   `toml:"member_room"`
	Inviters     []string `toml:"inviters"`
	Bots         []string `toml:"bots"`
}
