package e2e

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABackupOfARunningBotRestoresWithoutRepeatingAnything(t *testing.T) {
	tm, server := newTeamWithTools(t, "")
	s := tm.chat()
	s.ask("u1", "!learn release-post: "+rule)
	question := only(t, "question", s.send(event{Text: "Send it"}))
	began := s.model.hang()
	s.start(event{Text: "Still being answered"})
	<-began
	tm.run("backup", "saved.tgz")
	require.Contains(t, tm.try("", "restore", "saved.tgz").stderr, "stop it first")
	s.kill()
	tm.model.on(turn, says("Here you are."))
	tm.passes("u1", question)
	tm.after(event{Text: "!learn release-post: Too late."})

	whole := tm.read("saved.tgz")
	tm.write("cut.tgz", whole[:len(whole)-9])
	require.Contains(t, tm.try("", "restore", "cut.tgz").stderr, "nothing has changed")
	require.Equal(t, 3, tm.skill(releasePost).Revision)

	tm.run("restore", "saved.tgz")
	require.Equal(t, 2, tm.skill(releasePost).Revision)
	require.Empty(t, tm.passes("u1", question))
	require.Len(t, server.texts(), 1)
}

func TestAfterARestoreSlacksHistoryIsNotAnsweredAgain(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	o.run("backup", "saved.tgz")
	o.ask("Hello")
	o.stop()
	o.run("restore", "saved.tgz")
	o.start()
	o.requireQuiet(1)
}

func TestScheduledBackupsRotate(t *testing.T) {
	tm := newTeam(t)
	tm.configure("[backup]\nschedule = '@every 1s'\nkeep = 1")
	tm.write("data/backups/mine.tar.gz", "not Azubi's")
	tm.serve("backed up", "backed up").stop()
	files, err := filepath.Glob(filepath.Join(tm.data, "backups", "*.tar.gz"))
	require.NoError(t, err)
	require.Len(t, files, 2)
	tm.run("--data", "elsewhere", "restore", files[0])
}

func TestADamagedFileIsRefusedUntouched(t *testing.T) {
	tm := newTeamWithSkills(t)
	whole := tm.read("data/azubi.db")
	pages := 2 * os.Getpagesize()
	for name, content := range map[string]string{
		"text": "not a database", "cut short": whole[:pages+100], "overwritten": whole[:pages] + strings.Repeat("\xab", len(whole)-pages),
		"zeroed": whole[:pages] + strings.Repeat("\x00", len(whole)-pages),
	} {
		tm.write("bad/azubi.db", content)
		for _, command := range []string{"serve", "doctor"} {
			r := tm.try("", "--data", "bad", command)
			require.Equal(t, 1, r.status, name)
			require.Contains(t, r.stderr+r.stdout, "damaged", name)
			require.True(t, content == tm.read("bad/azubi.db"), name)
		}
	}
}

func TestAFullDiskIsAClearErrorAndDamagesNothing(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.write("big/large/SKILL.md", skillFile("Large.", "Text."))
	tm.write("big/large/data.bin", strings.Repeat("x", 8<<20))
	command := tm.command()
	command.Path, command.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f 4096 && exec "$0" skills import big`, tm.binary}
	output, err := command.CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(output), "is its disk full?")
	require.Len(t, tm.list("skills", "list"), 7)
	tm.run("skills", "import", "big")
}

func TestTheListenerTellsHealthAndCountsWithoutText(t *testing.T) {
	tm := newTeam(t)
	tm.configure("log_format = 'json'\nlog_level = 'debug'\n[monitoring]\nlisten = '0'")
	server := tm.serve()
	var logged struct{ Monitoring string }
	require.NoError(t, json.Unmarshal([]byte(server.awaitLog("serving")), &logged))
	require.Regexp(t, `^127\.0\.0\.1:`, logged.Monitoring)
	tm.after(event{Text: "Hello quince"})
	tm.model.on(turn, func(request) reply { return reply{status: http.StatusBadRequest, text: "I refuse quince"} })
	tm.after(event{Text: "Hello quince"})
	require.Equal(t, "ok\nok\n", get(t, logged.Monitoring, "/healthz")+get(t, logged.Monitoring, "/readyz"))
	metrics := get(t, logged.Monitoring, "/metrics")
	for _, want := range []string{`azubi_turns_total{outcome="ok"} 1`, `azubi_turns_total{outcome="failed"} 1`, `azubi_model_tokens_total{direction="in",purpose="turn"} 100`, `azubi_parked{kind="job"} 0`} {
		require.Contains(t, metrics, want)
	}
	server.stop()
	require.NotContains(t, metrics+strings.Join(server.unread, ""), "quince")
}

func get(t testing.TB, address, path string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+path, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, errors.Join(err, response.Body.Close()))
	return string(body)
}

func (tm *team) diagnoses() (failed []string) {
	for _, d := range decodeLines[row](tm.t, tm.try("", "doctor", "--json").stdout) {
		if d.Result != "ok" {
			failed = append(failed, d.Result+" "+d.Check)
		}
	}
	return failed
}

func TestTheDoctorNamesWhatIsWrong(t *testing.T) {
	o, _ := newSlackOffice(t, newToolServer(t).config("red = ['sned']"), "[tools.absent]\ncommand = ['no-such-program']")
	require.Equal(t, []string{"warning model: tools", "warning model: context", "warning model: listening", "failed slack: review channel", "failed tools.absent", "warning tools.tools"}, o.diagnoses())

	o.join("review", reviewer)
	o.configure(o.config() + "\n[learning]\ncareful = true")
	o.model.on(turn, func(r request) reply {
		if len(r.Tools) == 0 {
			return reply{status: http.StatusBadRequest, text: "the request exceeds the context size"}
		}
		return reply{tool: "get_time"}
	})
	require.Equal(t, []string{"failed model: context"}, o.diagnoses())
	o.run("doctor", "--quick")
}

func TestTheReportCountsAndKeepsPeoplesTextText(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	s.model.checks("lacks", "<script>`")
	s.react("u2", s.ask("u1", releaseRequest), "👍")
	s.followUp(s.ask("u1", "Fill in the Reisekosten"), "!learn reisekosten: No <script>alert(1)</script> *here*")
	s.end()
	s = s.chat()
	s.ask("u1", "<img src=x onerror=alert(1)> [what](javascript:x) is this?")
	report := s.ask("u2", "!report").Text
	for _, part := range []string{"| 3 | 33.3 | 0.0 |", "`" + releasePost + "`: 1 👍", "`office/reisekosten`: corrected 1×", "is this?` (1×)", "770 tokens", "Check: must not have `` <script>` ``. Applied 0"} {
		require.Contains(t, report, part)
	}
	require.NotContains(t, report, "u1")
	require.Equal(t, report+"\n", s.run("report"))
	page := s.run("report", "--html")
	require.Contains(t, page, "No &lt;script&gt;alert(1)&lt;/script&gt; *here*")
	require.NotRegexp(t, `<(script|img|a )`, page)
}

func TestNoCommandWritesOverAnUnrelatedFile(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.write("precious.txt", "Mine, and worth keeping.")
	for _, command := range []string{"report", "backup", "export"} {
		for _, file := range []string{"precious.txt", "data/azubi.db"} {
			require.Equal(t, 1, tm.try("", command, file).status)
		}
	}
	require.Equal(t, "Mine, and worth keeping.", tm.read("precious.txt"))
	for range 2 {
		tm.run("backup", "saved.tgz")
		tm.run("report", "--html", "report.html")
	}
}
