package skills_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/skills"
)

func (s *shelf) undo(change skills.Applied) error {
	edits, err := s.Inverse(s.tx, team, change.ID)
	if err == nil {
		_, err = s.try(reviewer, edits...)
	}
	return err
}

func TestUndoRefusesWhereMarksOrTheOwnerWereSetAgain(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("a", "x", "Text."))
		set := func(edit skills.Edit) skills.Applied {
			edit.ID, edit.Base = s.get("a").ID, s.get("a").Revision
			return s.apply(edit)
		}
		pinned := set(skills.Edit{Op: skills.Mark, Marks: skills.Marks{Pinned: true}})
		locked := set(skills.Edit{Op: skills.Mark, Marks: skills.Marks{Pinned: true, Locked: true}})
		first := set(skills.Edit{Op: skills.HandOver, Owner: "test:first"})
		set(skills.Edit{Op: skills.HandOver, Owner: "test:second"})
		require.ErrorIs(t, s.undo(pinned), skills.ErrStale)
		require.ErrorIs(t, s.undo(first), skills.ErrStale)
		require.NoError(t, s.undo(locked))
		require.NoError(t, s.undo(pinned))
		require.Zero(t, s.get("a").Marks)
	})
}

func TestUndoBringsBackNoRuleThatWasDroppedOrOvertakenSince(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("a", "x", "Text."), creation("b", "x", "Text."))
		a, b := s.get("a").ID, s.get("b").ID
		dropped, kept := s.learn("a", "Promise a refund.").Learned, s.learn("a", "Every 10 minutes.").Learned
		moved := s.apply(skills.Edit{Op: skills.Move, ID: a, Into: b, Learnings: append(dropped, kept...)})
		s.apply(skills.Edit{Op: skills.Unlearn, ID: b, Learnings: dropped})
		require.NoError(t, s.undo(moved))
		require.Equal(t, []string{"Every 10 minutes."}, s.get("a").Rules())
		require.Empty(t, s.get("b").Rules())

		replace := func(old []string, rule string) skills.Applied {
			return s.apply(skills.Edit{Op: skills.Unlearn, ID: a, Learnings: old}, skills.Edit{Op: skills.Learn, ID: a, Rule: rule})
		}
		first := replace(kept, "Every 20 minutes.")
		second := replace(first.Learned, "Every 30 minutes.")
		require.ErrorIs(t, s.undo(first), skills.ErrStale)
		require.NoError(t, s.undo(second))
		require.NoError(t, s.undo(first))
		require.Equal(t, []string{"Every 10 minutes."}, s.get("a").Rules())
	})
}

func TestUndoTakesUpAnArchivedDraftAndLetsAForgottenNoteReplaceItsOlderOneAgain(t *testing.T) {
	withShelf(t, func(s *shelf) {
		draft := creation("a", "x", "Text.")
		draft.State = skills.Draft
		written := s.apply(draft, skills.NewNote("It is 10.", skills.About{}), skills.NewNote("It is 20.", skills.About{})).Written
		older, newer := written[1], written[2]
		s.apply(skills.Edit{Op: skills.Supersede, ID: older.ID, Base: 1, Into: newer.ID})
		own := team
		own.Asker = reviewer.ID
		edits, err := s.Inverse(s.tx, own, s.apply(append(s.Forgetting(s.tx, newer), written[0].Edit(skills.Archive))...).ID)
		require.NoError(t, err)
		s.apply(edits...)

		skill, _ := s.Header(s.tx, own, written[0].ID)
		require.Equal(t, skills.Draft, skill.State)
		successor, _ := s.InUse(s.tx, team, older.ID)
		require.Equal(t, "It is 20.\n", successor.Body)
	})
}
