package agent

import (
	"errors"
	"slices"
	"strings"

	"azubi/bot/internal/conversation"
	"azubi/bot/internal/prompt"
	"azubi/skills"
	"azubi/skills/runs"
	"azubi/skills/sources"
)

var errExposed = errors.New("outsiders read along here, so that can't be used")

func (bt *BuiltInTools) searchSources(turn toolContext, args searchArgs) (result toolResult, _ error) {
	if turn.From.Exposed() {
		return result, errExposed
	}
	room, known := min(turn.Room, bt.Budget.Passages), 0
	hits := sources.Search(turn.Tx, turn.From.Actor.Audience, skills.Query{Text: args.Query, Limit: searchHits, Meaning: turn.Meaning}, room)
	for _, hit := range hits {
		if turn.Conversation.HasPassage(hit.ID) {
			known++
		} else if hit.Size() <= room {
			result.Passages, room = append(result.Passages, hit.Passage), room-hit.Size()
		}
	}
	switch {
	case len(result.Passages) > 0:
	case known > 0:
		result.Text = "You have the matching passages already, further up."
	case len(hits) > 0:
		return result, errNoRoom
	default:
		result.Text = "No passage matches."
	}
	return result, nil
}

type readArgs struct {
	Passage string `json:"passage" jsonschema:"like psg2"`
	Before  bool   `json:"before,omitempty"`
}

// passagesAtOnce is how far one call reads on.
const passagesAtOnce = 4

func (bt *BuiltInTools) readSource(turn toolContext, args readArgs) (result toolResult, _ error) {
	shown := turn.Conversation.Passages()
	i := slices.IndexFunc(shown, func(l conversation.Labelled) bool { return strings.EqualFold(prompt.Label(l.Number), args.Passage) })
	if i < 0 {
		return result, errors.New("you haven't been given that passage; search_sources finds some")
	}
	id, room := shown[i].ID, min(turn.Room, bt.Budget.Passages)
	for len(result.Passages) < passagesAtOnce {
		if args.Before {
			id--
		} else {
			id++
		}
		passage, ok := sources.GetPassage(turn.Tx, turn.From.Actor.Audience, id)
		if room -= passage.Size(); !ok || passage.Source.ID != shown[i].Source || room < 0 {
			break
		}
		result.Passages = append(result.Passages, passage)
	}
	switch {
	case args.Before && len(result.Passages) > 0:
		slices.Reverse(result.Passages)
	case len(result.Passages) > 0:
	case room < 0:
		return result, errNoRoom
	default:
		result.Text = "The document has no more there."
	}
	return result, nil
}

// searchConversations shows each match with the exchange after it, which often has the outcome.
func (bt *BuiltInTools) searchConversations(turn toolContext, args searchArgs) (result toolResult, _ error) {
	const mostMatches, farthestFollowUp = 5, 200
	if turn.From.WithOutsiders() {
		return result, errExposed
	}
	audience, room := turn.From.Actor.Audience, min(turn.Room, bt.Budget.Passages)
	var quoted []runs.Run
	quote := func(run runs.Run) {
		more := append(slices.Clone(quoted), run)
		if !slices.Contains(result.Runs, run.ID) && len(prompt.EarlierRuns(turn.Tx, more)) <= room {
			quoted, result.Runs = more, append(result.Runs, run.ID)
		}
	}
	for _, id := range runs.Search(turn.Tx, audience, args.Query, turn.Conversation.ID, mostMatches) {
		match, _ := runs.Get(turn.Tx, audience, id)
		quote(match)
		for later := id + 1; later <= id+farthestFollowUp; later++ {
			if run, ok := runs.Get(turn.Tx, audience, later); ok && run.Follows == id && run.Request != "" {
				quote(run)
				break
			}
		}
	}
	if slices.Sort(result.Runs); len(result.Runs) == 0 {
		result.Text = "No earlier conversation matches."
	}
	return result, nil
}
