package e2e

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/adapters"
	"azubi/adapters/slack"
	"azubi/cmd/internal/slackdouble"
)

func TestContractOnSlack(t *testing.T) { runContract(t, onSlack) }

func newSlackOffice(t *testing.T, settings ...string) (*office, *workspace) {
	o := newOffice(t, onSlack, settings...)
	return o, o.platform.(*workspace)
}

func TestSlackButtonsDecideCardsAndQuestions(t *testing.T) {
	o, w := newSlackOffice(t, `languages = ["German"]`)
	review := o.join("review", member, reviewer)
	o.addDuplicate()
	o.run("dream")
	card := o.next(review, "")
	require.Contains(t, card.markup, `"text":"Freigeben"`)

	w.Press(review, card.id, slackUser(member), "yes")
	require.Contains(t, o.next(review, "").text, "braucht es einen Reviewer")
	w.Press(review, card.id, slackUser(reviewer), "no")
	require.False(t, o.changed(review, card, "reviewer hat p1 abgelehnt").choices)
	w.Press(review, card.id, slackUser(reviewer), "yes")

	project := o.join("project")
	question := o.next(project, "")
	w.Press(project, question.id, slackUser(asker), "yes")
	require.False(t, o.changed(project, question, "ist für das ganze Team.").choices)
	require.Equal(t, "live", o.skill(duplicate).State, "the first decision stands")
}

func TestEverySlackEnvelopeIsAcknowledgedAndCountsOnce(t *testing.T) {
	o, w := newSlackOffice(t)
	w.Make(slackdouble.Trouble{Redeliver: true})
	w.Emit(map[string]any{"type": "not_invented_yet", "user": 7})
	answer := o.ask("Hello")
	w.Edit(o.general, answer.thread, "<@UAZUBI> Hello") // as a link preview does
	o.react(o.general, asker, answer.id, "👎")
	o.next(o.general, answer.thread)
	w.Refresh()
	o.awaitLog(o.ready())
	o.requireQuiet(2)
	o.until(func() bool { return w.Report().Unacked == 0 })
}

func TestSlackKnowsOutsiders(t *testing.T) {
	o, w := newSlackOffice(t)
	w.SetUser("UPARTNER", slackdouble.User{Name: "partner", Foreign: true})
	for name, change := range map[string]func(string){
		"shared":  w.Share,
		"foreign": func(channel string) { w.Join(channel, "UPARTNER") },
		"demoted": func(string) { w.SetUser(slackUser(reviewer), slackdouble.User{Guest: true}) },
	} {
		channel := "C" + strings.ToUpper(name)
		w.AddChannel(channel, slackdouble.Channel{Kind: "channel", Members: []string{slackUser(asker), slackdouble.Bot}})
		if name == "demoted" {
			o.bring(channel, reviewer)
		}
		skills := func() string { return o.next(channel, o.mention(channel, asker, "!skills")).text }
		require.Contains(t, skills(), releasePost)
		change(channel)
		require.Contains(t, skills(), "can't use the team's skills", name)
	}
}

func TestSlackCatchesUpOnlyAsFarAsConfigured(t *testing.T) {
	o, w := newSlackOffice(t, `catch_up = "1m"`)
	o.say(o.open(""), post{user: asker, text: "Hello"})
	answer := o.next("DASKER", "")
	o.stop()
	o.react("DASKER", asker, answer.id, "👎")
	stale := o.open("stale")
	o.mention(stale, asker, "Too old")
	w.Age(stale, 2*time.Minute)
	o.start()
	o.next("DASKER", "")
	require.Equal(t, []string{"down"}, o.votes())
	o.requireQuiet(2)
}

func TestAnAnswerWhoseStreamedMessageWasDeletedStillComes(t *testing.T) {
	o, _ := newSlackOffice(t)
	more := o.model.dictate("Half")
	partial := o.begun(o.mention(o.general, asker, "Hello"))
	o.remove(o.general, partial.id)
	more <- " and half."
	close(more)
	require.Equal(t, "Half and half.", o.next(o.general, partial.thread).text)
}

func TestAnOversizeFileIsNotDownloaded(t *testing.T) {
	o, w := newSlackOffice(t)
	for _, file := range []attached{{name: "a.pdf", claimed: 21 << 20}, {name: "talk.mp4", data: []byte("film")}} {
		require.Contains(t, o.next(o.general, o.say(o.general, post{user: asker, to: theBot, file: file})).text, "I can't read "+file.name)
	}
	require.Zero(t, w.Report().Calls["download"])
}

func TestSwappedSlackTokensAreAClearError(t *testing.T) {
	tm := newTeam(t)
	tm.configure(onSlack(t, tm).config())
	tm.env = append(tm.env, "APP_TOKEN="+slackdouble.BotToken)
	require.Contains(t, tm.try("", "serve").stderr, "slack.app_token needs one that starts with xapp-")
	tm.env = append(tm.env, "BOT_TOKEN="+slackdouble.AppToken)
	require.Contains(t, tm.try("", "serve").stderr, "slack.bot_token needs the one that starts with xoxb-")
}

// This drives the adapter itself, since the binary would take Slack's 30 seconds to notice.
func TestADeadSlackConnectionIsNoticed(t *testing.T) {
	w := onSlack(t, newTeam(t)).(*workspace)
	direct := w.open("")
	adapter := slack.New(slack.Config{
		APIURL: w.APIURL, BotToken: slackdouble.BotToken, AppToken: slackdouble.AppToken, Silence: time.Second, Log: slog.New(slog.DiscardHandler),
	})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	position, heard := "", make(chan string, 10)
	go func() {
		defer close(heard)
		_ = adapter.Run(ctx, adapters.Link{
			Receive: func(event adapters.Event) (<-chan struct{}, error) { heard <- event.Text; return nil, nil },
			Online:  func() <-chan struct{} { return nil },
			Load:    func(string) (string, error) { return position, nil },
			Save:    func(_, value string) error { position = value; return nil },
		})
	}()
	for w.Report().Calls["conversations.history"] == 0 && ctx.Err() == nil {
		w.wait(ctx)
	}
	w.Freeze()
	w.say(direct, post{user: asker, text: "Anyone there?"})
	require.Equal(t, "Anyone there?", <-heard)
}

func TestInitWritesAConfigAndPrintsTheManifest(t *testing.T) {
	tm := newTeam(t)
	require.Contains(t, tm.try("", "init", "--slack-admin", "@me").stderr, `slack.admins has "@me"`)
	require.JSONEq(t, slack.Manifest(), tm.run("init", "--slack-admin", "U01", "--model", `a "quoted" name`))
	require.Contains(t, tm.try("", "serve").stderr, "AZUBI_SLACK_BOT_TOKEN isn't set")
	require.Contains(t, tm.try("", "init", "--model", "other").stderr, "exists already")
	require.JSONEq(t, slack.Manifest(), tm.run("init"))
}
