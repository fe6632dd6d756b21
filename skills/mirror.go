package skills

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"azubi/skills/access"
	"azubi/skills/internal/mirror"
	"azubi/storage"
)

// MirrorJob is queued after every change. Its handler calls [Mirror.Sync].
const MirrorJob = "skills.mirror"

// ErrMirrorBusy means that a person has uncommitted work where the mirror has to write.
var ErrMirrorBusy = mirror.ErrBusy

// mirrorBatch is how many changes are written before the branch moves on.
const mirrorBatch = 200

// Mirror keeps the team's live skills in a git repository, one commit per
// revision, and takes people's commits back. The database stays the truth.
type Mirror struct {
	DB      *storage.DB
	Library *Library
	Folder  string
	// Propose stores a commit that can't simply be applied, and returns its id.
	Propose func(*storage.Tx, access.Actor, Change) (string, error)
	// Report hears of each commit that didn't become a revision, and why.
	Report func(string)
}

// A position is a commit, and the last change of the audit log that it reflects.
type position struct {
	Head   string `json:"head"`
	Change uint64 `json:"change"`
}

type mirrorState struct {
	position
	// Next is stored before the branch moves, so that after a crash the
	// mirror's own commits aren't taken for a person's.
	Next position `json:"next,omitzero"`
	// Repairs says, by folder, why it may differ from the library.
	Repairs map[string]string `json:"repairs,omitempty"`
	// Taken has the changes that came from people's commits, until Change passes them.
	Taken map[uint64]bool `json:"taken,omitempty"`
}

const mirrorStates storage.Table[mirrorState] = "mirror"

const mirrorKey = "state"

// A syncRun is one call of Sync.
type syncRun struct {
	*Mirror
	repo  *mirror.Repo
	state mirrorState
}

// Sync reads new commits, then writes new revisions. Only one may run at a time.
func (m *Mirror) Sync(ctx context.Context) error {
	repo, err := mirror.Open(m.Folder)
	if err != nil {
		return err
	}
	s := &syncRun{Mirror: m, repo: repo}
	s.state, err = storage.Read(m.DB, func(tx *storage.Tx) mirrorState {
		state, _ := mirrorStates.Get(tx, mirrorKey)
		return state
	})
	if err != nil {
		return err
	}
	head, err := s.resume()
	if err != nil {
		return err
	}
	if s.state.Repairs == nil {
		s.state.Repairs = map[string]string{}
	}
	if s.state.Taken == nil {
		s.state.Taken = map[uint64]bool{}
	}
	commits, err := repo.Since(s.state.Head, head)
	for ; err == nil && len(commits) > 0; commits = commits[1:] {
		err = cmp.Or(s.takeCommit(commits[0]), ctx.Err())
	}
	for more := true; err == nil && more; {
		if err = ctx.Err(); err == nil {
			more, err = s.writeBatch()
		}
	}
	return err
}

// resume squares the stored state with the repository, and returns its head.
func (s *syncRun) resume() (string, error) {
	head, err := s.repo.Head()
	if err != nil {
		return "", err
	}
	if next := s.state.Next; next.Head != "" && s.repo.Has(next.Head) && head == s.state.Head {
		return next.Head, s.advance()
	} else if head != "" && next.Head != "" {
		commits, err := s.repo.Since(next.Head, head)
		if err != nil {
			return "", err
		}
		if len(commits) == 0 || !commits[0].Rewritten {
			s.state.position = next
		}
	}
	s.state.Next = position{}
	if head == "" {
		s.state = mirrorState{} // a new repository gets the whole history
	}
	return head, nil
}

func (s *syncRun) save() error {
	return s.DB.Update(func(tx *storage.Tx) error {
		mirrorStates.Put(tx, mirrorKey, s.state)
		return nil
	})
}

func (s *syncRun) advance() error {
	if s.state.Next.Head != s.state.Head {
		if err := s.repo.Advance(s.state.Head, s.state.Next.Head); err != nil {
			return err
		}
	}
	s.state.position, s.state.Next = s.state.Next, position{}
	maps.DeleteFunc(s.state.Taken, func(change uint64, _ bool) bool { return change <= s.state.Change })
	return s.save()
}

// writeBatch commits the next changes or, once there are none, the repairs.
func (s *syncRun) writeBatch() (more bool, err error) {
	changes, err := storage.Read(s.DB, func(tx *storage.Tx) (changes []Applied) {
		for _, applied := range audit.ScanFrom(tx, "", storage.Ordinal(s.state.Change+1)) {
			if changes = append(changes, applied); len(changes) == mirrorBatch {
				break
			}
		}
		return changes
	})
	if err != nil || len(changes) == 0 && len(s.state.Repairs) == 0 {
		return false, err
	}
	writer, err := s.repo.Writer(s.state.Head)
	if err != nil {
		return false, err
	}
	next := s.state.position
	for _, applied := range changes {
		if err := s.writeChange(writer, applied); err != nil {
			return false, err
		}
		next.Change = applied.ID
	}
	if len(changes) == 0 {
		if err := s.repair(writer); err != nil {
			return false, err
		}
	}
	next.Head = writer.Head
	s.state.Next = next
	if err := s.save(); err != nil {
		return false, err
	}
	if len(changes) == 0 {
		s.state.Repairs = nil
	}
	return true, s.advance()
}

func (s *syncRun) writeChange(writer *mirror.Writer, applied Applied) error {
	if s.state.Taken[applied.ID] {
		return nil // the person's own commit stands for it
	}
	for _, header := range applied.Written {
		if header.Kind != Skill || header.Scope != access.Team || header.Unpublished || header.Pristine() {
			continue
		}
		update, err := storage.Read(s.DB, func(tx *storage.Tx) mirror.Update {
			subject := fmt.Sprintf("%s: revision %d, %s", header.Name, header.Revision, header.State)
			return mirror.Update{
				Name: header.Name, Files: s.filesOf(tx, latest(tx, header)), At: s.Library.Local(applied.At),
				Author: access.Handle(tx, applied.Actor), Message: subject + "\n\n" + applied.Reason,
			}
		})
		if err == nil {
			err = writer.Commit(update)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// repair brings back the library's version where a person's commit left another.
func (s *syncRun) repair(writer *mirror.Writer) error {
	for _, name := range slices.Sorted(maps.Keys(s.state.Repairs)) {
		committed, fault, err := s.read(s.state.Head, name)
		if err != nil {
			return err
		}
		update, err := storage.Read(s.DB, func(tx *storage.Tx) *mirror.Update {
			header, ok := teamSkill(tx, name)
			if !ok || header.Name != name || header.Pristine() && committed.missing() || fault == nil && committed.matches(latest(tx, header)) {
				return nil
			}
			return &mirror.Update{
				Name: name, Files: s.filesOf(tx, latest(tx, header)), At: s.Library.Local(tx.Now()), Author: "azubi",
				Message: fmt.Sprintf("%s: back to revision %d\n\n%s", name, header.Revision, s.state.Repairs[name]),
			}
		})
		if err == nil && update != nil {
			err = writer.Commit(*update)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *syncRun) filesOf(tx *storage.Tx, doc Document) []mirror.File {
	if doc.State != Live {
		return nil
	}
	bundle := s.Library.Export(tx, doc)
	files := []mirror.File{{Path: FileName, Data: bundle.Markdown}}
	for _, file := range bundle.Files {
		files = append(files, mirror.File(file))
	}
	return files
}
