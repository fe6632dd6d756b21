package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kyokomi/emoji/v2"
	"github.com/stretchr/testify/require"

	"azubi/adapters/slack"
	"azubi/cmd/internal/slackdouble"
)

// A workspace is the platform on Slack's double. A message's id is its timestamp.
type workspace struct {
	*slackdouble.Server
	changed <-chan struct{}
}

func onSlack(t *testing.T, tm *team) platform { return installed(t, tm, slack.Manifest()) }

// installed returns a workspace that has the app of a manifest.
func installed(t *testing.T, tm *team, manifest string) *workspace {
	double, err := slackdouble.Start(manifest)
	require.NoError(t, err)
	t.Cleanup(func() {
		double.Close()
		require.Empty(t, double.Report().Faults)
		require.Empty(t, double.Report().Pings)
	})
	for _, name := range []string{asker, member, reviewer, guest, robot} {
		double.SetUser(slackUser(name), slackdouble.User{Name: name, Guest: name == guest, Bot: name == robot})
	}
	tm.env = append(tm.env, "BOT_TOKEN="+slackdouble.BotToken, "APP_TOKEN="+slackdouble.AppToken)
	return &workspace{Server: double, changed: double.Changed()}
}

func slackUser(name string) string { return "U" + strings.ToUpper(name) }

func (w *workspace) config() string {
	return fmt.Sprintf(`
		[slack]
		api_url = %q
		bot_token = { env = "BOT_TOKEN" }
		app_token = { env = "APP_TOKEN" }
		reviewers = ["UREVIEWER"]
		review_channel = "CREVIEW"
		team_channels = ["CGENERAL"]`, w.APIURL)
}

func (*workspace) ready() string { return "slack: caught up" }

func (w *workspace) open(name string, with ...string) string {
	if name == "" {
		w.AddChannel("DASKER", slackdouble.Channel{Kind: "im", Members: []string{slackUser(asker), slackdouble.Bot}})
		return "DASKER"
	}
	id := "C" + strings.ToUpper(name)
	w.AddChannel(id, slackdouble.Channel{Kind: "group"})
	for _, user := range append(with, asker, theBot) {
		w.bring(id, user)
	}
	return id
}

func (w *workspace) bring(channel, user string) { w.Join(channel, slackUser(user)) }

func (w *workspace) leave(channel, user string) {
	if strings.HasPrefix(channel, "D") {
		w.SetUser(slackUser(user), slackdouble.User{Name: user, Deactivated: true})
	} else {
		w.Leave(channel, slackUser(user))
	}
}

func (w *workspace) say(channel string, what post) string {
	message := slackdouble.Message{User: slackUser(what.user), Thread: what.thread}
	message.Text = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(what.text)
	if what.to != "" {
		message.Text = "<@" + slackUser(what.to) + "> " + message.Text
	}
	if what.file.name != "" {
		message.Files = []slackdouble.File{{Name: what.file.name, Data: what.file.data, Size: what.file.claimed}}
	}
	if what.quotes != "" {
		link := "https://home.slack.com/archives/" + channel + "/p" + strings.ReplaceAll(what.quotes, ".", "")
		message.Attachments = []map[string]any{{"is_share": true, "from_url": link, "author_id": slackdouble.Bot, "text": "quoted"}}
	}
	return w.Post(channel, message)
}

func (w *workspace) edit(channel, id, text string) {
	w.Edit(channel, id, "<@"+slackdouble.Bot+"> "+text)
}
func (w *workspace) remove(channel, id string) { w.Delete(channel, id) }

func (w *workspace) react(channel, user, id, emoji string) func() {
	name := map[string]string{"👍": "+1", "👍🏽": "thumbsup::skin-tone-4", "👎": "-1", "✅": "white_check_mark", "🎉": "tada"}[emoji]
	w.React(channel, id, slackUser(user), name, true)
	return func() { w.React(channel, id, slackUser(user), name, false) }
}

func (w *workspace) shown(channel string) (all []shown) {
	for _, message := range w.Messages(channel) {
		var blocks []slackdouble.Block
		hasBlocks := json.Unmarshal(message.Blocks, &blocks) == nil
		if message.User != slackdouble.Bot || !hasBlocks && len(message.Files) == 0 {
			continue
		}
		s := shown{id: message.TS, markup: string(message.Blocks), edits: message.Edits}
		for _, file := range message.Files {
			s.file = attached{name: file.Name, data: file.Data}
		}
		if message.Thread != message.TS {
			s.thread = message.Thread
		}
		for _, block := range blocks {
			switch block.Type {
			case "context":
				s.footer = block.Words()
			case "actions":
				s.choices = len(block.Elements) == 2
			default:
				s.text += block.Words()
			}
		}
		s.text = strings.TrimSpace(s.text)
		all = append(all, s)
	}
	return all
}

func (w *workspace) working(channel string) bool {
	return slices.ContainsFunc(w.Messages(channel), func(message slackdouble.Message) bool {
		return w.Status(channel, message.TS) != "" || slices.Contains(w.reactions(channel, message.TS), "👀")
	})
}

func (w *workspace) reactions(channel, id string) (own []string) {
	for _, message := range w.Messages(channel) {
		for _, reaction := range message.Reactions {
			if message.TS == id && slices.Contains(reaction.Users, slackdouble.Bot) {
				own = append(own, emoji.CodeMap()[":"+reaction.Name+":"])
			}
		}
	}
	return own
}

func (w *workspace) wait(ctx context.Context) {
	select {
	case <-w.changed:
		w.changed = w.Changed()
	case <-ctx.Done():
	}
}

func (w *workspace) throttle() {
	w.Make(slackdouble.Trouble{Throttle: map[string]int{"chat.postMessage": 1}})
}

func (w *workspace) loseResponse() {
	w.Make(slackdouble.Trouble{Lose: map[string]int{"chat.postMessage": 1}})
}

func (w *workspace) disconnect() { w.Drop() }
func (w *workspace) hurry()      { w.Make(slackdouble.Trouble{Speed: 20}) }

func (w *workspace) revoke() {
	w.Make(slackdouble.Trouble{Revoked: true})
	w.Emit(map[string]any{"type": "tokens_revoked", "tokens": map[string]any{"bot": []string{slackdouble.Bot}}})
}
