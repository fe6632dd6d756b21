package console

import (
	"cmp"
	"fmt"
	"slices"

	"azubi/bot/internal/tending"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage/jobs"
)

type sourceRow struct {
	sources.Source
	// Corrected are its passages that a note contradicts.
	Corrected []sources.Passage
}

type sourcesPage struct {
	list[sourceRow]
	choices
	Folders []Folder
	// Passages are the best for the search.
	Passages []sources.Hit
}

func (v *visit) sources() error {
	return v.show("sources", func() (any, error) {
		filter, err := v.filter(v.r.URL.Query())
		if err != nil {
			return nil, err
		}
		p := sourcesPage{Folders: slices.DeleteFunc(v.Folders(v.tx), func(f Folder) bool { return !v.audience.Sees(f.Scope) })}
		if filter.Words != "" {
			p.Passages = sources.Search(v.tx, v.audience, skills.Query{Text: filter.Words, Limit: mostOnOverview}, 0)
		}
		var found []sources.Source
		owners := map[access.UserID]bool{}
		for source := range sources.All(v.tx, v.audience) {
			if owners[source.Owner] = true; v.sourceFits(source, filter) {
				found = append(found, source)
			}
		}
		slices.SortStableFunc(found, func(a, b sources.Source) int { return cmp.Compare(a.Name, b.Name) })
		p.choices, p.list = v.choicesOf(owners), paged(v, found, func(source sources.Source) (sourceRow, bool) {
			return sourceRow{source, sources.Corrected(v.tx, v.audience, source.ID)}, true
		})
		return p, nil
	})
}

func (v *visit) sourceFits(source sources.Source, f tending.Filter) bool {
	if !f.Admits(source.Owner, source.Scope, source.Updated) || !hasWords(f.Words, source.Name, source.Title, source.Folder) {
		return false
	}
	return f.State != "corrected" || len(sources.Corrected(v.tx, v.audience, source.ID)) > 0
}

type sourcePage struct {
	sourceRow
	All list[sources.Passage]
}

func (v *visit) source() error {
	return v.show("source", func() (any, error) {
		source, ok := sources.Get(v.tx, v.audience, sources.ID(v.id()))
		if !ok {
			return nil, errNotFound
		}
		ids := make([]sources.PassageID, source.Passages)
		for i := range ids {
			ids[i] = source.First + sources.PassageID(i)
		}
		passages := paged(v, ids, func(id sources.PassageID) (sources.Passage, bool) { return sources.GetPassage(v.tx, v.audience, id) })
		return sourcePage{sourceRow{source, sources.Corrected(v.tx, v.audience, source.ID)}, passages}, nil
	})
}

// passageAddress leads to a passage on its source's page.
func passageAddress(p sources.Passage) string {
	return fmt.Sprintf("/sources/%d?page=%d#passage-%d", p.Source.ID, 1+int(p.ID-p.Source.First)/pageSize, p.ID)
}

func (v *visit) syncFolder() error {
	return v.write(func() (notice, error) {
		if err := access.Permit(v.reader.Actor, access.Administer, access.Target{Scope: access.Team}); err != nil {
			return notice{}, err
		}
		for _, folder := range v.Folders(v.tx) {
			if folder.Name == v.field("folder") && folder.Job != "" && v.audience.Sees(folder.Scope) {
				jobs.Enqueue(v.tx, folder.Job, "")
				return notice{Text: v.say("The sync has begun.")}, nil
			}
		}
		return notice{}, errNotFound
	})
}
