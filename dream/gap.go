package dream

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/storage"
)

//go:embed gap.md
var gapPrompt string

type newSkill struct {
	Reason      string `json:"reason"`
	Task        bool   `json:"task"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Body        string `json:"body"`
}

// gaps finds recurring requests that no skill serves.
func gaps(tx *storage.Tx, s *survey) (found []candidate) {
	var requests []remark
	for _, run := range s.runs {
		if run.Unserved() && !run.Gap && s.fresh(tx, run.mark()) {
			requests = append(requests, remark{run: run, text: run.Request, author: run.Author})
		}
	}
	guide, _ := s.Library.Get(tx, access.Within(access.Team), skills.Shipped(tx, skills.SkillWriting).ID)
	underWay := sync.OnceValue(func() []skills.Gist { return s.proposedFor(tx) })
	audience := access.Within(slices.Compact([]access.Scope{s.scope, access.Team})...)
	for _, group := range cluster(requests) {
		tx.ReleasePages()                                               // each search reads all over the index
		if len(s.Library.Recall(tx, audience, group[0].text, "")) > 0 { // a skill serves it by now
			continue
		}
		gist := skills.GistOf(group[0].text)
		if slices.ContainsFunc(underWay(), func(other skills.Gist) bool { return gist.Like(other) >= alike }) {
			continue
		}
		c := citing(fmt.Sprintf("%d requests like %q", len(group), clip(group[0].text, 80)), group)
		c.benefit = 2 * float64(len(group))
		c.draft = func(ctx context.Context) (string, []skills.Edit, error) {
			material := quote(group[:min(len(group), 5)], func(r remark) string {
				lines := []string{"Request: " + r.text, "Answer: " + clip(r.run.Reply, 600)}
				for _, f := range r.run.feedback {
					if f.Kind.Corrects() || f.Kind == runs.Down {
						lines = append(lines, "Correction: "+cmp.Or(f.Text, "that answer was bad"))
					}
				}
				return strings.Join(lines, "\n") + "\n"
			})
			draft, err := ask(ctx, s, "dream-gap", gapPrompt+guide.Procedure()+strings.Join(guide.Rules(), "\n"), material, nil, func(draft newSkill) error {
				whole := skills.Slug(draft.Name) != "" && strings.TrimSpace(draft.Description) != "" && len(strings.Fields(draft.Body)) >= 5
				if draft.Task && !whole {
					return errors.New("a skill needs a name, a description and a body")
				}
				return skills.Invented(draft.Body, material)
			})
			if !draft.Task {
				return "", nil, err
			}
			content := skills.Content{Description: draft.Description, Body: draft.Body}
			return draft.Reason, []skills.Edit{{Op: skills.Create, State: skills.Draft, Name: skills.Slug(draft.Name), Content: content}}, nil
		}
		found = append(found, c)
	}
	return found
}

// proposedFor returns the requests for which a skill has been proposed or drafted.
func (s *survey) proposedFor(tx *storage.Tx) (requests []skills.Gist) {
	for proposal := range review.All(tx, s.audience) {
		standing := proposal.State == review.Open || proposal.State == review.Approved
		if proposal.Kind != review.Gap || !standing {
			continue
		}
		for _, evidence := range proposal.Evidence {
			requests = append(requests, skills.GistOf(evidence.Text))
		}
	}
	return requests
}
