// Package config reads the TOML file and the variables that override it.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"
)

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
		TimeZone:      "Local",
		LogLevel:      "info",
		Languages:     []string{"English"},
		CatchUp:       "24h",
		Emoji:         Emoji{Up: []string{"👍"}, Down: []string{"👎"}, Yes: []string{"✔️", "☑️"}, No: []string{"✖️", "❎"}},
		Mirror:        Mirror{Enabled: true},
		Model:         Model{ContextTokens: 32768, Parallel: 16, BuiltInTools: true, Images: true, Timeout: "5m", BackgroundTokensPerDay: 500_000},
		LogFormat:     "text",
		RetentionDays: 180,
		Persona:       Persona{Name: "Azubi"},
		Limits:        Limits{TurnsPerHour: 120, Steps: 12, TurnTime: "10m"},
		Learning:      Learning{FromConversation: true, Hints: true, Passes: 3},
		Review:        Review{Schedule: "0 9 * * 1-5", ReportSchedule: "0 9 * * 1", CardsPerDay: 5, OpenCards: 20, AutoApply: []string{"link"}},
		Dream:         Dream{Schedule: "30 3 * * *", ArchiveAfterDays: 60},
		Backup:        Backup{Schedule: "0 2 * * *", Keep: 7},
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
	named := cmp.Or(flag, os.Getenv("AZUBI_CONFIG")) != ""
	noDefaultFile := !named && errors.Is(err, fs.ErrNotExist)
	if err != nil && !noDefaultFile {
		return Config{}, fmt.Errorf("read the config: %w", err)
	}
	config, err := parse(path, text)
	if err != nil {
		return Config{}, err
	}
	err = errors.Join(
		config.Model.applyVariables("OPENAI_BASE_URL", "AZUBI_MODEL", "OPENAI_API_KEY"),
		config.Model.Embedding.applyVariables("AZUBI_EMBEDDING_URL", "AZUBI_EMBEDDING_MODEL", "AZUBI_EMBEDDING_KEY"))
	if err != nil {
		return Config{}, err
	}
	return config, nil
}

// applyVariables lets the variables beat the file. An address and a key that
// stand together in the file stay together: that key goes to no other address,
// and that address gets no key that was meant for another.
func (m *Service) applyVariables(urlVariable, nameVariable, keyVariable string) error {
	address := strings.TrimRight(os.Getenv(urlVariable), "/")
	if os.Getenv(urlVariable) != "" && !isHTTP(address) {
		return fmt.Errorf("%s has to be %s", urlVariable, wantModelAddress)
	}
	m.Name = cmp.Or(os.Getenv(nameVariable), m.Name)
	paired := m.BaseURL != "" && m.APIKey != Secret{}
	if paired && address == "" {
		return nil
	}
	if paired && address != m.BaseURL {
		m.APIKey, m.API = Secret{}, ""
	}
	m.BaseURL = cmp.Or(address, m.BaseURL)
	if strings.TrimSpace(os.Getenv(keyVariable)) != "" {
		m.APIKey = Secret{Env: keyVariable}
	}
	return nil
}

// Configured reports whether a model is to be called.
func (m Service) Configured() bool { return m.BaseURL != "" || m.APIKey != Secret{} }

// Embeds reports whether there is an embedding model. Its name is enough, since it can be at the main model's address.
func (m Model) Embeds() bool { return m.Embedding.BaseURL != "" || m.Embedding.Name != "" }
