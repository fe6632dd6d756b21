package config

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"azubi/skills/review"
)

// longestInstructions is in bytes. Every prompt holds them.
const longestInstructions = 4000

var (
	tableName  = regexp.MustCompile(`^[A-Za-z0-9-]{1,24}$`)
	channelKey = regexp.MustCompile(`^(slack:[CGD][A-Z0-9]+|matrix:!\S+|terminal:.+)$`)
)

// dreamKinds are the kinds of proposal that may apply by themselves.
var dreamKinds = []review.Kind{
	review.AntiPattern, review.Merge, review.Archive, review.Parent, review.Link, review.FillOut, review.Improve, review.Condense, review.Reword, review.Rehome, review.Gap, review.Notes,
}

func (f *file) checkGovernance(config *Config) {
	f.checkLimits(config)
	f.checkReview(&config.Review, config.Zone)
	f.checkInstructions("persona.instructions", config.Persona.Instructions)
	f.checkToolPatterns("outsiders.tools", config.Outsiders.Tools, config.Tools)
	for _, id := range slices.Sorted(maps.Keys(config.Channels)) {
		channel, table := config.Channels[id], "channels."+id
		if !channelKey.MatchString(id) {
			f.fault(table, `has to be named by platform and id, like [channels."slack:C0123ABCD"] or [channels."matrix:!abc:example.org"]`)
		}
		f.checkInstructions(table+".instructions", channel.Instructions)
		f.checkToolPatterns(table+".deny_tools", channel.DenyTools, config.Tools)
		f.checkToolPatterns(table+".outsider_tools", channel.OutsiderTools, config.Tools)
	}
	for _, name := range slices.Sorted(maps.Keys(config.Tools)) {
		config.Tools[name] = f.checkToolServer(name, config.Tools[name])
	}
}

func (f *file) checkLimits(config *Config) {
	limits := &config.Limits
	f.atLeast("limits.daily_tokens", limits.DailyTokens, 0)
	f.atLeast("limits.turns_per_hour", limits.TurnsPerHour, 1)
	f.atLeast("limits.steps", limits.Steps, 1)
	limits.LongestTurn = f.duration("limits.turn_time", limits.TurnTime)
	unpriced := limits.DailyCost > 0 && config.Model.PriceIn+config.Model.PriceOut == 0
	if !isAmount(limits.DailyCost) || unpriced {
		f.fault("limits.daily_cost", "can't be negative, and needs model.price_in and model.price_out")
	}
}

func (f *file) checkReview(r *Review, zone *time.Location) {
	r.When, r.ReportWhen = f.schedule("review.schedule", r.Schedule, zone), f.schedule("review.report_schedule", r.ReportSchedule, zone)
	if r.When == nil {
		f.fault("review.schedule", "can't be off, since the dream's cards would never come")
	}
	f.atLeast("review.cards_per_day", r.CardsPerDay, 1)
	f.atLeast("review.open_cards", r.OpenCards, 1)
	for _, name := range r.AutoApply {
		switch kind := review.Kind(name); {
		case name == "all":
			r.AutoKinds = dreamKinds
		case slices.Contains(dreamKinds, kind):
			r.AutoKinds = append(slices.Clip(r.AutoKinds), kind)
		default:
			f.fault("review.auto_apply", `has %q where it needs "all" or one of %q`, name, dreamKinds)
		}
	}
}

func (f *file) checkInstructions(key, text string) {
	if len(text) > longestInstructions {
		f.fault(key, "can have %d bytes; longer guidance belongs in a skill", longestInstructions)
	}
}

// checkToolPatterns refuses a pattern that can match nothing, since a denial would then do nothing.
func (f *file) checkToolPatterns(key string, patterns []string, servers map[string]ToolServer) {
	f.checkPatterns(key, patterns)
	for _, pattern := range patterns {
		server, _, named := strings.Cut(pattern, "/")
		_, configured := servers[server]
		serverFits := configured || server == "*"
		namesTools := named && serverFits
		if pattern != "*" && !namesTools {
			f.fault(key, `has %q where it needs "*", or one of the [tools] servers and a tool, like "files/write_*"`, pattern)
		}
	}
}

func (f *file) checkPatterns(key string, patterns []string) {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			f.fault(key, "has %q, which is no pattern; * stands for any characters", pattern)
		}
	}
}

func (f *file) checkTableName(table, name string) {
	if !tableName.MatchString(name) {
		f.fault(table, "needs a name of up to 24 letters, digits and hyphens")
	}
}

func (f *file) checkToolServer(name string, server ToolServer) ToolServer {
	table := "tools." + name
	f.checkTableName(table, name)
	isProgram := len(server.Command) > 0 && server.URL == ""
	isRemote := len(server.Command) == 0 && isHTTP(server.URL)
	hasProgramKeys := len(server.Env)+len(server.Secrets)+len(server.PassEnv)+len(server.Folder) > 0
	hasLoginKeys := server.ClientID != "" || server.ClientSecret != Secret{} || len(server.Scopes) > 0
	hasRemoteKeys := server.Token != Secret{} || len(server.Headers) > 0 || hasLoginKeys
	switch {
	case !isProgram && !isRemote:
		f.fault(table, `needs either a command like ["npx", "server"] or a url like "https://tools.example.org/mcp"`)
	case isProgram && hasRemoteKeys, isRemote && hasProgramKeys:
		f.fault(table, "mixes keys: token, headers and those of a login go with a url, and env, secrets, pass_env and folder with a command")
	case hasLoginKeys && server.Token != Secret{}:
		f.fault(table, "has a token and the keys of a login, and can use only one of them")
	case server.ClientSecret != Secret{} && server.ClientID == "":
		f.fault(table+".client_id", "is needed with a client_secret")
	}
	server.Folder, server.Patience = f.resolve(server.Folder), f.duration(table+".timeout", cmp.Or(server.Timeout, "1m"))
	f.checkSecret(table+".token", &server.Token)
	f.checkSecret(table+".client_secret", &server.ClientSecret)
	for key, secrets := range map[string]map[string]Secret{"secrets": server.Secrets, "headers": server.Headers} {
		for name, secret := range secrets {
			f.needSecret(table+"."+key+"."+name, &secret)
			secrets[name] = secret
		}
	}
	for key, patterns := range map[string][]string{"green": server.Green, "yellow": server.Yellow, "red": server.Red, "deny": server.Deny, "read_only": server.ReadOnly} {
		f.checkPatterns(table+"."+key, patterns)
	}
	return server
}
