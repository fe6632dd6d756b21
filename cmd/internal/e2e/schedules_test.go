package e2e

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"azubi/adapters"
)

// A diary is a resident, and how much of what that has said was read.
type diary struct {
	*resident
	read int
}

func newDiary(t *testing.T) *diary {
	d := &diary{resident: newResident(t)}
	d.setChannel(adapters.Channel{ID: "general", Kind: adapters.Public})
	d.setChannel(chatWith(asker))
	return d
}

// after lets time pass, and returns what the bot has said since the last look.
func (d *diary) after(wait time.Duration) []saying {
	d.wait(wait)
	d.settle()
	news := d.sayings()[d.read:]
	d.read += len(news)
	return news
}

func (d *diary) say(channel, text string) []saying {
	d.receive(asker, channel, adapters.Event{Type: adapters.Message, Addressed: true, Text: text})
	return d.after(0)
}

func TestEachTurnKnowsTheAskersTime(t *testing.T) {
	s := newTeam(t).chat()
	answer := s.one(event{Text: "What is due in two hours?", Zone: "Asia/Kathmandu"})
	require.Regexp(t, `it is now \w+day, 20\d\d-\d\d-\d\d, \d\d:\d\d, in the time zone Asia/Kathmandu \(UTC\+05:45\)`, s.model.prompt().last().Content)
	s.followUp(answer, "And for me?")
	require.Contains(t, s.model.prompt().last().Content, ", 1", "the team's zone is that of noon")
	require.NotContains(t, s.model.prompt().last().Content, "Kathmandu")
	require.NotRegexp(t, `20\d\d-`, s.model.prompt().Messages[0].Content)
}

func TestTheBotConfirmsInPlainWordsAndShowsNoCron(t *testing.T) {
	s := newTeam(t).chat()
	s.model.on(turn, calls("schedule_work", fields{"cron": "30 9 * * 1", "request": "Post the open tickets"}))
	question := only(t, "question", s.send(event{Text: "Post the open tickets on Mondays at half past nine", Zone: "Europe/Berlin"}))
	const when = `every Monday at 09:30, next on Monday, 20\d\d-\d\d-\d\d at 09:30 \(Europe/Berlin\)`
	for _, text := range []string{question.Text, s.react("u1", question, "✅")[0].Text, s.ask("u1", "!schedules").Text} {
		require.Regexp(t, when, text)
		require.NotContains(t, text, "* *")
	}
	require.NotRegexp(t, `(?i)cron|\* \*`, s.ask("u1", "!help").Text+s.ask("u1", "!remind soon: Tea").Text)
	require.Contains(t, s.ask("u1", "!remind 2020-01-01 9:00: Tea").Text, "that time has passed")
}

func TestAReminderComesOnceInItsThreadAndNeedsNoModel(t *testing.T) {
	d := newDiary(t)
	confirmed := d.say("general", "!remind in 2 days: Call the <b>caterer</b>")[0]
	require.Empty(t, d.after(day))
	d.stop()
	d.wait(5 * day)
	d.start()
	reminders := d.after(0)
	require.Len(t, reminders, 1)
	require.Equal(t, []string{confirmed.Thread, "⏰ A reminder for asker:\n\nCall the \\<b\\>caterer\\</b\\>"}, []string{reminders[0].Thread, reminders[0].Text})
	require.Empty(t, d.after(400*day))
	require.Empty(t, d.model.got(turn))
	require.Contains(t, d.say("general", "!schedules")[0].Text, "Nothing is scheduled")
}

func TestAScheduledAnswerLeavesADirectChatAsItIs(t *testing.T) {
	d, direct := newDiary(t), chatWith(asker).ID
	d.say(direct, "Let us talk about quince")
	d.say(direct, "!schedule in 1 hour: List the medlars")
	d.model.on(turn, says("Three of them."))
	require.Equal(t, "Three of them.", d.after(time.Hour)[0].Text)
	require.NotContains(t, d.model.prompt().text(), "quince")
	d.say(direct, "Go on")
	require.Regexp(t, `(?s)quince.*List the medlars.*Three of them.*Go on`, d.model.prompt().text())
	require.Empty(t, d.after(day))
}

// watching has the model look at a status, and report it unless its last look had the same.
func (d *diary) watching() *atomic.Pointer[sdk.CallToolResult] {
	var status atomic.Pointer[sdk.CallToolResult]
	status.Store(toolSays("All is green."))
	d.stop()
	d.tools.addRaw("status", `{"type":"object"}`, func(string) *sdk.CallToolResult { return status.Load() })
	d.start()
	d.model.on(turn, func(r request) reply {
		switch seen := r.last().Content; {
		case r.last().Role != "tool":
			return call("tools__status", fields{})
		case strings.Contains(r.text(), "at the last look\">\n"+seen):
			return reply{text: "[unchanged]\n[skills: none]"}
		default:
			return reply{text: "Now: " + seen}
		}
	})
	return &status
}

func TestAWatchTellsOnlyOfChanges(t *testing.T) {
	d := newDiary(t)
	status := d.watching()
	first := d.say("general", "!watch every hour: Check the status")
	require.Contains(t, first[0].Text, "every hour, next on")
	require.Equal(t, "Now: All is green.", first[1].Text)
	require.Empty(t, d.after(time.Hour))
	require.Empty(t, d.after(time.Hour))
	require.Len(t, d.model.got(turn), 6)

	status.Store(toolSays("One is red."))
	require.Equal(t, "Now: One is red.", d.after(time.Hour)[0].Text)
	require.Contains(t, d.model.prompt().text(), "your last report\">\nNow: All is green.")
	require.Empty(t, d.after(time.Hour))

	d.model.on(turn, calls("search_conversations", fields{"query": "status"}))
	require.Equal(t, 2, strings.Count(d.say("general", "What did you find?")[0].Text, "Check the status"), "the silent looks are no conversations")
}

func TestAScheduleThatKeepsFailingPausesAndTellsItsOwnerOnce(t *testing.T) {
	d := newDiary(t)
	status := d.watching()
	d.say("general", "!watch every hour: Check the status")
	green := status.Swap(toolFails("HTTP 503"))
	require.Empty(t, d.after(time.Hour))
	require.Empty(t, d.after(time.Hour))
	told := d.after(time.Hour)
	require.Len(t, told, 1)
	require.Equal(t, chatWith(asker).ID, told[0].Channel)
	require.Contains(t, told[0].Text, "I've paused your schedule s1, since it doesn't work: its tools fail or are missing.")
	turns := len(d.model.got(turn))
	require.Empty(t, d.after(day))
	require.Len(t, d.model.got(turn), turns)
	require.Contains(t, d.say("general", "!schedules")[0].Text, "every hour, only changes, paused")

	status.Store(green)
	require.Contains(t, d.say(chatWith(asker).ID, "!resume s1")[0].Text, "s1 runs again")
	require.Empty(t, d.after(time.Hour), "it still knows what it saw")
	require.Len(t, d.model.got(turn), turns+2)
}

func TestAWatchKeepsNoNewsBack(t *testing.T) {
	d := newDiary(t)
	status := d.watching()
	d.say("general", "!watch every hour: Check the status")
	looks := call("tools__status", fields{})
	d.model.on(turn, steps(looks, reply{text: "Web: [unchanged]. Database: down!"}))
	require.Equal(t, "Web: unchanged. Database: down!", d.after(time.Hour)[0].Text)

	second := steps(looks, call("tools__status", fields{"of": "more"}), reply{text: "Still down, and I can't see why."})
	d.model.on(turn, func(r request) reply {
		if r.last().Role == "tool" {
			status.Store(toolFails("HTTP 503"))
		}
		return second(r)
	})
	require.Equal(t, "Still down, and I can't see why.", d.after(time.Hour)[0].Text)
}

func TestAWatchThatNoLongerLooksPauses(t *testing.T) {
	d := newDiary(t)
	d.watching()
	d.say("general", "!watch every hour: Check the status")
	d.model.on(turn, says("[unchanged]"))
	require.Empty(t, append(d.after(time.Hour), d.after(time.Hour)...))
	require.Contains(t, d.after(time.Hour)[0].Text, "I've paused your schedule")
}

func TestAWatchStaysOneAcrossAnApproval(t *testing.T) {
	d := newDiary(t)
	approve := func(said []saying) []saying {
		d.receive(asker, "general", adapters.Event{Type: adapters.Reaction, Target: said[len(said)-1].ID, Emoji: "✅"})
		return slices.DeleteFunc(d.after(0), func(s saying) bool { return s.Kind != adapters.Answer })
	}
	looks := call("tools__echo", fields{"text": "All is green."})
	d.model.on(turn, steps(looks, reply{text: "Green."}, looks, reply{text: "[unchanged]"}))
	require.Equal(t, "Green.", approve(d.say("general", "!watch every hour: Check the status"))[0].Text)
	require.Empty(t, approve(d.after(time.Hour)))
	require.Regexp(t, `(?s)your last report">\nGreen.*at the last look">\nAll is green`, d.model.prompt().text())
}

func TestAYesSetsTheTimeThatWasShown(t *testing.T) {
	d := newDiary(t)
	d.model.on(turn, calls("run_command", fields{"command": "!remind in 2 hours: Tea"}))
	asked := d.say("general", "Remind me of tea in two hours")
	d.wait(3 * time.Hour)
	d.receive(asker, "general", adapters.Event{Type: adapters.Reaction, Target: asked[len(asked)-1].ID, Emoji: "✅"})
	require.Contains(t, d.after(0)[0].Text, "that time has passed")
}
