package skills_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

var (
	team     = access.Within(access.Team)
	reviewer = access.Actor{ID: "test:reviewer", Role: access.Reviewer, Audience: team}
	member   = access.Actor{ID: "test:member", Role: access.Member, Audience: team}
)

// A shelf is a library inside one transaction.
type shelf struct {
	skills.Library
	t  *testing.T
	tx *storage.Tx
}

func withShelf(t *testing.T, test func(*shelf)) {
	lateEvening := func() time.Time { return time.Date(2030, 5, 1, 23, 30, 0, 0, time.UTC) }
	db, err := storage.Open(filepath.Join(t.TempDir(), "db"), storage.Options{Now: lateEvening})
	require.NoError(t, err)
	defer func() { require.NoError(t, errors.Join(db.Check(), db.Close())) }()
	require.NoError(t, db.Update(func(tx *storage.Tx) error {
		test(&shelf{t: t, tx: tx})
		return nil
	}))
}

func (s *shelf) try(actor access.Actor, edits ...skills.Edit) (skills.Applied, error) {
	return s.Apply(s.tx, actor, skills.Change{Edits: edits, Scope: access.Team, Author: actor.ID})
}

func (s *shelf) apply(edits ...skills.Edit) skills.Applied {
	s.t.Helper()
	applied, err := s.try(reviewer, edits...)
	require.NoError(s.t, err)
	return applied
}

func creation(name, description, body string, links ...string) skills.Edit {
	return skills.Edit{Op: skills.Create, Name: name, Content: skills.Content{Description: description, Body: body, SeeAlso: links}}
}

func (s *shelf) get(name string) skills.Document {
	s.t.Helper()
	doc, err := s.FindOriginal(s.tx, team, name)
	require.NoError(s.t, err)
	return doc
}

func (s *shelf) learn(name, rule string) skills.Applied {
	return s.apply(skills.Edit{Op: skills.Learn, ID: s.get(name).ID, Rule: rule})
}

func (s *shelf) rewrite(name, body string) skills.Edit {
	edit := s.get(name).Edit(skills.Revise)
	edit.Content = skills.Content{Description: "Rewritten.", Body: body}
	return edit
}

func (s *shelf) recalled(audience access.Audience, text, context string) (names []string) {
	for _, hit := range s.Recall(s.tx, audience, text, context) {
		names = append(names, hit.Name)
	}
	return names
}

func TestARefusedChangeWritesNothing(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("a", "First.", "A."), creation("b", "Second.", "B."))
		stale := s.rewrite("b", "Old news.")
		s.learn("b", "Be brief.")

		_, err := s.try(reviewer, s.rewrite("a", "New."), stale)
		require.ErrorIs(t, err, skills.ErrStale)
		_, err = s.try(member, skills.Edit{Op: skills.Learn, ID: s.get("a").ID, Rule: "Fine."}, s.get("b").Edit(skills.Archive))
		require.ErrorIs(t, err, access.ErrDenied)
		_, err = s.Apply(s.tx, reviewer, skills.Change{Edits: []skills.Edit{s.rewrite("a", "Secret.")}, Scope: access.PersonScope(reviewer.ID), Author: reviewer.ID})
		require.ErrorIs(t, err, skills.ErrPrivate)
		require.Equal(t, 1, s.get("a").Revision)
	})
}

func TestNamesResolveByTheirLastPartWhereThatIsClear(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("sales/offer", "x", ""), creation("hr/offer", "x", ""), creation("hr/Kündigung", "x", ""))
		require.Equal(t, "hr/Kündigung", s.get("KU\u0308NDIGUNG").Name)
		_, err := s.Find(s.tx, team, "offer")
		require.ErrorContains(t, err, "hr/offer or sales/offer")
		s.apply(creation("offer", "x", ""))
		require.Equal(t, "offer", s.get("offer").Name)

		for _, name := range []string{"", "../up", "/root", "a//b", ".git/x", "a:b", "a\nb", "HR/Offer", "a/SKILL.md", strings.Repeat("n", 201)} {
			_, err := s.try(reviewer, creation(name, "x", ""))
			require.Error(t, err, name)
		}
	})
}

func TestALearningIsDatedInTheTeamsZoneAndNamesNobody(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.Zone = time.FixedZone("east", 3600)
		s.apply(creation("a", "x", "Text."))
		s.learn("a", "Be\n# brief.")
		require.Regexp(t, `^Text\.\n\n## Rules\n\n- Be # brief\.\n\n## Learnings\n\n- 2030-05-02, person-\w{8}, learning \w{6}: Be # brief\.\n$`, s.get("a").Body)
	})
}

func TestRewritesRevertsAndUndosKeepLaterLearnings(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("a", "x", "First text."))
		s.learn("a", "Early rule.")
		rewrite := s.apply(s.rewrite("a", "Second text."))
		s.learn("a", "Late rule.")

		undo, err := s.Inverse(s.tx, team, rewrite.ID)
		require.NoError(t, err)
		s.apply(undo...)
		require.Equal(t, "First text.\n", s.get("a").Procedure())
		require.Contains(t, s.get("a").Body, "- Early rule.\n- Late rule.\n")
		_, err = s.Inverse(s.tx, team, rewrite.ID)
		require.ErrorIs(t, err, skills.ErrStale)

		s.apply(skills.Edit{Op: skills.Unlearn, ID: s.get("a").ID, Learnings: []string{s.get("a").Learnings[0].ID}})
		revert, err := s.Revert(s.tx, team, s.get("a").Header, 3)
		require.NoError(t, err)
		s.apply(revert)
		require.Equal(t, "Second text.\n", s.get("a").Procedure())
		require.Equal(t, []string{"Late rule."}, s.get("a").Rules())
	})
}

func TestAMergeCarriesEverythingOver(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("keep", "x", "K.", "absorb"), creation("absorb", "y", "A.", "third"))
		id := s.learn("absorb", "Be brief.").Learned[0]
		s.MarkUsed(s.tx, s.get("absorb").ID)
		require.NoError(t, s.Teach(s.tx, member, s.get("absorb").ID, skills.Example{Key: "k", Request: "quince", Scope: access.Team}))
		merge := s.get("absorb").Edit(skills.Merge)
		merge.Into = s.get("keep").ID
		s.apply(merge)

		kept := s.get("keep")
		require.Equal(t, []string{"third"}, kept.SeeAlso)
		require.Equal(t, id, kept.Learnings[0].ID)
		require.Equal(t, skills.Usage{Last: s.tx.Now(), Uses: 1, Up: 1}, s.Entry(s.tx, kept.Header).Usage)
		require.Equal(t, "keep", s.Search(s.tx, team, skills.Query{Text: "quince"})[0].Name)
		require.NoError(t, s.Unteach(s.tx, member, merge.ID, access.Team, "k"))
		require.Empty(t, s.Search(s.tx, team, skills.Query{Text: "quince"}))
		require.Equal(t, map[string]int{"": 1}, s.Categories(s.tx, team))
	})
}

func TestUnlearningOneOfSeveralCondensedRulesKeepsTheOthers(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("a", "x", "Text."))
		ids := slices.Concat(s.learn("a", "No hashtags.").Learned, s.learn("a", "No emoji.").Learned)
		s.apply(skills.Edit{Op: skills.Condense, ID: s.get("a").ID, Learnings: ids, Rule: "No hashtags or emoji."})
		require.Equal(t, []string{"No hashtags or emoji."}, s.get("a").Rules())
		s.apply(skills.Edit{Op: skills.Unlearn, ID: s.get("a").ID, Learnings: ids[:1]})
		require.Contains(t, s.get("a").Body, "- No emoji.\n")
		require.NotContains(t, s.get("a").Body, "hashtags")
	})
}

func TestRecallAbstainsInLibrariesOfAnySize(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("invoice", "Write an invoice for a customer.", "Send it the same day, and say thank you."))
		for size := 1; size <= 1000; size++ {
			if slices.Contains([]int{1, 3, 30, 1000}, size) {
				require.Equal(t, []string{"invoice"}, s.recalled(team, "I need an invoice", ""), size)
				require.Empty(t, s.recalled(team, "Have a nice day, thank you!", ""), size)
			}
			s.apply(creation(fmt.Sprint("task-", size), fmt.Sprintf("Handle case%d.", size), "Work through it step by step."))
		}
	})
}

func TestTheThreadSettlesWhatAMessageLeavesOpen(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("rent-template", "The template for rent.", ""), creation("sale-template", "The template for a sale.", ""))
		require.Equal(t, "sale-template", s.recalled(team, "Which template?", "We closed the sale")[0])
		require.Equal(t, "rent-template", s.recalled(team, "Which template?", "They will rent it")[0])
	})
}

func TestLinkedSkillsComeAlong(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("invoice", "Write an invoice.", "", "vat", "missing"), creation("tax/vat", "Rates by country.", ""))
		require.Equal(t, []string{"invoice", "tax/vat"}, s.recalled(team, "an invoice", ""))
	})
}

func TestAPrivateExampleCountsOnlyInItsScope(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("invoice", "Write an invoice.", ""))
		board := access.ChannelScope("test", "board")
		insider := access.Actor{ID: member.ID, Role: access.Member, Audience: access.Within(board, access.Team)}
		example := skills.Example{Key: "k", Request: "quince", Scope: board}
		require.ErrorIs(t, s.Teach(s.tx, member, s.get("invoice").ID, example), access.ErrDenied)
		require.NoError(t, s.Teach(s.tx, insider, s.get("invoice").ID, example))
		require.Len(t, s.Search(s.tx, insider.Audience, skills.Query{Text: "quince"}), 1)
		require.Empty(t, s.Search(s.tx, team, skills.Query{Text: "quince"}))
	})
}

func TestAPopularSkillDoesNotCrowdOutTheOthers(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.apply(creation("email", "Write an email.", ""), creation("invoice", "Write an invoice.", ""))
		for i := range 100 {
			example := skills.Example{Key: fmt.Sprint(i), Request: fmt.Sprint("email about invoice number ", i), Scope: access.Team}
			require.NoError(t, s.Teach(s.tx, member, s.get("email").ID, example))
		}
		require.Equal(t, "invoice", s.recalled(team, "write an invoice", "")[0])
	})
}

func TestAnExcerptHasTheOpeningAndTheBestSectionsWithinItsBudget(t *testing.T) {
	body := "# Handbook\n\nRead this first.\n\n"
	for _, topic := range []string{"holidays", "parking", "expenses", "laptops"} {
		body += "## " + topic + "\n\n" + strings.Repeat("Über "+topic+" gilt dies. ", 12) + "\n\n"
	}
	doc := skills.Document{Body: body}
	excerpt, whole := doc.Excerpt("my new laptop", 500)
	require.False(t, whole)
	require.Contains(t, excerpt, "Read this first.")
	require.Contains(t, excerpt, "## laptops")
	require.NotContains(t, excerpt, "parking")
	for budget := len("[…]\n\n"); budget < len(body); budget += 37 {
		excerpt, _ := doc.Excerpt("parking", budget)
		require.LessOrEqual(t, len(excerpt), budget)
	}
}
