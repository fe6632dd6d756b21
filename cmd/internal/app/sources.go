package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
)

// SourceRow is a source.
type SourceRow struct {
	Name     string        `json:"name"`
	Passages int           `json:"passages"`
	Title    string        `json:"title"`
	Scope    access.Scope  `json:"scope"`
	Owner    access.UserID `json:"owner"`
	Link     string        `json:"link"`
	Folder   string        `json:"folder"`
	Updated  time.Time     `json:"updated"`
}

// ListSources lists the sources of every scope.
var ListSources = Operation[None, []SourceRow]{"sources.list", func(a *app, _ context.Context, _ None) ([]SourceRow, error) {
	return storage.Read(a.db, func(tx *storage.Tx) (rows []SourceRow) {
		for s := range sources.All(tx, operator.Audience) {
			rows = append(rows, SourceRow{s.Name, s.Passages, s.Title, s.Scope, s.Owner, s.Link, s.Folder, a.library.Local(s.Updated)})
		}
		return rows
	})
}}

// Removal names sources. Scope may be empty, unless several scopes have one of the names.
type Removal struct {
	Names []string     `json:"names"`
	Scope access.Scope `json:"scope"`
}

// RemoveSources removes all of the sources, or none.
var RemoveSources = Operation[Removal, string]{"sources.remove", func(a *app, _ context.Context, removal Removal) (string, error) {
	audience := operator.Audience
	if removal.Scope != "" {
		audience = access.Within(removal.Scope)
	}
	return update(a, func(tx *storage.Tx) (said string, _ error) {
		for _, name := range removal.Names {
			source, err := sources.Find(tx, audience, name)
			if err == nil {
				err = sources.Remove(tx, operator, source)
			}
			if err != nil {
				return "", err
			}
			said += fmt.Sprintf("%s is removed.\n", source.Name)
			if _, synced := a.config.Sources[source.Folder]; synced {
				said += fmt.Sprintf("The next sync of [sources.%s] brings it back, unless you delete the file.\n", source.Folder)
			}
		}
		return said, nil
	})
}}

// PassageRow is a passage that a search found.
type PassageRow struct {
	Name        string   `json:"name"`
	Heading     string   `json:"heading"`
	Page        int      `json:"page,omitempty"`
	Link        string   `json:"link,omitempty"`
	Text        string   `json:"text"`
	Corrections []string `json:"corrections,omitempty"`
	Score       float64  `json:"score"`
	Recalled    bool     `json:"recalled"`
}

// SearchSources ranks the team's passages for a request, as a turn does.
var SearchSources = Operation[skills.Query, []PassageRow]{"sources.search", func(a *app, ctx context.Context, query skills.Query) ([]PassageRow, error) {
	if err := a.assembleToRecall(); err != nil {
		return nil, err
	}
	query.Meaning = a.bot.MeaningOf(ctx, operator, query.Text)
	hits, err := a.bot.SearchSources(query)
	rows := []PassageRow{}
	for _, hit := range hits {
		row := PassageRow{Name: hit.Source.Name, Heading: hit.Heading, Page: hit.Page, Link: hit.Source.Link, Text: hit.Text, Score: round(hit.Score), Recalled: hit.Recalled}
		for _, correction := range hit.Corrections {
			row.Corrections = append(row.Corrections, strings.TrimSpace(correction.Note.Body))
		}
		rows = append(rows, row)
	}
	return rows, err
}}
