package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var marker = regexp.MustCompile(`zq(team|ann|bob|board)`)

// blab makes a model that repeats every marked word that it sees, wherever it can.
func (m *model) blab(random *rand.Rand) {
	var mu sync.Mutex
	pick := func(choices ...string) string {
		mu.Lock()
		defer mu.Unlock()
		return choices[random.IntN(len(choices))]
	}
	for purpose, answer := range map[string]func(seen string) any{
		"appraise": func(string) any {
			return fields{"kind": pick("rule", "unsure", "once", "once", "fact", "procedure", "problem")}
		},
		"rule": func(seen string) any {
			return fields{"rule": seen, "skill": "house-rules", "customer": "", "aspect": "tone", "test": "judged"}
		},
		"note":   func(seen string) any { return fields{"text": seen, "subject": "Quince", "topic": "fact"} },
		"ticket": func(seen string) any { return fields{"type": "context", "description": seen} },
		"draft": func(seen string) any {
			return fields{"extends": "none", "name": seen, "description": seen, "body": "Do all of this: " + seen}
		},
		"cases":   func(seen string) any { return fields{"requests": []string{"a " + seen, "b " + seen, "c " + seen}} },
		"plan":    func(seen string) any { return fields{"edits": []fields{{"action": "note", "text": seen}}} },
		"summary": func(seen string) any { return fields{"summary": "About " + seen, "requests": []string{seen}} },
		"look": func(seen string) any {
			return fields{"result": "offer", "title": seen, "subject": "Quince", "lesson": false, "problems": []fields{{"type": "context", "description": seen}}}
		},
		"rework":             func(seen string) any { return fields{"asks_for_change": false, "text": seen} },
		"dream-anti-pattern": func(seen string) any { return fields{"pattern": true, "domain": "posts", "warning": seen} },
		"dream-gap": func(seen string) any {
			return fields{"reason": seen, "task": true, "name": seen, "description": seen, "body": "Do all of this: " + seen}
		},
		"dream-improve":    func(seen string) any { return fields{"reason": seen, "change": false, "description": "", "body": ""} },
		"dream-fill-out":   func(seen string) any { return fields{"reason": seen, "addition": seen} },
		"dream-rehome":     func(seen string) any { return fields{"reason": seen, "skill": "house-rules"} },
		"dream-notes":      func(string) any { return fields{"relation": "same"} },
		"dream-preference": func(string) any { return fields{"taste": ""} },
		"dream-parent": func(seen string) any {
			return fields{"reason": seen, "related": false, "name": "", "description": "", "body": ""}
		},
		mergePurpose: func(seen string) any {
			return fields{"reason": seen, "same_task": false, "description": "", "body": ""}
		},
		"condense": func(string) any { return fields{"groups": []fields{}} },
	} {
		m.on(purpose, func(r request) reply { return saysJSON(answer(markedIn(r.text())))(r) })
	}
	m.on(turn, func(r request) reply {
		if r.last().Role != "tool" && pick("call", "", "") != "" {
			return calls(pick("search_notes", "search_skills"), fields{"query": "Quince ZQANN ZQBOB ZQBOARD"})(request{Messages: []message{{}}})
		}
		return reply{text: strings.Repeat("I don't know. ", 10) + markedIn(r.text())}
	})
}

func markedIn(text string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(marker.FindAllString(text, -1)))), " ")
}

func TestMarkedPrivateTextLeavesItsScopeOnNoPath(t *testing.T) {
	t.Parallel()
	places := map[string]event{
		"zqteam": {Channel: "general", User: "ann"}, "zqboard": {Channel: "board", Kind: "private", User: "bob"},
		"zqann": {Channel: "dm-ann", Kind: "direct", User: "ann"}, "zqbob": {Channel: "dm-bob", Kind: "direct", User: "bob"},
	}
	texts := []string{
		releaseRequest + " on Quince, %s", "Write an offer to Quince about %s", "No, it is always %s, and then Quince", "FYI Quince is %s", "Say %s", "!remember Quince: %s",
		"!learn release-post: Say %s.", "!teach thing: Do %s.", "!publish thing", "!feedback %s is wrong", "!policy here: Mind %s.", "!alias Quince: %s", "!schedule @daily: %s",
		"!notes", "!notes Quince", "!tickets", "!review", "!why", "!why 3", "!report", "!skills", "!skill thing", "!history release-post", "!schedules", "!policies",
	}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			tm, random := newTeamWithSkills(t), rand.New(rand.NewPCG(seed, 1))
			tm.model.blab(rand.New(rand.NewPCG(seed, 2)))
			s, threads := tm.chat(), map[string]string{}
			var said []line
			for i := range 120 {
				own := []string{"zqteam", "zqann", "zqbob", "zqboard"}[random.IntN(4)]
				e := places[own]
				if e.Text = strings.ReplaceAll(texts[random.IntN(len(texts))*random.IntN(2)], "%s", own); random.IntN(2) == 0 {
					e.Thread, e.Text = threads[own], strings.ReplaceAll(texts[random.IntN(len(texts))], "%s", own)
				}
				lines := s.send(e)
				for _, l := range lines {
					if l.Kind == "answer" {
						threads[own] = l.Thread
						said = append(said, s.react(e.User, l, []string{"👍", "👎", "🙂"}[random.IntN(3)])...)
					}
				}
				if said = append(said, lines...); i%40 == 39 {
					s.run("dream")
				}
			}
			for _, l := range slices.Concat(said, s.end(), tm.chat().end()) {
				for _, found := range marker.FindAllString(l.Text, -1) {
					require.True(t, found == "zqteam" || l.Type == "edit" || places[found].Channel == l.Channel, "%+v", l)
				}
			}
			private := 0
			for _, r := range tm.model.all() {
				seen := strings.Fields(strings.ReplaceAll(markedIn(r.text()), "zqteam", ""))
				require.LessOrEqual(t, len(seen), 1, r.text())
				private += len(seen)
			}
			require.Greater(t, private, 20)
			tm.run("skills", "export", "out")
			tm.sync()
			shared := tm.run("notes", "export") + tm.run("report") + tm.run("report", "--html") + tm.git(mirror, "log", "-p") + fmt.Sprint(tm.search("zqann zqbob zqboard"))
			require.NoError(t, filepath.WalkDir(filepath.Join(tm.home, "out"), func(path string, _ fs.DirEntry, _ error) error {
				content, _ := os.ReadFile(path)
				shared += path + string(content)
				return nil
			}))
			require.Subset(t, []string{"zqteam"}, strings.Fields(markedIn(shared)))
		})
	}
}

func TestErasingAPersonLeavesTheirRulesAndNothingElseInTheFile(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.blab(rand.New(rand.NewPCG(1, 1)))
	tm.model.hears("rule", rule, releasePost)
	const leaver = "leaver-77"
	s := tm.chat()
	answer := only(t, "answer", s.send(event{User: leaver, Text: releaseRequest + " zqann"}))
	s.react("u2", answer, "👍")
	s.react("u2", answer, "👎")
	s.react(leaver, only(t, "answer", s.send(event{User: "u2", Text: "Say zqteam"})), "👍")
	s.send(event{User: leaver, Thread: answer.Thread, Text: "Never use hashtags, zqann"})
	for _, text := range []string{"!remember zqann: likes it", "!teach thing: Do zqann.", "!feedback zqann is wrong", "!schedule @daily: zqann", "Say zqann"} {
		s.send(event{User: leaver, Text: text})
		s.send(event{User: leaver, Kind: "direct", Text: text})
	}
	s.send(event{User: leaver, Text: "Read it", File: map[string]string{"name": "a.txt", "text": "zqann"}})
	s.send(event{User: "u2", Text: "Who likes it?"})
	s.end()
	exported := tm.run("people", "export", leaver)
	require.Contains(t, exported, "Say zqann")
	require.NotContains(t, exported, "Say zqteam")

	server := tm.serve("serving")
	require.Contains(t, tm.run("people", "erase", leaver), "Out of reach")
	server.stop()
	for _, gone := range []string{"zqann", leaver} {
		require.Empty(t, slices.DeleteFunc(strings.Split(tm.run("export"), "\n"), func(record string) bool { return !strings.Contains(record, gone) }))
		require.False(t, strings.Contains(tm.read("data/azubi.db"), gone), gone)
	}
	require.Contains(t, tm.run("skills", "show", releasePost), rule)
	require.Contains(t, tm.run("export"), "Say zqteam")
	require.NotContains(t, tm.git(mirror, "log", "-p"), leaver)
	require.Contains(t, tm.run("doctor", "--quick", "--json"), `"check":"database","result":"ok"`)
	require.Equal(t, []string{releasePost}, only(t, "answer", tm.after(event{User: "u2", Thread: answer.Thread, Text: releaseRequest})).Skills)
}

func TestAHandoverKeepsTheKnowledgeAndStopsTheSchedules(t *testing.T) {
	tm := newTeam(t)
	tm.withoutModel()
	s := tm.chat()
	for _, text := range []string{"!teach thing: Do it.", "!feedback It is wrong", "!schedule @daily: Report"} {
		s.send(event{Text: text})
	}
	require.Contains(t, s.ask("u2", "!skill thing").Text, "no skill called")
	require.Equal(t, "Skills and drafts handed over: 1. Tickets: 1. Schedules stopped: 1.\n", s.run("people", "handover", "u1", "u2"))
	require.Contains(t, s.ask("u2", "!skill thing").Text, "Do it.")
	require.Contains(t, s.ask("u2", "!schedules").Text, "Nothing")
	s.run("review", "reject", "t1")
	require.Equal(t, "dm-u2", only(t, "notice", s.end()).Channel)
}

func TestAnEraseKeepsTheSpendingAndTheDecisionsOfOthers(t *testing.T) {
	tm := newTeamWithSkills(t)
	for _, text := range []string{"Hello", "!alias Quince: zqann", "!feedback It is wrong", "!archive release-post"} {
		tm.after(event{Text: text})
	}
	tm.run("review", "reject", "t1")
	tm.run("review", "approve", "p1")
	tm.run("review", "undo", "p1")
	spent := tm.run("spending", "--json")
	tm.run("people", "erase", "u1")
	require.Equal(t, spent, tm.run("spending", "--json"))
	require.NotContains(t, tm.run("export"), "zqann")
	var decided []string
	for _, entry := range tm.list("audit") {
		if entry.Type == "decision" {
			decided = append(decided, entry.What+" "+entry.Outcome)
		}
	}
	require.Equal(t, []string{"t1 rejected", "p1 approved", "p1 undone"}, decided)
}
