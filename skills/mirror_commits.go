package skills

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"azubi/skills/access"
	"azubi/skills/internal/mirror"
	"azubi/skills/internal/skillmd"
	"azubi/storage"
)

// A version is a skill's folder in one commit. It is zero if the folder is missing.
type version struct {
	bundle  Bundle
	content Content
}

func (v version) missing() bool { return v.bundle.Name == "" }

// matches ignores how the file was laid out.
func (v version) matches(doc Document) bool {
	if v.missing() || doc.State != Live {
		return v.missing() == (doc.State != Live)
	}
	return v.content.hash() == doc.Content().hash()
}

// read tells a fault of the folder's content from an error of the repository.
func (s *syncRun) read(commit, name string) (v version, fault, err error) {
	files, err := s.repo.Folder(commit, name, LargestSkill+LargestBundle)
	if errors.Is(err, mirror.ErrTooLarge) {
		return v, err, nil
	}
	if err != nil || len(files) == 0 {
		return v, nil, err
	}
	v.bundle.Name = name
	for _, file := range files {
		if file.Path == FileName {
			v.bundle.Markdown = file.Data
		} else {
			v.bundle.Files = append(v.bundle.Files, BundledFile(file))
		}
	}
	v.content, fault = v.bundle.content()
	return v, fault, nil
}

// takeCommit turns a person's commit into revisions or proposals. Each folder
// has a transaction of its own, and one that was taken already is left alone.
func (s *syncRun) takeCommit(commit mirror.Commit) error {
	names, err := s.repo.Touched(commit.Parent, commit.Hash)
	if err != nil {
		return err
	}
	if commit.Rewritten { // it may lack any skill
		err := s.DB.View(func(tx *storage.Tx) error {
			for entry := range s.Library.Skills(tx, access.Within(access.Team)) {
				s.state.Repairs[entry.Name] = "The repository's history was rewritten."
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, name := range names {
		base, _, err := s.read(commit.Parent, name)
		if err != nil {
			return err
		}
		edited, fault, err := s.read(commit.Hash, name)
		if err != nil {
			return err
		}
		err = s.DB.Update(func(tx *storage.Tx) error {
			if fault == nil {
				fault = s.take(tx, commit, name, base, edited)
			}
			why := "Learnings are kept."
			if fault != nil {
				why = fmt.Sprintf("Commit %.8s wasn't applied to %s: %v.", commit.Hash, name, fault)
				tx.OnCommit(func() { s.Report(why) })
			}
			s.state.Repairs[name] = why
			mirrorStates.Put(tx, mirrorKey, s.state)
			return nil
		})
		if err != nil {
			return err
		}
	}
	s.state.Head = commit.Hash
	return s.save()
}

// take returns why a folder's new version didn't become a revision.
func (s *syncRun) take(tx *storage.Tx, commit mirror.Commit, name string, base, edited version) error {
	header, exists := teamSkill(tx, name)
	doc := latest(tx, header)
	switch {
	case exists && header.Name != name:
		return errors.New("that name is taken")
	case edited.matches(doc):
		return nil
	case commit.Own:
		return errors.New("it is an old commit of the mirror's own")
	case edited.missing():
		return errors.New("a missing file archives nothing; `azubi skills archive` does")
	}

	// Whoever can commit to the folder runs the installation, so the commit needs no review.
	actor := access.Actor{ID: access.User("git", cmp.Or(commit.Email, commit.Name)), Role: access.Reviewer, Audience: access.Within(access.Team)}
	access.Meet(tx, actor.ID, commit.Name)
	change := Change{Scope: access.Team, Author: actor.ID, Reason: fmt.Sprintf("Commit %.8s: %s", commit.Hash, commit.Message)}
	edit, objection := Edit{Op: Create, Name: name}, ""
	if exists {
		edit = header.Edit(Revise)
		if header.State == Archived {
			change.Edits = append(change.Edits, header.Edit(Activate))
		}
		if !base.matches(doc) && !header.Pristine() {
			objection = "the skill had changed in the meantime"
		} else if dropped := doc.missingFrom(edited.content.Body); len(dropped) > 0 {
			// An editor that was left open drops a newer rule without anyone noticing.
			objection = "it drops a learned rule"
			change.Edits = append(change.Edits, Edit{Op: Unlearn, ID: doc.ID, Learnings: dropped})
		}
	}
	if commit.Rewritten {
		objection = "the repository's history was rewritten"
	}
	edit.Content = edited.content
	change.Edits = append(change.Edits, edit)
	edited.bundle.storeFiles(tx)

	if objection != "" {
		change.Reason += " (" + objection + ")"
		id, err := s.Propose(tx, actor, change)
		return cmp.Or(err, fmt.Errorf("%s, so it is proposal %s", objection, id))
	}
	applied, err := s.Library.Apply(tx, actor, change)
	if err == nil {
		s.state.Taken[applied.ID] = true
	}
	return err
}

// missingFrom returns the ids of the learnings whose rules a body lacks.
func (d Document) missingFrom(body string) (ids []string) {
	items := slices.Collect(maps.Values(skillmd.Items(body)))
	for _, learning := range d.Learnings {
		if !slices.Contains(items, learning.Text()) {
			ids = append(ids, learning.ID)
		}
	}
	return ids
}
