package review

import (
	"fmt"
	"strings"

	"azubi/skills"
)

// Diff shows what a change does. Of a skill that is merged into another, it
// shows just the lines that won't be found there.
func Diff(steps []skills.Step) string {
	var diff strings.Builder
	for _, step := range steps {
		if step.After.MergedInto == 0 || step.After.Kind != skills.Skill {
			diff.WriteString(step.Diff())
			continue
		}
		kept := map[string]bool{"": true}
		for _, heir := range steps {
			if heir.After.ID == step.After.MergedInto {
				for line := range strings.Lines(heir.After.Body) {
					kept[strings.TrimSpace(line)] = true
				}
			}
		}
		fmt.Fprintf(&diff, "--- %s (revision %d)\n+++ /dev/null\n@@ lines that don't carry over as they are @@\n", step.Before.Name, step.Before.Revision)
		for line := range strings.Lines(step.Before.Body) {
			if !kept[strings.TrimSpace(line)] {
				diff.WriteString("-" + line)
			}
		}
	}
	return diff.String()
}
