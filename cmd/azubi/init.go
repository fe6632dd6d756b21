package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"azubi/adapters/slack"
	"azubi/cmd/internal/config"
)

// setup holds the answers from which init writes a config. Each is also a flag.
type setup struct {
	modelURL, model, embedding string
	slackAdmin, slackReview    string
	matrixServer, matrixBot    string
	matrixAdmin, matrixReview  string
}

func (c *cli) initCommand() *cobra.Command {
	var s setup
	questions := []struct {
		flag, text string
		answer     *string
		// after is the answer without which the question doesn't come up.
		after *string
	}{
		{"model-url", "the model's address, like https://api.openai.com/v1", &s.modelURL, nil},
		{"model", "the model's name", &s.model, &s.modelURL},
		{"embedding-model", "for recall by meaning, that service's embedding model", &s.embedding, &s.modelURL},
		{"slack-admin", "for Slack, your member id, like U0123ABCD", &s.slackAdmin, nil},
		{"slack-review", "the review channel's id, like C0123ABCD", &s.slackReview, &s.slackAdmin},
		{"matrix-server", "for Matrix, the homeserver, like https://matrix.example.org", &s.matrixServer, nil},
		{"matrix-bot", "the name of the bot's Matrix account", &s.matrixBot, &s.matrixServer},
		{"matrix-admin", "your Matrix id, like @you:example.org", &s.matrixAdmin, &s.matrixServer},
		{"matrix-review", "the review room, like #azubi-review:example.org", &s.matrixReview, &s.matrixServer},
	}
	command := &cobra.Command{Use: "init", Short: "Write a config file, and print the manifest for a Slack app", Args: cobra.NoArgs}
	for _, q := range questions {
		command.Flags().StringVar(q.answer, q.flag, "", q.text)
	}
	command.RunE = func(*cobra.Command, []string) error {
		c.started = true
		path := config.Path(c.configFlag)
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			if s != (setup{}) {
				return fmt.Errorf("%s exists already; edit it, or name another with --config", path)
			}
			fmt.Fprintf(os.Stderr, "%s exists already, and stays as it is.\n", path)
			return printManifest()
		}
		if s == (setup{}) && isTerminal(os.Stdin) {
			fmt.Fprintln(os.Stderr, "Press Enter to skip a question.")
			answers := bufio.NewScanner(os.Stdin)
			for _, q := range questions {
				if q.after == nil || *q.after != "" {
					*q.answer = ask(answers, q.text, s.offer(q.answer))
				}
			}
		}
		return s.write(path)
	}
	return command
}

// embeddingModels has the small multilingual model of each provider that has one, by its host.
var embeddingModels = map[string]string{
	"api.openai.com": "text-embedding-3-small", "api.mistral.ai": "mistral-embed", "generativelanguage.googleapis.com": "gemini-embedding-001",
	"openrouter.ai": "openai/text-embedding-3-small", "localhost:11434": "embeddinggemma", "127.0.0.1:11434": "embeddinggemma",
}

func (s *setup) providersEmbedding() string {
	address, err := url.Parse(s.modelURL)
	if err != nil {
		return ""
	}
	return embeddingModels[address.Host]
}

// offer is what a yes to a question stands for, if anything.
func (s *setup) offer(answer *string) string {
	if answer != &s.embedding {
		return ""
	}
	return s.providersEmbedding()
}

func ask(answers *bufio.Scanner, question, offer string) string {
	if offer != "" {
		question += ", or y for " + offer
	}
	fmt.Fprintf(os.Stderr, "%s%s: ", strings.ToUpper(question[:1]), question[1:])
	answers.Scan()
	answer := strings.TrimSpace(answers.Text())
	switch strings.ToLower(answer) {
	case "y", "yes":
		return cmp.Or(offer, answer)
	case "n", "no":
		return ""
	}
	return answer
}

func (s setup) write(path string) error {
	text := s.toml()
	if err := config.Check(path, text); err != nil {
		return fmt.Errorf("nothing was written, since these answers make no valid config:\n%w", err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := writeText(path, os.O_TRUNC, text); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Wrote %s.\n", path)
	for _, variable := range regexp.MustCompile(`AZUBI_\w+`).FindAllString(text, -1) {
		fmt.Fprintf(os.Stderr, "Set %s before you run `azubi serve`.\n", variable)
	}
	fmt.Fprintln(os.Stderr, "`azubi doctor` checks it.")
	if s.matrixServer != "" && s.slackAdmin == "" {
		return nil
	}
	return printManifest()
}

func printManifest() error {
	fmt.Fprintln(os.Stderr, "For Slack, create an app from this manifest at https://api.slack.com/apps:")
	_, err := fmt.Print(slack.Manifest())
	return err
}

func (s setup) toml() string {
	var text strings.Builder
	set := func(key string, value any) {
		if line, _ := toml.Marshal(map[string]any{key: value}); value != "" {
			text.Write(line)
		}
	}
	text.WriteString("# config.example.toml, which comes with Azubi, describes every key.\n\n[model]\n# The key, if the service needs one, comes from OPENAI_API_KEY.\n")
	set("base_url", s.modelURL)
	set("name", s.model)
	if s.embedding != "" {
		text.WriteString("\n[model.embedding]\n")
		set("name", s.embedding)
	} else if offer := s.providersEmbedding(); offer != "" {
		text.WriteString("\n# With these two lines, recall goes by meaning too. All that Azubi knows is then sent to the service once.\n# [model.embedding]\n# name = '" + offer + "'\n")
	}
	if s.slackAdmin+s.slackReview != "" {
		text.WriteString("\n[slack]\nbot_token = { env = 'AZUBI_SLACK_BOT_TOKEN' }\napp_token = { env = 'AZUBI_SLACK_APP_TOKEN' }\n")
		set("admins", strings.Fields(s.slackAdmin))
		set("review_channel", s.slackReview)
	}
	if s.matrixServer+s.matrixBot+s.matrixAdmin+s.matrixReview != "" {
		text.WriteString("\n[matrix]\n")
		set("homeserver", s.matrixServer)
		set("user", cmp.Or(s.matrixBot, "azubi"))
		text.WriteString("password = { env = 'AZUBI_MATRIX_PASSWORD' }\n")
		set("admins", strings.Fields(s.matrixAdmin))
		text.WriteString("# Add your colleagues, or your server's name if only they have accounts there.\nmembers = []\n")
		set("review_room", s.matrixReview)
	}
	return text.String()
}
