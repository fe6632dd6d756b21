package listener

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"azubi/adapters/llm"
	"azubi/bot/internal/learning"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

var (
	//go:embed rule.md
	rulePrompt string
	//go:embed compare.md
	comparePrompt string
)

const longestRule = 300 // characters

type writtenRule struct {
	Rule   string        `json:"rule"`
	Skill  string        `json:"skill"`
	Aspect skills.Aspect `json:"aspect"`
	Test   skills.Test   `json:"test"`
	Value  string        `json:"value,omitempty"`
}

func (l *Listener) rule(ctx context.Context, x exchange, doubtful bool) (effect, error) {
	homes, err := storage.Read(l.DB, func(tx *storage.Tx) []skills.Document { return l.homes(tx, x) })
	if err != nil {
		return nil, err
	}
	var names []string
	listed := "The skills:\n"
	for _, home := range homes {
		names, listed = append(names, home.Name), listed+fmt.Sprintf("- %s: %s\n", home.Name, wording.Clip(home.Description, 150))
	}
	request := llm.Ask(x.from.Account("rule"), 400, rulePrompt, listed+"\n"+x.present())
	request.Choices = map[string][]string{
		"skill":  names,
		"aspect": skills.Aspects(),
		"test":   {string(skills.Contains), string(skills.Lacks), string(skills.Pattern), string(skills.Length), string(skills.Judged)},
	}
	written, err := llm.Structured(ctx, l.Model, request, func(w writtenRule) error {
		if utf8.RuneCountInString(w.Rule) > longestRule || strings.Contains(strings.TrimSpace(w.Rule), "\n") {
			return errors.New("the rule has to be one short sentence")
		}
		return x.ownWords(w.Rule)
	})
	if llm.CauseOf(err).Particular() && utf8.RuneCountInString(x.run.Request) <= longestRule {
		written, doubtful, err = writtenRule{Rule: x.run.Request, Skill: names[0]}, true, nil
	}
	if err != nil {
		return nil, err
	}
	home := homes[slices.Index(names, written.Skill)]
	lesson := learning.Lesson{
		Skill: home.ID, Rule: written.Rule, Aspect: written.Aspect, Check: x.check(written), Unsure: doubtful,
		Reason: x.from.Say(wording.ReasonCorrection),
	}
	var related relation
	var earlier string
	if x.from.Actor.Role >= access.Member {
		if related, earlier, err = l.compare(ctx, x.from.Account("compare"), written.Rule, rivalRules(written.Rule, home)); err != nil {
			return nil, err
		}
	}
	if related == contradicts {
		lesson.Contradicts = earlier
	}
	return func(tx *storage.Tx) (text string, err error) {
		if related != same {
			if text, err = l.Editor.Learn(tx, x.from, lesson); !errors.Is(err, skills.ErrUnchanged) {
				x.record(tx, runs.Correction, written.Rule)
				return text, err
			}
			earlier = written.Rule
		}
		x.record(tx, runs.Broken, earlier)
		if x.from.Actor.Role >= access.Member {
			l.Outbox.Notify(tx, x.from.Aside(), x.from.Say(wording.RuleKnown, wording.Code(home.Name), wording.Code(earlier)))
		}
		return "", nil
	}, nil
}

// homes are the skills that a rule may belong to, the likeliest first: those
// that were used, those that should have been, and the house rules.
func (l *Listener) homes(tx *storage.Tx, x exchange) (homes []skills.Document) {
	audience := x.from.Aside().Actor.Audience
	var ids []skills.ID
	for _, use := range x.corrected.Relied() {
		ids = append(ids, use.ID)
	}
	for _, hit := range l.Library.Recall(tx, audience, x.request+"\n"+x.run.Request, "") {
		ids = append(ids, hit.ID)
	}
	if aboutSkills(x.run.Request) {
		ids = append(ids, skills.Shipped(tx, skills.SkillWriting).ID)
	}
	house, _ := l.Library.Get(tx, access.Within(access.Team), skills.Shipped(tx, skills.HouseRules).ID)
	for _, id := range ids {
		doc, ok := l.Library.Get(tx, audience, id)
		if ok && doc.State != skills.Archived && id != house.ID && !slices.ContainsFunc(homes, func(other skills.Document) bool { return other.ID == id }) {
			homes = append(homes, doc)
		}
	}
	return append(homes, house)
}

// check keeps the model's test only if it tells the corrected reply from the mended one.
func (x exchange) check(written writtenRule) skills.Check {
	check := skills.Check{Request: x.request, Asker: x.asker, Test: written.Test, Value: written.Value}
	before, decided := check.Verify(x.corrected.Reply)
	if after, _ := check.Verify(x.run.Reply); !decided || before || !after {
		check.Test, check.Value = skills.Judged, ""
	}
	return check
}

// rivalRules are the lines of a skill that a new rule may repeat or contradict.
func rivalRules(rule string, home skills.Document) []string {
	const most, leastAlike = 8, 0.3
	gist, learned, alike := skills.GistOf(rule), home.Rules(), map[string]float64{}
	rivals := slices.DeleteFunc(home.Instructions(), func(line string) bool {
		alike[line] = gist.Like(skills.GistOf(line))
		return alike[line] < leastAlike && !slices.Contains(learned, line)
	})
	slices.SortStableFunc(rivals, func(a, b string) int { return cmp.Compare(alike[b], alike[a]) })
	return rivals[:min(len(rivals), most)]
}

type relation string

const (
	unrelated   relation = "new"
	same        relation = "same"
	contradicts relation = "contradicts"
)

// compare returns how a statement stands to the earlier ones, and to which.
func (l *Listener) compare(ctx context.Context, account llm.Account, statement string, earlier []string) (relation, string, error) {
	if len(earlier) == 0 {
		return unrelated, "", nil
	}
	type comparison struct {
		Relation relation `json:"relation"`
		Number   int      `json:"number"`
	}
	material := "The earlier statements:\n"
	for i, text := range earlier {
		material += fmt.Sprintf("%d. %s\n", i+1, wording.Clip(text, 500))
	}
	request := llm.Ask(account, 100, comparePrompt, material+"\nThe new statement:\n"+wording.Clip(statement, 1000))
	request.Choices = map[string][]string{"relation": {string(unrelated), string(same), string(contradicts)}}
	answer, err := llm.Structured[comparison](ctx, l.Model, request, nil)
	if llm.CauseOf(err).Particular() {
		err = nil // one rule too many is better than a lost correction
	}
	if answer.Relation == unrelated || answer.Number < 1 || answer.Number > len(earlier) {
		return unrelated, "", err
	}
	other := earlier[answer.Number-1]
	if answer.Relation == same && (skills.GistOf(statement).Like(skills.GistOf(other)) < 0.3 || skills.Invented(statement, other) != nil) {
		return unrelated, "", nil
	}
	return answer.Relation, other, nil
}
