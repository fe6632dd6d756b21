package app

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path"
	"strings"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/skills/sources/formats"
	"azubi/storage"
	"azubi/storage/jobs"
)

// Filing is what all sources of one import have in common.
type Filing struct {
	// Link is an address pattern. Both it and Owner may be empty.
	Link  string        `json:"link"`
	Owner access.UserID `json:"owner"`
	// Folder is the name of the config's table, for a sync. Scope is the team's if it is empty.
	Folder string       `json:"folder"`
	Scope  access.Scope `json:"scope"`
}

func (f Filing) scope() access.Scope { return cmp.Or(f.Scope, access.Team) }

// A sourceFile is a document's text. That is empty if the stored source has the same digest.
type sourceFile struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
	Text   string `json:"text"`
}

type sourceBatch struct {
	Filing
	Files []sourceFile `json:"files"`
}

// empty is the outcome of a file that holds no text.
const empty skills.Outcome = "empty"

// knownSources has the digest of each source that an import could replace, by its path.
var knownSources = Operation[Filing, map[string]string]{"sources.known", func(a *app, _ context.Context, filing Filing) (map[string]string, error) {
	return storage.Read(a.db, func(tx *storage.Tx) map[string]string {
		known := map[string]string{}
		for source := range sources.All(tx, access.Within(filing.scope())) {
			if source.Folder == filing.Folder {
				known[source.Path] = source.Digest
			}
		}
		return known
	})
}}

// nameOf is a file's path. Where another folder or a chat has that name already, the folder's name comes first.
func (f Filing) nameOf(tx *storage.Tx, path string) string {
	if f.Folder == "" {
		return path
	}
	other, taken := sources.Named(tx, f.scope(), path)
	prefixed, wasTaken := sources.Named(tx, f.scope(), f.Folder+"/"+path)
	someoneElses := other.Attached.Message != "" || other.Folder != "" && other.Folder != f.Folder
	if taken && someoneElses || wasTaken && prefixed.Folder == f.Folder && prefixed.Path == path {
		return f.Folder + "/" + path
	}
	return path
}

func (f Filing) linkTo(file string) string {
	escaped := func(name string) string {
		parts := strings.Split(name, "/")
		for i, part := range parts {
			parts[i] = strings.ReplaceAll(url.QueryEscape(part), "+", "%20") // which fits a path and a query alike
		}
		return strings.Join(parts, "/")
	}
	return strings.NewReplacer("{path}", escaped(file), "{stem}", escaped(strings.TrimSuffix(file, path.Ext(file)))).Replace(f.Link)
}

// firstAdmin owns the sources that nobody else does. They should be someone whom a message reaches.
func (a *app) firstAdmin() access.UserID {
	switch cfg := a.config; {
	case len(cfg.Slack.Admins) > 0:
		return access.User("slack", cfg.Slack.Admins[0])
	case len(cfg.Matrix.Admins) > 0:
		return access.User("matrix", cfg.Matrix.Admins[0])
	}
	return operator.ID
}

// keepSources stores each file in a transaction of its own, and returns a result for each.
var keepSources = Operation[sourceBatch, []ImportResult]{"sources.keep", func(a *app, ctx context.Context, batch sourceBatch) (results []ImportResult, _ error) {
	began, err := storage.Read(a.db, jobs.Present)
	if err = cmp.Or(err, a.assembleToRecall()); err != nil {
		return nil, err
	}
	for _, file := range batch.Files {
		result, err := a.keepSource(batch.Filing, file)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, a.jobs.Drain(ctx, began, sources.ChangedJob)
}}

func (a *app) keepSource(filing Filing, file sourceFile) (result ImportResult, _ error) {
	var doc *sources.Document
	if file.Text != "" {
		var refusal error
		if doc, refusal = sources.Cut(file.Path, file.Text); refusal != nil {
			return refused(refusal), nil
		}
		if err := sources.MergeAhead(a.db, filing.scope()); err != nil {
			return result, err
		}
		defer a.db.GiveWay()
	}
	err := a.db.Update(func(tx *storage.Tx) error {
		wanted := sources.Source{Name: filing.nameOf(tx, file.Path), Path: file.Path, Scope: filing.scope(), Folder: filing.Folder, Digest: file.Digest}
		old, _ := sources.Named(tx, wanted.Scope, wanted.Name)
		wanted.Owner, wanted.Link = cmp.Or(filing.Owner, old.Owner, a.firstAdmin()), filing.linkTo(file.Path)
		if filing.Folder == "" { // so adding a file again without the flags loses nothing
			wanted.Link = cmp.Or(wanted.Link, old.Link)
		}
		var refusal error
		if _, result.Outcome, refusal = sources.Keep(tx, operator, wanted, doc); refusal != nil {
			result = refused(refusal)
		}
		return nil
	})
	return result, err
}

func refused(cause error) ImportResult {
	if errors.Is(cause, formats.ErrNoText) {
		return ImportResult{Outcome: empty}
	}
	return ImportResult{Refusal: cause.Error()}
}
