package console

import (
	"net/http"
	"slices"
	"sync"
	"time"
	"weak"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
)

// removalLifetime is how long a removal can be undone.
const removalLifetime = 10 * time.Minute

var (
	errSynced      = refuse(http.StatusUnprocessableEntity, "a synced source would come back, so delete its file in the folder instead")
	errRemovalGone = refuse(http.StatusConflict, "it is too late to bring them back, so upload them again")
)

type removedSource struct {
	sources.Source
	content *sources.Document
}

// A removalBox has each login's last removal. It is in memory alone, since removing a source destroys it.
type removalBox struct{ byLogin sync.Map }

func (b *removalBox) put(login string, removed []removedSource) {
	held := &removed
	b.byLogin.Store(login, held)
	// The timer mustn't keep the sources alive once they are forgotten.
	stillHeld := weak.Make(held)
	time.AfterFunc(removalLifetime, func() { b.byLogin.CompareAndDelete(login, stillHeld.Value()) })
}

func (b *removalBox) get(login string) []removedSource {
	if held, ok := b.byLogin.Load(login); ok {
		return *held.(*[]removedSource)
	}
	return nil
}

// Forget makes the removals final that have one of these sources, as when the message that it came with is deleted.
func (c *Console) Forget(unwanted func(sources.Source) bool) {
	c.removals.byLogin.Range(func(login, held any) bool {
		if slices.ContainsFunc(*held.(*[]removedSource), func(removed removedSource) bool { return unwanted(removed.Source) }) {
			c.removals.byLogin.Delete(login)
		}
		return true
	})
}

// selectedSources refuses all if the reader may not remove one.
func (v *visit) selectedSources() (selected []sources.Source, err error) {
	rows, err := v.selected()
	if len(rows) > pageSize {
		return nil, errTooManyRows
	}
	for _, row := range rows {
		source, ok := sources.Get(v.tx, v.audience, sources.ID(naturalNumber(row)))
		switch {
		case !ok:
			return nil, errNotFound
		case source.Folder != "":
			return nil, errSynced
		}
		if err := access.Permit(v.reader.Actor, access.Maintain, access.Target{Scope: source.Scope, Owner: source.Owner}); err != nil {
			return nil, err
		}
		selected = append(selected, source)
	}
	return selected, err
}

func (v *visit) previewRemoval() error {
	return v.show("removal", func() (any, error) { return v.selectedSources() })
}

func (v *visit) removeSources() error {
	var removed []removedSource
	err := v.read(func() error {
		selected, err := v.selectedSources()
		for _, source := range selected {
			removed = append(removed, removedSource{source, sources.Copy(v.tx, source)})
		}
		return err
	})
	if err != nil {
		return err
	}
	return v.write(func() (notice, error) {
		for _, one := range removed {
			if now, _ := sources.Get(v.tx, v.audience, one.ID); now.Digest != one.Digest {
				return notice{}, skills.ErrStale
			}
			if err := sources.Remove(v.tx, v.reader.Actor, one.Source); err != nil {
				return notice{}, err
			}
		}
		v.removals.put(v.login, removed) // within the write, so that no deletion can come between
		return notice{Text: v.say("Removed: %s.", v.count(len(removed), "%s source", "%s sources")), Removal: true}, nil
	})
}

func (v *visit) restoreSources() error {
	return v.write(func() (notice, error) {
		removed := v.removals.get(v.login)
		if removed == nil {
			return notice{}, errRemovalGone
		}
		told := notice{Text: v.say("That is undone.")}
		for _, one := range removed {
			if _, taken := sources.Named(v.tx, one.Scope, one.Name); taken {
				told.Problems = append(told.Problems, v.say("There is a new %s, which stays as it is.", one.Name))
			} else if _, _, err := sources.Keep(v.tx, v.reader.Actor, one.Source, one.content); err != nil {
				return notice{}, err
			}
		}
		v.tx.OnCommit(func() { v.removals.byLogin.Delete(v.login) })
		return told, nil
	})
}
