package e2e

import (
	"slices"
	"strings"
	"sync/atomic"
)

const listen = "listen"

// A lesson is as the model returns it.
type lesson struct {
	Kind     string `json:"kind"`
	Lasting  string `json:"lasting"`
	Text     string `json:"text"`
	Quote    string `json:"quote"`
	Skill    string `json:"skill"`
	Subject  string `json:"subject"`
	Topic    string `json:"topic,omitempty"`
	Relation string `json:"relation,omitempty"`
	Number   int    `json:"number,omitempty"`
}

func lastingRule(text, skill string) lesson {
	return lesson{Kind: "rule", Lasting: "yes", Text: text, Skill: skill}
}

func lastingFact(text, subject string) lesson {
	return lesson{Kind: "fact", Lasting: "yes", Text: text, Subject: subject}
}

func (l lesson) lasts(lasting string) lesson { l.Lasting = lasting; return l }
func (l lesson) quoting(quote string) lesson { l.Quote = quote; return l }

// relates ties a lesson to the known entry that is most like the message.
func (l lesson) relates(relation string) lesson { l.Relation, l.Number = relation, 1; return l }

// material is the part of a listen request that differs from one message to the next.
func (r request) material() string {
	for _, m := range slices.Backward(r.Messages) {
		if strings.HasPrefix(m.Content, "Today is") {
			return m.Content
		}
	}
	return ""
}

// said is the message that a listen request is about.
func (r request) said() string {
	_, said, _ := strings.Cut(r.material(), "The new message:\n")
	return said
}

// teaches answers a listen request. A lesson without a quote gets the whole message.
func teaches(lessons ...lesson) script {
	return func(r request) reply {
		quoted := []lesson{}
		for _, l := range lessons {
			if l.Quote == "" {
				l.Quote = r.said()
			}
			quoted = append(quoted, l)
		}
		return saysJSON(fields{"lessons": quoted})(r)
	}
}

// listens has the model find lessons in the messages that match, and none in any other.
func (m *model) listens(matches func(request) bool, lessons ...lesson) {
	m.on(listen, func(r request) reply {
		if !matches(r) {
			return teaches()(r)
		}
		return teaches(lessons...)(r)
	})
}

func (m *model) hearsIn(said string, lessons ...lesson) {
	m.listens(func(r request) bool { return r.said() == said }, lessons...)
}

// hears has the model find lessons in each message that follows a reply.
func (m *model) hears(lessons ...lesson) {
	m.listens(func(r request) bool { return strings.Contains(r.material(), "The assistant's reply:") }, lessons...)
}

// hearsNext has the model find lessons in the next message that isn't the usual request.
func (m *model) hearsNext(lessons ...lesson) {
	var heard atomic.Bool
	m.listens(func(r request) bool { return r.said() != releaseRequest && !heard.Swap(true) }, lessons...)
}
