package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/adapters"
	"azubi/dream"
	"azubi/skills/access"
	"azubi/storage"
)

// A new table goes into one of these two lists. If it can hold people's text,
// [plant] has to put some there, and each way of forgetting has to take it out.
var (
	tablesWithText = strings.Fields(`adapters.held audit channels.subjects conversations conversations.entries conversations.files conversations.openings
		decisions documents documents.checks documents.examples documents.names documents.passes documents.revisions documents.rules documents.summaries
		gate inbox inbox.parked learning.lines outbox outbox.parked proposals questions runs runs.calls runs.feedback schedules
		sources sources.log sources.names sources.passages subjects subjects.aliases subjects.shelves subjects.spellings tickets`)
	tablesWithoutText = strings.Fields(`adapters.state cards cards.daily cards.digest channels channels.private channels.seen
		console.links console.logins sources.synced
		conversations.current conversations.erased conversations.holders documents.categories documents.files documents.learnings documents.predecessors
		documents.ranking documents.upstreams documents.usage dream.fingerprints dream.verdicts forget.quotes format hints hints.ids inbox.reactions
		inbox.receipts inbox.threads index index.segments index.tools jobs jobs.agenda jobs.appointments jobs.queued learning.changed learning.fresh
		learning.results learning.undoable listener.unheard logger.waiting mirror outbox.messages outbox.openings outbox.posts
		people people.handles people.languages proposals.open questions.approvals questions.caused questions.held questions.latest questions.lines
		restored retention runs.days runs.spending sources.attached sources.corrections sources.tally sources.troubles
		tickets.open vectors vectors.models vectors.wishes votes.heeded warnings`)
)

// Talk is marked with both words. Only the first gets into what is taught.
const taught, passing = "zqann", "zd1x"

const day = 24 * time.Hour

func TestEveryTableIsKnownToTheTestOfForgetting(t *testing.T) {
	declaration := regexp.MustCompile(`(?:Table\[.*\]|Blobs) += "([^"]+)"`)
	var declared []string
	for _, folder := range []string{"adapters", "bot", "cmd", "dream", "skills", "storage"} {
		require.NoError(t, filepath.WalkDir(filepath.Join("../../..", folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			for _, match := range declaration.FindAllSubmatch(source, -1) {
				declared = append(declared, string(match[1]))
			}
			return err
		}))
	}
	require.ElementsMatch(t, declared, slices.Concat(tablesWithText, tablesWithoutText))
}

// A planting is a bot that has got one person's marked text by every path.
type planting struct {
	*resident
	messages []sent
	// reached has the tables that held marked text at some time.
	reached map[string]bool
}

type sent struct{ channel, id string }

// holding returns the records with a text, by table.
func (r *resident) holding(text string) map[string]string {
	found := map[string]string{}
	require.NoError(r.t, r.db.View(func(tx *storage.Tx) error {
		return tx.Records(func(record storage.Record) error {
			if whole := fmt.Sprintf("%s %s %s", record.Key, record.Value, record.Data); strings.Contains(strings.ToLower(whole), text) {
				found[record.Table] = whole
			}
			return nil
		})
	}))
	return found
}

func (p *planting) look() {
	for _, word := range []string{taught, passing} {
		for table := range p.holding(word) {
			p.reached[table] = true
		}
	}
}

func (p *planting) send(channel, thread, text string, files ...adapters.File) string {
	id := p.receive(asker, channel, adapters.Event{Type: adapters.Message, Addressed: true, Thread: thread, Text: text, Files: files})
	p.messages = append(p.messages, sent{channel, id})
	return id
}

// talk sends a message, and returns its id once all that follows from it is done.
func (p *planting) talk(channel, thread, text string, files ...adapters.File) string {
	id := p.send(channel, thread, text, files...)
	p.settle()
	p.look()
	return id
}

// mark puts an emoji on the bot's latest message of a kind.
func (p *planting) mark(user string, kind adapters.ReplyKind, emoji string) {
	for _, s := range slices.Backward(p.sayings()) {
		if s.Kind == kind {
			p.receive(user, s.Channel, adapters.Event{Type: adapters.Reaction, Target: s.ID, Emoji: emoji})
			break
		}
	}
	p.settle()
	p.look()
}

func plant(t *testing.T) *planting {
	const both = " " + taught + " " + passing
	p := &planting{resident: newResident(t), reached: map[string]bool{}}
	for _, channel := range []adapters.Channel{
		{ID: "general", Kind: adapters.Public}, {ID: "review", Kind: adapters.Public}, {ID: lostChannel, Kind: adapters.Public}, chatWith(asker), chatWith(reviewer),
	} {
		p.setChannel(channel)
	}
	p.model.blab(rand.New(rand.NewPCG(1, 1)))
	p.model.checks("lacks", "#")
	p.model.hears(lastingRule(rule, releasePost))
	thread := p.talk("general", "", releaseRequest+both)
	p.mark(member, adapters.Answer, "👍")
	p.mark(reviewer, adapters.Answer, "👎")
	p.talk("general", thread, "Never use hashtags"+both)
	p.model.hears(lastingRule("Never use emoji.", releasePost).lasts("unsure"))
	p.talk("general", thread, "Fewer emoji"+both)
	p.model.on(listen, teaches())

	for _, channel := range []string{"general", chatWith(asker).ID} {
		p.talk(channel, "", "Write an offer to Quince"+both)
		p.talk(channel, "", "Read it"+both, adapters.File{Name: passing + ".txt", Data: []byte(both)})
		p.talk(channel, "", "!keep", adapters.File{Name: taught + ".md", Data: []byte("Quince wants an offer from " + taught)})
		p.talk(channel, "", "What does Quince want?")
		for _, verdict := range []string{"✅", "❌", "🙂"} {
			p.talk(channel, "", "Send it"+both)
			p.mark(asker, adapters.Question, verdict)
		}
		p.mark(asker, adapters.Answer, "👎")
		for _, command := range []string{"!remember %s: likes it", "!alias %s: %s-co", "!feedback %s is wrong", "!schedule @daily: %s", "!teach %s: Do %s."} {
			p.talk(channel, "", strings.ReplaceAll(command, "%s", taught+channel))
		}
		p.mark(asker, adapters.Question, "✅")
	}
	p.talk("general", "", "!bind "+taught+"general")
	p.talk("general", "", "!policy Mind "+taught+".")
	p.receive(reviewer, chatWith(reviewer).ID, adapters.Event{Type: adapters.Message, Text: "!reject p1 Not " + taught})
	p.model.checks("lacks", taught)
	private := taught + chatWith(asker).ID
	for _, text := range []string{"!publish " + private, "!learn " + private + ": Never say " + taught, "!new", "Hello"} {
		p.talk(chatWith(asker).ID, "", text)
	}
	_, err := p.dream.Run(p.ctx, dream.Options{})
	require.NoError(t, err)

	p.plantUnfinished(both)
	return p
}

// plantUnfinished leaves a parked event, a parked reply, one that is yet to be sent, an open form, and a note that is yet to be compared.
func (p *planting) plantUnfinished(text string) {
	p.talk("general", "", "Read it"+text, adapters.File{Name: "a.txt", Ref: "poisoned"})
	require.NoError(p.t, p.link.Hold("form", asker+": "+taught))
	began, release := p.model.hold(turn, says(text))
	p.send(lostChannel, "", "Say"+text)
	<-began
	p.look()
	release()
	p.settle()
	p.setOffline(true)
	p.send("general", "", "!remember "+taught+"general: likes it a lot")
	p.send("general", "", "Say"+text)
	require.NoError(p.t, p.bot.Drain(p.ctx, p.Platform()))
	p.look()
}

func TestMarkedTextReachesJustTheTablesThatAreKnownToHoldText(t *testing.T) {
	require.ElementsMatch(t, tablesWithText, slices.Collect(maps.Keys(plant(t).reached)))
}

// requireOnlyIn fails if the text is in any other table.
func (r *resident) requireOnlyIn(text string, tables ...string) {
	r.t.Helper()
	found := r.holding(text)
	for _, table := range tables {
		delete(found, table)
	}
	require.Empty(r.t, found)
}

func TestDeletedMessagesStayOnlyInTheAuditLogOfCalls(t *testing.T) {
	p := plant(t)
	for _, message := range p.messages {
		p.receive(asker, message.channel, adapters.Event{Type: adapters.Deletion, Target: message.id})
	}
	require.NoError(t, p.bot.Drain(p.ctx, p.Platform()))
	p.settle()
	p.requireOnlyIn(passing, "runs.calls")
}

func TestPastRetentionTalkStaysOnlyWithWhatItTaughtAndInTheAuditLog(t *testing.T) {
	p := plant(t)
	p.wait(200 * day)
	p.model.on(turn, says("Here you are."))
	p.settle()
	require.NoError(t, p.bot.Expire(p.ctx, p.now().Add(-180*day)))
	p.requireOnlyIn(passing, "runs.calls", "documents.checks", "documents.examples")
	require.NotContains(t, p.holding(taught), "adapters.held")
	require.NotContains(t, p.holding(taught), "learning.lines")
}

func TestAnErasedPersonsTextIsInNoTable(t *testing.T) {
	p := plant(t)
	require.NoError(t, p.bot.Erase(simulatedAdmin, access.User(p.Platform(), asker), false))
	for _, text := range []string{taught, passing, `"` + asker + `"`, ":" + asker} {
		p.requireOnlyIn(text)
	}
}

func TestADeletedRequestIsGoneFromItsApprovedCallsRunToo(t *testing.T) {
	tm, _ := newTeamWithTools(t, "")
	question := only(t, "question", tm.after(event{ID: "regretted", Text: "Send it, because of zqann"}))
	answer := only(t, "answer", tm.passes("u1", question))
	tm.after(event{Type: "deletion", Target: "regretted"})
	require.NotContains(t, tm.run("runs", "list", "--json"), "zqann")

	asked := len(tm.model.all())
	tm.model.on(turn, says("Here you are."))
	tm.after(event{Type: "reaction", Target: answer.ID, Emoji: "👎"})
	tm.after(event{Type: "reaction", User: "u2", Target: answer.ID, Emoji: "👍"})
	tm.after(event{Thread: answer.Thread, Text: "And now?"})
	for _, prompt := range tm.model.all()[asked:] {
		require.NotContains(t, prompt.text(), "zqann")
	}
	require.NotContains(t, tm.run("export"), "zqann")
}

func TestARequestThatWaitsBehindADeletedOneDoesNotReadIt(t *testing.T) {
	s := newTeam(t).chat()
	began := s.model.hang()
	s.start(event{ID: "regretted", Text: "Say zqann"})
	<-began
	s.model.on(turn, says("Here you are."))
	s.start(event{ID: "next", Thread: "regretted", Text: "Hello"})
	s.start(event{Type: "deletion", Target: "regretted"})
	s.end()
	require.Contains(t, s.model.prompt().text(), "Hello")
	require.NotContains(t, s.model.prompt().text(), "zqann")
}

func TestDeletingARequestStopsTheSecondTryThatADownvoteBegan(t *testing.T) {
	s := newTeam(t).chat()
	answer := s.one(event{ID: "regretted", Text: "Say zqann", File: map[string]string{"name": "a.txt", "text": "Some text."}})
	began := s.model.hang()
	s.start(event{Type: "reaction", Target: answer.ID, Emoji: "👎"})
	<-began
	require.Empty(t, s.send(event{Type: "deletion", Target: "regretted"}))
	require.NotContains(t, s.run("export"), "zqann")
}

func TestADownvoteOnADeletedRequestWithAFileStartsNoTurn(t *testing.T) {
	s := newTeam(t).chat()
	answer := s.one(event{ID: "regretted", Text: "Read it", File: map[string]string{"name": "a.txt", "text": "Some text."}})
	s.send(event{Type: "deletion", Target: "regretted"})
	require.Empty(t, s.react("u1", answer, "👎"))
}

func TestDeletingARequestWithdrawsTheQuestionOfItsSecondTry(t *testing.T) {
	s := newTeam(t).chat()
	answer := s.one(event{ID: "regretted", Text: "The printer zqann is broken"})
	s.model.on(turn, calls("file_ticket", fields{"type": "context", "description": "The printer zqann is broken"}))
	question := only(t, "question", s.react("u1", answer, "👎"))
	require.Contains(t, question.Text, "zqann")
	s.send(event{Type: "deletion", Target: "regretted"})
	require.Empty(t, s.react("u1", question, "✅"))
	require.Empty(t, s.list("tickets", "list"))
}

func TestACommandThatIsDeletedWhileItWaitsNeverRuns(t *testing.T) {
	s := newTeam(t).chat()
	began, release := s.model.hold(turn, says("Here you are."))
	s.start(event{ID: "slow", Text: "Hello"})
	<-began
	s.start(event{ID: "regretted", Thread: "slow", Text: "!remember Quince: zqann"})
	s.start(event{Type: "deletion", Target: "regretted"})
	s.ask("u2", "!help")
	release()
	s.end()
	require.NotContains(t, s.run("export"), "zqann")
}

func TestTheQuestionWhomAChannelTeachesOutlastsTheMessageBeforeIt(t *testing.T) {
	r := newResident(t)
	r.setChannel(adapters.Channel{ID: "board", Kind: adapters.Private})
	first := r.receive(asker, "board", adapters.Event{Type: adapters.Message, Addressed: true, Text: "Hello"})
	r.settle()
	said := r.sayings()
	require.Equal(t, adapters.Question, said[0].Kind)
	r.receive(asker, "board", adapters.Event{Type: adapters.Deletion, Target: first})
	r.settle()
	require.Equal(t, said, r.sayings())
}
