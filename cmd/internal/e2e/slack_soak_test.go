package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"azubi/cmd/internal/slackdouble"
)

// soakVariable sets the number of requests, and has the test hold each acknowledgement to a second. That needs an idle machine.
const soakVariable = "AZUBI_TEST_SOAK"

func TestASoakOfSlackLosesAndDoublesNoRequest(t *testing.T) {
	requests, err := strconv.Atoi(os.Getenv(soakVariable))
	timed := err == nil
	if !timed {
		requests = 150
	}
	tm := newTeam(t)
	w := onSlack(t, tm).(*workspace)
	w.SetBehind(10 * time.Minute)
	var channels []string
	for i := range 50 {
		channels = append(channels, w.openWith(fmt.Sprintf("C%02d", i), map[bool]string{true: "im", false: "channel"}[i%5 == 4]))
	}
	// One channel refuses all replies, and one can't be looked into until the end.
	refusing, throttled := w.openWith("CREFUSING", "channel"), channels[0]
	trouble := slackdouble.Trouble{Speed: 20, Chance: 0.02, Always: map[string]string{
		"chat.postMessage " + refusing: "is_inactive", "conversations.members " + throttled: "ratelimited",
	}}
	tm.model.on(turn, func(r request) reply { return reply{text: "Done: " + r.asked()[strings.LastIndex(r.asked(), "\n")+1:]} })
	o := &office{platform: w, read: map[string]bool{}}
	tm.configure("[limits]\nturns_per_hour = 100000\n" + w.config())
	o.server = tm.serve(o.ready())
	w.Make(trouble)

	dice, wanted := rand.New(rand.NewPCG(1, 1)), map[string][]string{}
	answers := func(channel string) (texts []string) {
		for _, s := range o.shown(channel) {
			texts = append(texts, s.text)
		}
		return texts
	}
	answered := func(but string) bool {
		for channel, texts := range wanted {
			shown := answers(channel)
			if behind := len(shown) < len(texts) || strings.Contains(strings.Join(shown, ""), "…"); behind && channel != but {
				return false
			}
		}
		return true
	}
	t.Cleanup(func() {
		for channel, texts := range wanted {
			assert.ElementsMatch(t, texts, answers(channel), channel)
		}
	})
	const round = 50
	for i := range requests {
		channel, text := channels[dice.IntN(len(channels))], fmt.Sprint("request ", i)
		o.mention(channel, asker, text)
		wanted[channel] = append(wanted[channel], "Done: "+text)
		switch i % round {
		case 10:
			o.mention(refusing, asker, "in vain")
		case 30: // the rest of the round is written while there is no connection
			[]func(){w.Drop, w.Refresh, o.kill}[i/round%3]()
		case round - 1:
			if i/round%3 == 2 {
				o.server = tm.serve("slack: connected")
			}
			o.until(func() bool { return answered(throttled) })
		}
	}
	w.hurry()
	o.until(func() bool { return answered("") && w.Report().Unacked == 0 })
	o.stop()
	o.start() // which would bring up any repeat
	for _, channel := range channels {
		o.say(channel, post{user: asker, to: theBot, text: "last"})
		wanted[channel] = append(wanted[channel], "Done: last")
	}
	o.until(func() bool { return answered("") })

	report := w.Report()
	t.Logf("%d requests, %d envelopes, %d connections, 429s %v, slowest acknowledgement %s", requests, report.Acked, report.Connections, report.Limited, report.SlowestAck)
	if timed {
		require.Less(t, report.SlowestAck, time.Second)
	}
}
