package e2e

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// readers print what a team has stored. Beside each database in testdata is what they printed when it was made.
var readers = []string{
	"skills list", "skills history writing/release-post", "skills search release post", "notes list --all", "notes subjects", "feedback list",
	"tickets list", "review list", "runs list --limit 1000", "people list", "audit", "parked list",
}

// readAll prints its times in UTC, like the saved output.
func (tm *team) readAll() (output string) {
	inUTC := *tm
	inUTC.env = append(slices.Clone(tm.env), "TZ=UTC")
	for _, reader := range readers {
		output += inUTC.run(append(strings.Fields(reader), "--json")...)
	}
	return output
}

func (tm *team) packDatabase(file string) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := io.WriteString(writer, tm.read("data/azubi.db"))
	require.NoError(tm.t, errors.Join(err, writer.Close(), os.MkdirAll(filepath.Dir(file), 0o750)))
	require.NoError(tm.t, os.WriteFile(file, packed.Bytes(), 0o600))
}

// unpackDatabase returns the path at which it has put the team's database.
func (tm *team) unpackDatabase(file string) string {
	packed, err := os.ReadFile(file)
	require.NoError(tm.t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(tm.t, err)
	database, err := io.ReadAll(reader)
	require.NoError(tm.t, err)
	return tm.write("data/azubi.db", string(database))
}

// A database in testdata is never changed or removed: later releases have to open it.
func TestTheDatabasesOfAllReleasesOpenWhole(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("testdata/*.db.gz")
	require.NotEmpty(t, files)
	for _, file := range files {
		printed, err := os.ReadFile(strings.TrimSuffix(file, "db.gz") + "jsonl")
		require.NoError(t, err)
		tm := newInstallation(t)
		tm.unpackDatabase(file)

		then, now := decodeLines[fields](t, string(printed)), decodeLines[fields](t, tm.readAll())
		require.Len(t, now, len(then))
		for i := range then {
			require.Subset(t, now[i], then[i], "fields may be added, and none may change")
		}
		require.Contains(t, tm.run("doctor", "--quick", "--json"), `"check":"database","result":"ok"`)
		require.Contains(t, tm.run("skills", "show", duplicate), rule, "the merged name still resolves")

		s := tm.chat()
		require.Equal(t, "unfinished", s.nextOf("answer").Event)
		require.Empty(t, s.send(event{ID: "first", Text: releaseRequest}), "a redelivery is still known")
		s.send(event{Thread: "first", Text: "And what about Quince?"})
		for _, part := range []string{releaseRequest, rule, "pays by transfer", "Be kind."} {
			require.Contains(t, tm.model.prompt().text(), part)
		}
		require.Contains(t, s.ask("u1", "!schedules").Text, "Post the open tickets")
		s.end()
	}
}

func (s *session) nextOf(kind string) line {
	for {
		if l := s.next(); l.Kind == kind {
			return l
		}
	}
}

// With AZUBI_TEST_SAVE=format-N, this saves the database for the test above.
// It lacks the few tables that only a failure, a cap, retention or Matrix's sync fills.
func TestEveryKindOfRecordCanBeMadeThroughTheBinary(t *testing.T) {
	tm := newTeamWithSkills(t)
	fillSkills(tm)
	o := tm.openOffice(t, onSlack, "log_level = 'debug'\n[review]\nschedule = '@every 1s'")
	o.ask("Hello")
	project := o.join("project")
	question := o.next(project, "")
	o.react(project, asker, question.id, "✅")
	o.changed(project, question, "whole team")
	o.awaitLog("kind=review.hour")
	o.stop()
	fillTalk(tm)
	fillUnfinished(tm)
	tm.run("compact")
	exported := tm.run("export")
	for table := range strings.FieldsSeq(`audit cards cards.daily cards.digest channels channels.subjects conversations conversations.current
		conversations.entries conversations.erased conversations.files conversations.holders conversations.openings documents documents.categories documents.checks
		documents.examples documents.files documents.learnings documents.names documents.passes documents.predecessors documents.ranking documents.revisions
		documents.summaries documents.upstreams documents.usage decisions dream.fingerprints dream.verdicts gate inbox inbox.reactions inbox.receipts inbox.threads
		jobs jobs.agenda jobs.appointments learning.fresh learning.results learning.undoable listener.unheard logger.waiting mirror outbox
		outbox.messages outbox.posts people people.handles people.languages proposals proposals.open questions questions.approvals questions.latest restored
		runs runs.calls runs.days runs.feedback runs.spending schedules subjects subjects.aliases subjects.shelves subjects.spellings tickets tickets.open votes.heeded`) {
		if !strings.Contains(exported, `{"table":"`+table+`"`) {
			t.Error("no record in", table)
		}
	}
	if name := os.Getenv("AZUBI_TEST_SAVE"); name != "" {
		tm.packDatabase("testdata/" + name + ".db.gz")
		require.NoError(t, os.WriteFile("testdata/"+name+".jsonl", []byte(tm.readAll()), 0o600))
	}
}

func fillSkills(tm *team) {
	tm.run("backup", "saved.tgz")
	tm.run("restore", "saved.tgz")
	tm.model.on("summary", saysJSON(fields{"summary": "Does its job.", "requests": []string{"Do the job"}}))
	tm.model.on("cases", saysJSON(fields{"requests": []string{"Refund A", "Refund B", "Refund C"}}))
	tm.write("added/"+duplicate+"/notes.txt", "A bundled file.")
	tm.addDuplicate()
	tm.after(event{Text: "!learn " + duplicate + ": " + rule})
	tm.run("dream")
	tm.run("review", "approve", "p1")
	tm.passes("u1", only(tm.t, "question", tm.after(event{Text: "!teach refund: " + refunds})))
	tm.passes("admin", only(tm.t, "card", tm.after(event{Text: "!policy Be kind."})))
	tm.after(event{Text: "!archive meeting-minutes"})
	tm.sync()
}

func fillTalk(tm *team) {
	tm.configure(newToolServer(tm.t).config("green = ['echo']"))
	answer := only(tm.t, "answer", tm.after(event{ID: "first", Text: releaseRequest}))
	tm.after(event{Type: "reaction", User: "u2", Target: answer.ID, Emoji: "👍"})
	tm.after(event{Type: "reaction", User: "u3", Target: answer.ID, Emoji: "👎"})
	tm.after(event{Text: "!remember Quince: pays by card"})
	tm.model.on("compare", says(`{"relation":"contradicts","number":1}`))
	for _, text := range []string{"!remember Quince: pays by transfer", "!alias Quince: QCE", "!bind Quince", "!feedback The price list is old", "!schedule 0 9 1 1 *: Post the open tickets"} {
		tm.after(event{Text: text})
	}
	tm.after(event{Kind: "direct", Channel: "dm-u2", User: "u2", Text: "!remember Ich mag kurze Antworten"})
	tm.after(event{Text: "Read it", File: map[string]string{"name": "a.txt", "text": "Some text."}})
	tm.after(event{ID: "regretted", Text: "Never mind"})
	tm.after(event{Type: "deletion", Target: "regretted"})
	tm.model.finds("offer", "Quince")
	tm.model.on(turn, says(offer))
	tm.after(event{Text: "Write an offer to Quince"})
	for _, tool := range []string{"tools__echo", "tools__send"} {
		tm.model.on(turn, calls(tool, fields{"text": "quince"}))
		tm.after(event{Text: "Use the tool"})
	}
}

// fillUnfinished leaves work that waits for the model, and a turn that a crash has cut off.
func fillUnfinished(tm *team) {
	tm.configure("")
	tm.model.on(turn, says(offer))
	tm.model.on(listen, nil)
	tm.model.on("look", nil)
	answer := only(tm.t, "answer", tm.after(event{Text: "Write an offer"}))
	tm.after(event{Thread: answer.Thread, Text: "Never name a price"})
	tm.model.on("compare", nil)
	tm.after(event{Text: "!remember Quince: pays within a week"})
	began, s := tm.model.hang(), tm.chat()
	s.start(event{ID: "unfinished", Text: "Still being answered"})
	<-began
	s.kill()
}
