package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A lessonPlay gives the listener random lessons, failures and crashes.
type lessonPlay struct {
	*session
	random *rand.Rand
	// said is all that the bot has said.
	said []line

	mu sync.Mutex
	// lessons and faults are by message. The faults come first, one for each call.
	lessons map[string][]lesson
	faults  map[string][]string
	crash   chan struct{}
}

var lessonMark = regexp.MustCompile(`mark\d+x\d+`)

func (p *lessonPlay) answerListen(r request) reply {
	p.mu.Lock()
	lessons, fault := p.lessons[r.said()], ""
	if faults := p.faults[r.said()]; len(faults) > 0 {
		fault, p.faults[r.said()] = faults[0], faults[1:]
	}
	p.mu.Unlock()
	switch fault {
	case "prose":
		return reply{text: "Understood!"}
	case "refusal":
		return reply{status: http.StatusBadRequest}
	case "outage":
		return reply{status: http.StatusUnauthorized}
	case "crash":
		p.crash <- struct{}{}
		return hangs(r)
	}
	return teaches(lessons...)(r)
}

// invent returns a message whose lessons each have a marked word of their own.
func (p *lessonPlay) invent(step int) (text string, crashes bool) {
	random := p.random
	var lessons []lesson
	text = fmt.Sprint("Message ", step)
	for i := range random.IntN(4) {
		mark := fmt.Sprintf("mark%dx%d", step, i)
		text += " " + mark
		lessons = append(lessons, lesson{
			Kind: oneOf(random, "rule", "rule", "fact", "taste", "procedure", "problem"), Lasting: oneOf(random, "yes", "yes", "unsure", "no"),
			Text:  mark + oneOf(random, " holds.", " is 12 euros.", " `<b>`", strings.Repeat(" and on", 80), " has the key sk-"+"a1b2c3d4e5f6g7h8i9j0k1l2"),
			Quote: oneOf(random, mark, mark, "never said"), Skill: oneOf(random, "", releasePost, "house-rules", "no-such-skill", "reisekosten", "meeting-minutes"),
			Subject: oneOf(random, "", "Quince", "?"), Relation: oneOf(random, "new", "new", "same", "contradicts"), Number: random.IntN(5) - 1,
		})
	}
	faults := oneOf(random, nil, nil, nil, []string{"crash"}, []string{"outage", "outage"}, []string{"prose", "prose"}, []string{"refusal", "refusal"}, []string{"outage", "prose", "prose"})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lessons[text], p.faults[text] = lessons, faults
	return text, slices.Contains(faults, "crash")
}

// restart ends a chat in good order, once all its work is done.
func (p *lessonPlay) restart() {
	p.said = append(p.said, p.end()...)
	p.session = p.chat()
}

func (p *lessonPlay) step(step int) {
	text, crashes := p.invent(step)
	e := oneOf(p.random, event{}, event{Thread: "a"}, event{Thread: "a", User: "u2"}, event{Kind: "direct"}, event{Channel: "board", Kind: "private", Thread: "b"})
	if e.Text = text; !crashes {
		p.said = append(p.said, p.send(e)...)
		return
	}
	p.restart() // so that the crash loses no line that was printed and not yet read
	p.start(e)
	<-p.crash
	_ = p.process.Process.Kill()
	for l := (line{}); p.out.Decode(&l) == nil; l = (line{}) {
		p.said = append(p.said, l)
	}
	p.kill()
	p.session = p.chat()
	p.restart()
}

func TestEachLastingLessonIsKeptAskedAboutOrRefusedAloud(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			tm := newTeamWithSkills(t)
			tm.configure(fmt.Sprintf("[learning]\ncareful = %v", seed == 2))
			tm.run("skills", "mark", "reisekosten", "locked")
			tm.after(event{User: "admin", Text: "!archive meeting-minutes"})
			p := &lessonPlay{
				session: tm.chat(), random: rand.New(rand.NewPCG(seed, 14)),
				lessons: map[string][]lesson{}, faults: map[string][]string{}, crash: make(chan struct{}, 1),
			}
			tm.model.on(listen, p.answerListen)
			for step := range 60 {
				p.step(step)
			}
			p.restart()
			p.said = append(p.said, p.end()...)
			p.check(t, seed == 2)
		})
	}
}

func (p *lessonPlay) check(t *testing.T, careful bool) {
	kept := p.run("notes", "list", "--all", "--json") + p.run("review", "list", "--json")
	for _, record := range decodeLines[struct {
		Table string
		Value any
	}](t, p.run("export")) {
		if record.Table == "documents.revisions" || record.Table == "proposals" {
			kept += fmt.Sprint(record.Value)
		}
	}
	var asked, refused string
	questions := map[string]map[string]bool{}
	for _, l := range p.said {
		if l.Kind == "question" && lessonMark.MatchString(l.Text) {
			asked += l.Text
			if questions[l.Event] == nil {
				questions[l.Event] = map[string]bool{}
			}
			questions[l.Event][l.ID] = true
			require.Len(t, questions[l.Event], 1, "a message draws one question")
		}
		for paragraph := range strings.SplitSeq(l.Text, "\n\n") {
			if l.Kind == "notice" && strings.Contains(paragraph, "I couldn't keep") {
				refused += paragraph
			}
		}
	}
	for _, lessons := range p.lessons {
		for _, l := range lessons {
			if mark := lessonMark.FindString(l.Text); l.Lasting != "no" {
				require.True(t, strings.Contains(kept+asked+refused, mark), "%+v was lost", l)
			}
		}
	}
	require.Equal(t, careful, !lessonMark.MatchString(kept), "only a careful bot keeps nothing unasked")
	require.NotEmpty(t, asked)
	require.NotEmpty(t, refused)
}
