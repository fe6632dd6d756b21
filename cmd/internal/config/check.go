package config

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"azubi/adapters/llm"
	"azubi/bot"
	"azubi/storage/jobs"
)

const (
	wantModelAddress = "an address like https://api.openai.com/v1 or http://127.0.0.1:8080/v1"
	wantSecret       = `{ env = "VARIABLE" } or { file = "PATH" }, so that this file holds no secret`
	smallestContext  = 4096
)

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// checkValues also fills in what is worked out from them.
func (f *file) checkValues(config *Config) {
	var err error
	if config.Zone, err = time.LoadLocation(config.TimeZone); err != nil || config.TimeZone == "" {
		f.fault("time_zone", `has to be a zone like "Europe/Berlin", or "UTC" or "Local"`)
		config.Zone = time.UTC
	}
	if config.Level.UnmarshalText([]byte(config.LogLevel)) != nil {
		f.fault("log_level", `has to be "debug", "info", "warn" or "error"`)
	}
	if config.LogFormat != "text" && config.LogFormat != "json" {
		f.fault("log_format", `has to be "text" or "json"`)
	}
	config.Dream.When = f.schedule("dream.schedule", config.Dream.Schedule, config.Zone)
	config.Backup.When, config.Backup.Folder = f.schedule("backup.schedule", config.Backup.Schedule, config.Zone), f.resolve(config.Backup.Folder)
	f.atLeast("backup.keep", config.Backup.Keep, 1)
	f.atLeast("retention_days", config.RetentionDays, 0)
	f.atLeast("dream.archive_after_days", config.Dream.ArchiveAfterDays, 1)
	f.atLeast("learning.passes", config.Learning.Passes, 1)
	f.checkListen("monitoring.listen", &config.Monitoring.Listen)
	f.checkConsole(&config.Console)
	f.checkGovernance(config)
	f.checkFolders(config)
	if len(config.Languages) == 0 || slices.Contains(config.Languages, "") {
		f.fault("languages", `has to name at least one, like ["English", "German"]`)
	}
	config.Mirror.Folder = f.resolve(config.Mirror.Folder)
	if config.OldestMissed, _ = time.ParseDuration(config.CatchUp); config.OldestMissed < time.Minute {
		f.fault("catch_up", `has to be a duration of at least a minute, like "30m" or "72h"`)
	}
	f.checkEmoji(config.Emoji)
	f.checkModel(&config.Model)
	if f.lines["slack"] != 0 {
		f.checkSlack(&config.Slack)
	}
	if f.lines["matrix"] != 0 {
		f.checkMatrix(&config.Matrix)
	}
}

func (f *file) schedule(key, spec string, zone *time.Location) *jobs.Schedule {
	if spec == "off" {
		return nil
	}
	schedule, err := jobs.ParseSchedule(spec, zone)
	if err != nil {
		f.fault(key, `has to be a cron expression like "30 3 * * *", or "off": %v`, err)
	}
	return &schedule
}

func (f *file) duration(key, text string) time.Duration {
	duration, _ := time.ParseDuration(text)
	if duration <= 0 {
		f.fault(key, `has to be a duration like "90s" or "5m"`)
	}
	return duration
}

func (f *file) checkService(table string, service *Service) {
	if service.BaseURL != "" && !isHTTP(service.BaseURL) {
		f.fault(table+".base_url", "has to be %s", wantModelAddress)
	}
	service.BaseURL = strings.TrimRight(service.BaseURL, "/")
	f.checkSecret(table+".api_key", &service.APIKey)
	if !isAmount(min(service.PriceIn, service.PriceOut, service.PriceCached, service.PriceCacheWrite, service.PriceReasoning)) {
		f.fault(table+".price_in", "and the other prices can't be negative")
	}
	switch llm.API(service.API) {
	case "", llm.OpenAI:
	case llm.Anthropic:
		if service.BaseURL == "" { // with its address and its key, no variable that is meant for OpenAI comes in
			service.BaseURL = "https://api.anthropic.com"
			f.needSecret(table+".api_key", new(service.APIKey))
		}
	default:
		f.fault(table+".api", `has to be "openai" or "anthropic"`)
	}
	if table != "model" && f.lines[table] != 0 && service.Name == "" {
		f.fault(table+".name", "is needed")
	}
}

func (f *file) checkModel(model *Model) {
	f.checkService("model", &model.Service)
	f.checkService("model.cheap", &model.Cheap)
	f.checkService("model.fallback", &model.Fallback)
	f.checkService("model.embedding", &model.Embedding)
	embedsAtAnthropic := model.Embeds() && model.Embedding.BaseURL == "" && model.API == string(llm.Anthropic)
	if embedsAtAnthropic || model.Embedding.API == string(llm.Anthropic) {
		f.fault("model.embedding.base_url", "has to be that of an OpenAI-compatible service, since Anthropic has no embeddings")
	}
	f.atLeast("model.context_tokens", model.ContextTokens, smallestContext)
	f.atLeast("model.parallel", model.Parallel, 1)
	f.atLeast("model.background_tokens_per_day", model.BackgroundTokensPerDay, 0)
	model.Patience = f.duration("model.timeout", model.Timeout)
}

func (f *file) checkEmoji(emoji Emoji) {
	if f.lines["emoji"] == 0 {
		return
	}
	single := regexp.MustCompile(`^[^\s,]+$`)
	for key, list := range map[string][]string{"emoji.up": emoji.Up, "emoji.down": emoji.Down, "emoji.yes": emoji.Yes, "emoji.no": emoji.No} {
		if f.checkEach(key, list, single, `one emoji or name, as in ["👍", "tada"]`); len(list) == 0 {
			f.fault(key, "has to name at least one")
		}
	}
	if clash := bot.Emoji(emoji).Clash(); clash != "" {
		f.fault("emoji", "gives %s two opposite meanings", clash)
	}
}

func (f *file) needSecret(key string, secret *Secret) {
	if f.checkSecret(key, secret); *secret == (Secret{}) {
		f.fault(key, "is needed, as %s", wantSecret)
	}
}

func (f *file) checkSecret(key string, secret *Secret) {
	hasBoth := secret.Env != "" && secret.File != ""
	misnamed := secret.Env != "" && !variableName.MatchString(secret.Env)
	if hasBoth || misnamed {
		f.fault(key, "has to be %s", wantSecret)
	}
	secret.File = f.resolve(secret.File)
}

func (f *file) atLeast(key string, value, least int) {
	if value < least {
		f.fault(key, "has to be at least %d", least)
	}
}

func (f *file) checkEach(key string, values []string, form *regexp.Regexp, wanted string) {
	for _, value := range values {
		if !form.MatchString(value) {
			f.fault(key, "has %q where it needs %s", value, wanted)
		}
	}
}

func isHTTP(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return false
	}
	return parsed.Scheme == "http" || parsed.Scheme == "https"
}

// isAmount is false for a negative number, and for TOML's nan.
func isAmount(value float64) bool { return value >= 0 }
