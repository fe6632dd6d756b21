// Package config reads the TOML file and the variables that override it.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"

	"azubi/storage/jobs"
)

// Config is the file's content. config.example.toml describes each key.
type Config struct {
	TimeZone  string   `toml:"time_zone"`
	LogLevel  string   `toml:"log_level"`
	Languages []string `toml:"languages"`
	CatchUp   string   `toml:"catch_up"`
	Emoji     Emoji    `toml:"emoji"`
	Model     Model    `toml:"model"`
	Dream     Dream    `toml:"dream"`
	Mirror    Mirror   `toml:"mirror"`
	Slack     Slack    `toml:"slack"`
	Matrix    Matrix   `toml:"matrix"`

	// These are worked out from the keys above.
	Zone         *time.Location `toml:"-"`
	Level        slog.Level     `toml:"-"`
	OldestMissed time.Duration  `toml:"-"`
}

// Model is the [model] table.
type Model struct {
	BaseURL                string `toml:"base_url"`
	Name                   string `toml:"name"`
	APIKey                 Secret `toml:"api_key"`
	ContextTokens          int    `toml:"context_tokens"`
	Parallel               int    `toml:"parallel"`
	Images                 bool   `toml:"images"`
	Timeout                string `toml:"timeout"`
	BackgroundTokensPerDay int    `toml:"background_tokens_per_day"`

	Patience time.Duration `toml:"-"`
}

// Dream is the [dream] table.
type Dream struct {
	Schedule string `toml:"schedule"`

	// When is nil if the schedule is off.
	When *jobs.Schedule `toml:"-"`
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
	Inviters     []string `toml:"inviters"`
	Bots         []string `toml:"bots"`
}

// Secret says where a secret is kept. The file never holds one itself.
type Secret struct {
	Env  string `toml:"env"`
	File string `toml:"file"`
}

// Read returns the secret, which is empty if no place is given.
func (s Secret) Read() (string, error) {
	switch {
	case s.Env != "":
		value := strings.TrimSpace(os.Getenv(s.Env))
		if value == "" {
			return "", fmt.Errorf("the variable %s isn't set", s.Env)
		}
		return value, nil
	case s.File != "":
		text, err := readText(s.File)
		if text = strings.TrimSpace(text); err == nil && text == "" {
			err = fmt.Errorf("the file %s is empty", s.File)
		}
		return text, err
	}
	return "", nil
}

func defaults() Config {
	return Config{
		TimeZone:  "Local",
		LogLevel:  "info",
		Languages: []string{"English"},
		CatchUp:   "24h",
		Emoji:     Emoji{Up: []string{"👍"}, Down: []string{"👎"}, Yes: []string{"✔️", "☑️"}, No: []string{"✖️", "❎"}},
		Mirror:    Mirror{Enabled: true},
		Model:     Model{ContextTokens: 32768, Parallel: 16, Images: true, Timeout: "5m", BackgroundTokensPerDay: 500_000},
		Dream:     Dream{Schedule: "30 3 * * *"},
	}
}

// DataDir is the data folder: the flag's, else the variable's, else the default.
func DataDir(flag string) string {
	return cmp.Or(flag, os.Getenv("AZUBI_DATA"), filepath.Join(xdg.DataHome, "azubi"))
}

// Path is the config file: the flag's, else the variable's, else the default.
func Path(flag string) string {
	return cmp.Or(flag, os.Getenv("AZUBI_CONFIG"), filepath.Join(xdg.ConfigHome, "azubi", "config.toml"))
}

// Check returns the faults in what is to be a config file.
func Check(path, text string) error {
	_, err := parse(path, text)
	return err
}

// Load reads the file that the flag or AZUBI_CONFIG names. With neither, it
// reads the default file if there is one.
func Load(flag string) (Config, error) {
	path := Path(flag)
	text, err := readText(path)
	if err != nil && (cmp.Or(flag, os.Getenv("AZUBI_CONFIG")) != "" || !errors.Is(err, fs.ErrNotExist)) {
		return Config{}, fmt.Errorf("read the config: %w", err)
	}
	config, err := parse(path, text)
	if err != nil {
		return Config{}, err
	}

	if address := os.Getenv("OPENAI_BASE_URL"); address != "" {
		if !isHTTP(address) {
			return Config{}, fmt.Errorf("OPENAI_BASE_URL has to be %s", wantModelAddress)
		}
		config.Model.BaseURL = address
	}
	config.Model.BaseURL = strings.TrimRight(config.Model.BaseURL, "/")
	config.Model.Name = cmp.Or(os.Getenv("AZUBI_MODEL"), config.Model.Name)
	if strings.TrimSpace(os.Getenv("OPENAI_API_KEY")) != "" {
		config.Model.APIKey = Secret{Env: "OPENAI_API_KEY"}
	}
	return config, nil
}

// Configured reports whether a model is to be called.
func (m Model) Configured() bool { return m.BaseURL != "" || m.APIKey != Secret{} }
