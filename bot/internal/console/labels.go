package console

import (
	"cmp"
	"fmt"
)

// sections are the parts of the console, in the order of the menu.
var sections = []string{"", "rules", "skills", "notes", "sources", "review", "runs", "changes"}

var sectionTitles = map[string]string{
	"": "Overview", "rules": "Rules", "skills": "Skills", "notes": "Notes", "sources": "Sources", "review": "Review", "runs": "Runs", "changes": "Changes",
}

// labels has the words for stored values, by what they are values of.
var labels = map[string]map[string]string{
	"section":  sectionTitles,
	"platform": {"slack": "Slack", "matrix": "Matrix"},
	"role":     {"3": "Member", "4": "Reviewer", "5": "Admin"},
	"state": {
		"live": "In use", "draft": "Draft", "archived": "Archived", "unconfirmed": "Unconfirmed",
		"open": "Open", "approved": "Approved", "rejected": "Rejected", "withdrawn": "Withdrawn", "revised": "Revised", "dropped": "Failed its trial",
		"undone": "Undone", "expired": "Expired", "done": "Done", "for people": "Left to people",
	},
	"action": {
		"unlearn": "Take back", "move": "Move", "archive": "Archive", "restore": "Restore", "hand-over": "Hand over", "confirm": "Confirm", "forget": "Forget",
	},
	"effect": {
		"unlearn":   "They leave their skills, and answers no longer follow them.",
		"move":      "They keep their authors, checks and counts.",
		"archive":   "They are no longer recalled. Their rules and history stay.",
		"restore":   "They are recalled again.",
		"hand-over": "An owner may edit and archive a skill without a reviewer.",
		"confirm":   "They count as the team's knowledge from then on.",
		"forget":    "They are no longer recalled. A note that one of them has replaced counts again.",
	},
	"done": {
		"unlearn": "Taken back: %s.", "move": "Moved: %s.", "archive": "Archived: %s.", "restore": "Restored: %s.",
		"hand-over": "Handed over: %s.", "confirm": "Confirmed: %s.", "forget": "Forgotten: %s.",
	},
	"reason": {
		"unlearn": "Taken back in the console", "move": "Moved in the console", "archive": "Archived in the console", "restore": "Restored in the console",
		"hand-over": "Handed over in the console", "confirm": "Confirmed in the console", "forget": "Forgotten in the console",
	},
	"kept": {"added": "%s is kept.", "updated": "%s has its new version.", "unchanged": "%s was there already."},
	"risk": {"": "Green", "green": "Green", "yellow": "Yellow", "red": "Red"},
	"topic": {
		"": "Fact", "fact": "Fact", "decision": "Decision", "open point": "Open point", "preference": "Preference", "style": "Style",
		"result": "Result", "anti-pattern": "Anti-pattern",
	},
	"problem": {
		"skills": "Several skills", "missing-skill": "A missing skill", "context": "Missing or outdated knowledge", "governance": "Governance",
		"set-up": "Set-up", "idea": "Idea", "other": "Other",
	},
	"keeping": {"": "Not broken", "repaired": "Repaired", "broken": "Broken", "set-aside": "Set aside"},
	"outcome": {
		"unknown": "No result yet", "succeeded": "Succeeded", "failed": "Failed", "denied": "Not allowed", "refused": "Refused by a person",
		"unavailable": "Out of reach", "awaiting": "Waited for approval", "held-back": "Held back", "repeated": "Not run again",
		"sent-back": "Sent back by a rule", "stopped": "Stopped", "no-model": "Without a model",
	},
	"feedback": {
		"up": "Good answer", "down": "Bad answer", "correction": "Correction", "one-off": "Wish for this reply", "broken": "Said a rule again", "noticed": "Noticed",
	},
	"spent on": {"answers": "Answers", "learning": "Learning", "checks": "Checks", "night": "Review and dream", "recall": "Recall"},
}

// label words a stored value. One without a label is shown as it is.
func (v *visit) label(group string, value any) string {
	stored := fmt.Sprint(value)
	return v.language.Word(cmp.Or(labels[group][stored], stored))
}
