package dream

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strconv"

	"azubi/skills"
	"azubi/storage"
)

//go:embed rehome.md
var rehomePrompt string

type home struct {
	Reason string `json:"reason"`
	Skill  string `json:"skill"`
}

// rehomings finds house rules for whose task there is a skill.
func rehomings(tx *storage.Tx, s *survey) (found []candidate) {
	house := s.get(tx, skills.Shipped(tx, skills.HouseRules).ID)
	for _, check := range s.Library.Checks(tx, s.audience, house) {
		if check.Request == house.Description {
			check.Request = ""
		}
		hits := s.Library.Recall(tx, s.audience, check.Demand+"\n"+check.Request, "")
		if len(hits) == 0 || !s.fresh(tx, check.Learning+" "+hits[0].ID.String()) {
			continue
		}
		choices, material := []string{skills.HouseRules}, fmt.Sprintf("The rule: %s\nThe request: %s\nThe skills:\n", check.Demand, clip(check.Request, 300))
		for _, hit := range hits {
			choices, material = append(choices, hit.Name), material+fmt.Sprintf("- %s: %s\n", hit.Name, clip(hit.Description, 300))
		}
		found = append(found, candidate{
			about: strconv.Quote(clip(check.Demand, 80)), marks: []string{check.Learning + " " + hits[0].ID.String()}, benefit: 3,
			draft: func(ctx context.Context) (string, []skills.Edit, error) {
				draft, err := ask[home](ctx, s, "dream-rehome", rehomePrompt, material, map[string][]string{"skill": choices}, nil)
				i := slices.Index(choices, draft.Skill)
				if i < 1 {
					return "", nil, err
				}
				return draft.Reason, []skills.Edit{{Op: skills.Move, ID: house.ID, Into: hits[i-1].ID, Learnings: []string{check.Learning}}}, nil
			},
		})
	}
	return found
}
