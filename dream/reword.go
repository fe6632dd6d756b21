package dream

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"azubi/skills"
	"azubi/storage"
)

//go:embed reword.md
var rewordPrompt string

const reasonReword = "Answers keep breaking this rule. The new wording demands the same, and is meant to be easier to keep."

// rewordings finds the rules that keep being broken. Each wording gets one proposal.
func rewordings(tx *storage.Tx, s *survey) (found []candidate) {
	for _, rule := range s.Library.AllRules(tx, s.audience) {
		mark := fmt.Sprintf("%s %.6x", rule.ID, sha256.Sum256([]byte(rule.Text())))
		// With its check off, the trouble may have been the check's.
		if !rule.Tally.KeepsBreaking() || rule.Check.OffBy != "" || rule.Skill.State != skills.Live || !s.fresh(tx, mark) {
			continue
		}
		c := candidate{
			about: strconv.Quote(clip(rule.Text(), 80)), marks: []string{mark}, touches: []string{rule.Skill.Name},
			benefit: float64(rule.Tally.Trouble) / 2, draft: s.reword(s.get(tx, rule.Skill.ID), rule.Text()),
		}
		found = append(found, c)
	}
	return found
}

func (s *survey) reword(doc skills.Document, old string) func(context.Context) (string, []skills.Edit, error) {
	type rewording struct {
		Rule string `json:"rule"`
	}
	return func(ctx context.Context) (string, []skills.Edit, error) {
		material := fmt.Sprintf("The skill: %s\nThe rule: %s", clip(doc.Description, 300), old)
		answer, err := ask(ctx, s, "dream-reword", rewordPrompt, material, nil, func(answer rewording) error {
			if answer.Rule != "" && !saysAllOf(answer.Rule, old) {
				return errors.New("the new rule leaves out what the old one says")
			}
			return skills.Invented(answer.Rule, material)
		})
		edit := doc.Edit(skills.Condense)
		if edit.Rule, edit.Learnings = strings.TrimSpace(answer.Rule), learningsWorded(doc, old); edit.Rule == "" || edit.Rule == old {
			return "", nil, err
		}
		return reasonReword, []skills.Edit{edit}, nil
	}
}
