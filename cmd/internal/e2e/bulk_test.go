package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
)

type bulkRow struct{ ID, Skill, Text, Author, Change string }

func (tm *team) bulk(args ...string) []bulkRow {
	tm.t.Helper()
	return decodeLines[bulkRow](tm.t, tm.run(append(append([]string{"bulk"}, args...), "--json")...))
}

func TestBulkWorkShowsAPreviewAndIsUndoneAsOne(t *testing.T) {
	tm := newTeamWithSkills(t)
	s := tm.chat()
	s.ask("u1", "!learn release-post: Say less.")
	s.ask("u1", "!learn customer-reply: Say thanks.")
	s.ask("u2", "!learn release-post: Say when.")
	s.ask("u1", "!remember Quince: pays late.")
	s.ask("u2", "!remember Medlar: pays early.")
	s.one(event{User: "u1", Kind: "direct", Channel: "dm-u1", Text: "!remember Quince: is my favourite."})
	s.send(event{Text: "!teach writing/plans: Plan ahead, in my own way."})
	s.end()

	preview := tm.try("", "bulk", "rules", "unlearn", "--author", "u1")
	require.Regexp(t, `(?s)Say thanks.*Say less`, preview.stdout)
	require.Contains(t, preview.stderr, "Add --apply")
	require.Len(t, tm.rules(), 3)
	done := tm.bulk("rules", "unlearn", "--author", "u1", "--apply")
	require.Len(t, done, 2)
	require.Equal(t, "Say when.", tm.rules()[0].Text)
	tm.run("bulk", "undo", done[0].Change)
	require.Len(t, tm.rules(), 3)

	tm.serve("serving") // the rest goes over the control socket
	require.Len(t, tm.bulk("rules", "move", "meeting-minutes", "--skill", "release-post", "--apply"), 2)
	require.Len(t, tm.list("rules", "list", "meeting-minutes"), 2)
	require.Len(t, tm.bulk("rules", "move", "meeting-minutes", "--search", "say"), 1, "the others are there already")
	require.Len(t, tm.bulk("notes", "forget", "--subject", "quince", "--apply"), 1, "the private note stays")
	require.Len(t, tm.list("notes", "list"), 2)
	require.Len(t, tm.bulk("notes", "forget", "--subject", "quince", "--scope", "person:terminal:u1"), 1)
	require.Len(t, tm.bulk("notes", "restore", "--search", "pays", "--apply"), 1)
	require.Empty(t, tm.bulk("notes", "forget", "--until", "2020-01-01", "--apply"))
	require.Len(t, tm.bulk("skills", "hand-over", "u2", "--skill", "writing", "--apply"), 2)
	require.Len(t, tm.bulk("skills", "archive", "--skill", "writing", "--since", "2020-01-01", "--apply", "--reason", "Outdated"), 2, "the draft stays")
	require.Contains(t, tm.run("skills", "history", "release-post"), "Outdated")
	require.Len(t, tm.bulk("skills", "restore", "--author", "u2", "--apply"), 2)

	for status, calls := range map[int][][]string{
		2: {{"notes", "forget", "--apply"}, {"notes", "forget", "--since", "1.3.2026"}, {"undo", "x"}, {"notes", "forget", "--search", "x", "--scope", "x"}, {"rules", "move", "--author", "u1"}},
		1: {{"notes", "forget", "--author", "nobody"}, {"rules", "move", "nowhere", "--author", "u1"}, {"undo", "999"}},
	} {
		for _, args := range calls {
			require.Equal(t, status, tm.try("", append([]string{"bulk"}, args...)...).status, args)
		}
	}
}
