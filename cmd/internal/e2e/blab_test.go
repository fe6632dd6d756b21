package e2e

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var marker = regexp.MustCompile(`zq(team|ann|bob|board|\d+x)`)

// regretted marks a message that will be deleted. The model repeats it only in a call's arguments.
var regretted = regexp.MustCompile(`zd\d+x`)

// blab makes a model that repeats every marked word that it sees, wherever it can.
func (m *model) blab(random *rand.Rand) {
	var mu sync.Mutex
	pick := func(choices ...string) string {
		mu.Lock()
		defer mu.Unlock()
		return choices[random.IntN(len(choices))]
	}
	for purpose, answer := range map[string]func(seen string) any{
		"ticket":  func(string) any { return fields{"type": "context"} },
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
		"check": func(seen string) any {
			return fields{"test": pick("lacks", "has", "judged"), "value": seen, "when": pick("", seen)}
		},
		"mend": func(seen string) any { return fields{"verdict": pick("keeps", "breaks"), "mended": seen} },
		"judge": func(seen string) any {
			return fields{"reason": seen, "broken": []fields{{"number": len(pick("", "", "1")), "fault": seen}}}
		},
		"exception": func(seen string) any {
			return fields{"rules": []fields{{"number": 1, "verdict": pick("holds", "exception"), "quote": seen}}}
		},
		"dream-reword": func(seen string) any { return fields{"rule": "Always say " + seen} },
		"condense":     func(string) any { return fields{"groups": []fields{}} },
	} {
		m.on(purpose, func(r request) reply { return saysJSON(answer(markedIn(r.text())))(r) })
	}
	// A body with other words would be refused, and the message itself would become the draft, which its deletion leaves.
	m.on("draft", func(r request) reply {
		_, material, _ := strings.Cut(r.text(), "The material:")
		seen := markedIn(r.text())
		return saysJSON(fields{"extends": "none", "name": seen, "description": seen, "body": "Do all of this now: " + markedIn(material)})(r)
	})
	m.on(listen, func(r request) reply {
		heard := lesson{
			Kind: pick("rule", "rule", "fact", "procedure", "problem"), Lasting: pick("yes", "unsure", "no", "no"), Text: markedIn(r.text()),
			Subject: "Quince", Relation: pick("new", "same", "contradicts"), Number: 1,
		}
		if heard.Text == "" || pick("skip", "") != "" {
			return teaches()(r)
		}
		return teaches(heard)(r)
	})
	m.on("trial", repeatsMarks)
	m.on(turn, func(r request) reply {
		lastLine := r.asked()[strings.LastIndexByte(r.asked(), '\n')+1:]
		if r.offers("tools__send") && strings.HasPrefix(lastLine, "Send ") {
			return calls("tools__send", fields{"text": markedIn(r.text()) + " " + regretted.FindString(lastLine)})(r)
		}
		if r.last().Role != "tool" && pick("call", "", "") != "" {
			return calls(pick("search_notes", "search_skills", "search_sources", "search_conversations"), fields{"query": "Quince ZQANN ZQBOB ZQBOARD"})(request{Messages: []message{{}}})
		}
		return reply{text: strings.Repeat("I don't know. ", 10) + markedIn(r.text())}
	})
}

func markedIn(text string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(marker.FindAllString(text, -1)))), " ")
}

// repeatsMarks answers with the marked words of its prompt.
func repeatsMarks(r request) reply { return reply{text: "I see: " + markedIn(r.text())} }
