package skills

import (
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// Tally is how a rule has fared.
type Tally struct {
	// Applied counts the answers that the rule held for. Of those, so many were Repaired, and so many stayed Broken.
	Applied  int `json:"applied,omitempty"`
	Repaired int `json:"repaired,omitempty"`
	Broken   int `json:"broken,omitempty"`
	// Missed counts how often a person has had to say the rule again.
	Missed int `json:"missed,omitempty"`

	// Trouble rises with each of those three, and falls with each draft that keeps the rule.
	Trouble int `json:"trouble,omitempty"`
	// Unpassed counts the answers that have failed a check which no text has passed yet.
	Unpassed int `json:"unpassed,omitempty"`
}

const (
	// slipWeight lets trouble grow while more than one draft in four breaks a rule.
	slipWeight   = 3
	troubleLimit = 3 * slipWeight
	// mostUnpassed is after how many answers a check that none has passed is retired.
	mostUnpassed = 5
)

// KeepsBreaking reports whether the rule has lately been broken too often for its present wording.
func (t Tally) KeepsBreaking() bool { return t.Trouble >= troubleLimit }

// Keeping is how an answer has fared with a rule.
type Keeping string

// The ways to fare.
const (
	Kept Keeping = "kept"
	// Repaired says that only the first draft broke the rule, and Broken that the answer does.
	Repaired Keeping = "repaired"
	Broken   Keeping = "broken"
	// SetAside says that the request asked for something else.
	SetAside Keeping = "set-aside"
)

// Count adds an answer to a rule's tally. It retires a check that nothing passes, and reports that.
func (*Library) Count(tx *storage.Tx, rule Rule, keeping Keeping) (retired bool) {
	if keeping == SetAside {
		return false
	}
	rule.update(tx, func(stored *storedRule) {
		stored.Tally.add(keeping)
		check := &stored.Check
		if wasTested := len(rule.Check.Clauses) > 0 && check.OffBy == ""; !wasTested || check.Passable {
			return
		}
		if check.Passable = keeping != Broken; check.Passable {
			return
		}
		if stored.Tally.Unpassed++; stored.Tally.Unpassed >= mostUnpassed {
			check.OffBy, check.OffAt, retired = access.Upkeep, tx.Now(), true
		}
	})
	if !rule.Check.Made {
		jobs.Enqueue(tx, CheckJob, rule.ID)
	}
	return retired
}

func (t *Tally) add(keeping Keeping) {
	t.Applied++
	switch keeping {
	case Repaired:
		t.Repaired, t.Trouble = t.Repaired+1, t.Trouble+slipWeight
	case Broken:
		t.Broken, t.Trouble = t.Broken+1, t.Trouble+slipWeight
	default:
		t.Trouble = max(0, t.Trouble-1)
	}
	t.Trouble = min(t.Trouble, 2*troubleLimit)
}

// Miss records that a member has had to say a rule again. The reply that they
// said it about becomes the rule's case, and its check is made anew to catch that too.
// That reply counts as broken, unless it has said so itself.
func (*Library) Miss(tx *storage.Tx, actor access.Actor, rule Rule, about Check, admitted bool) error {
	if err := access.Permit(actor, access.Teach, rule.Skill.target()); err != nil {
		return err
	}
	rule.update(tx, func(stored *storedRule) {
		tally := &stored.Tally
		if tally.Missed, tally.Trouble = tally.Missed+1, tally.Trouble+slipWeight; !admitted {
			tally.Broken++
			tally.Applied = max(tally.Applied, tally.Repaired+tally.Broken)
		}
		// A private request would take the place of one that the team's trials can use.
		if !admitted && about.Corrected != 0 && about.Scope.FlowsTo(rule.Skill.Scope) && !rule.Skill.Guarded() {
			about.Learning, about.Demand, about.Test, about.Author = rule.ID, rule.Rule, Judged, actor.ID
			about.store(tx, rule.Skill.ID)
			stored.Check.Made = false
			jobs.Enqueue(tx, CheckJob, rule.ID)
		}
	})
	return nil
}
