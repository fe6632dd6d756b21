package console

import (
	"cmp"
	"slices"
	"time"

	"azubi/bot/internal/tending"
	"azubi/skills"
	"azubi/skills/access"
)

// mostWritten is how many revisions one page of changes looks through.
const mostWritten = 5000

type changesPage struct {
	list[changeRow]
	choices
}

// A changeRow names the first few of a change's documents.
type changeRow struct {
	skills.Applied
	Named []skills.Header
	More  int
}

func (v *visit) changes() error {
	return v.show("changes", func() (any, error) {
		filter, err := v.filter(v.r.URL.Query())
		if err != nil {
			return nil, err
		}
		first, last := span(filter, int(v.Library.LastChange(v.tx)), func(id int) time.Time {
			change, _ := tending.Change(v.tx, v.Library, v.audience, uint64(id))
			return change.At
		})
		found := scanned(v, first, last, mostWritten, func(id int) (changeRow, int, bool) {
			change, visible := tending.Change(v.tx, v.Library, v.audience, uint64(id))
			named := change.Written[:min(len(change.Written), 3)]
			return changeRow{change, named, len(change.Written) - len(named)}, 1 + len(change.Written), visible && changeFits(change, filter)
		})
		return changesPage{found, choices{v.everyone(), v.scopes()}}, nil
	})
}

func changeFits(change skills.Applied, f tending.Filter) bool {
	byAuthor := slices.Contains([]access.UserID{"", change.Author, change.Actor}, f.Author)
	if !byAuthor || cmp.Or(f.Scope, change.Scope) != change.Scope {
		return false
	}
	return slices.ContainsFunc(change.Written, func(h skills.Header) bool { return hasWords(f.Words, change.Reason, h.Ref(), h.Description) })
}

type changePage struct {
	skills.Applied
	Steps list[skills.Step]
}

func (v *visit) oneChange() error {
	return v.show("change", func() (any, error) {
		change, ok := tending.Change(v.tx, v.Library, v.audience, uint64(v.id()))
		if !ok {
			return nil, errNotFound
		}
		return changePage{change, paged(v, change.Written, func(written skills.Header) (skills.Step, bool) {
			step, err := v.Library.Compare(v.tx, v.audience, written, 0, 0)
			return step, err == nil
		})}, nil
	})
}

// undo takes back all the changes or none, the latest first.
func (v *visit) undo() error {
	return v.write(func() (notice, error) {
		rows, err := v.selected()
		if err != nil {
			return notice{}, err
		}
		slices.SortFunc(rows, func(a, b string) int { return naturalNumber(b) - naturalNumber(a) })
		for _, row := range rows {
			if _, err := tending.Undo(v.tx, v.Library, v.reader.Origin, uint64(naturalNumber(row))); err != nil {
				return notice{}, err
			}
		}
		return notice{Text: v.say("That is undone.")}, nil
	})
}
