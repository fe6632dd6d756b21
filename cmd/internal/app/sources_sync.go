package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"azubi/cmd/internal/config"
	"azubi/cmd/internal/folders"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
	"azubi/storage/jobs"
)

// syncJob, with a folder's name after it, is the kind of job that syncs that folder.
const syncJob = "sources.sync."

// troubles has what the last sync of each folder has found wrong, so that the reviewers hear of it once.
const troubles storage.Table[[]string] = "sources.troubles"

// synced has when each folder's last sync ended.
const synced storage.Table[time.Time] = "sources.synced"

// mostTroubles is how many of them are kept and told.
const mostTroubles = 10

// watchFolders syncs each folder now, and then on its schedule.
func (a *app) watchFolders() error {
	return a.db.Update(func(tx *storage.Tx) error {
		for name, folder := range a.config.Sources {
			if folder.When == nil {
				continue
			}
			a.jobs.Handle(syncJob+name, func(ctx context.Context, _ string) error {
				_, err := a.syncFolder(ctx, name, folder)
				return err
			})
			a.jobs.Repeat(syncJob+name, *folder.When)
			jobs.Enqueue(tx, syncJob+name, "")
		}
		return nil
	})
}

// Synced is the tally of one folder.
type Synced struct {
	Folder string
	Tally  Tally
}

// SyncSources syncs every folder of the config now.
var SyncSources = Operation[None, []Synced]{"sources.sync", func(a *app, ctx context.Context, _ None) (all []Synced, _ error) {
	if len(a.config.Sources) == 0 {
		return nil, errors.New("the config has no folder to sync; add a table like [sources.handbook], and restart a running Azubi")
	}
	if err := a.assembleToRecall(); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(a.config.Sources)) {
		tally, err := a.syncFolder(ctx, name, a.config.Sources[name])
		if err != nil {
			return nil, err
		}
		all = append(all, Synced{name, tally})
	}
	return all, nil
}}

func (a *app) syncFolder(ctx context.Context, name string, folder config.Folder) (Tally, error) {
	a.syncing.Lock()
	defer a.syncing.Unlock()
	run := &Import{Client: &Client{local: a}, Filing: Filing{Folder: name, Link: folder.Link, Owner: access.UserID(folder.Owner), Scope: scopeOf(folder)}}
	listing := listFolder(ctx, folder.Folder)
	if err := run.Add(ctx, listing); err != nil {
		return run.Tally, err
	}
	whole := len(listing.Faults) == 0 // or a file that can't be seen would count as deleted
	if whole && run.Added+len(run.Updated)+run.Unchanged == 0 {
		whole, run.Refused = false, append(run.Refused, folder.Folder+" has no document that can be read, so its sources stay as they are")
	}
	present := map[string]bool{}
	for _, document := range listing.Documents {
		present[document.Name] = true
	}
	for _, blank := range run.blank {
		delete(present, blank)
	}
	// What is left in another scope goes in any case, since the folder has been given to another channel.
	err := a.removeSources(ctx, run, func(source sources.Source) bool { return source.Scope != run.scope() || whole && !present[source.Path] })
	if err != nil {
		return run.Tally, err
	}
	return run.Tally, a.reportTroubles(name, run.scope(), run.Refused)
}

func scopeOf(folder config.Folder) access.Scope {
	if platform, channel, ok := strings.Cut(folder.Channel, ":"); ok {
		return access.ChannelScope(platform, channel)
	}
	return access.Team
}

// listFolder takes a folder without documents for a drive that isn't mounted.
func listFolder(ctx context.Context, path string) (listing folders.Listing) {
	fail := func(cause string) folders.Listing {
		return folders.Listing{Faults: []error{fmt.Errorf("%s %s, so its sources stay as they are", path, cause)}}
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return fail("is missing or no folder")
	}
	source, err := folders.OpenDocuments(ctx, path)
	if err != nil {
		return folders.Listing{Faults: []error{err}}
	}
	if listing = source.Documents(); len(listing.Documents)+len(listing.Faults) == 0 {
		return fail("is empty of documents")
	}
	return listing
}

func (a *app) removeSources(ctx context.Context, run *Import, isGone func(sources.Source) bool) error {
	gone, err := storage.Read(a.db, func(tx *storage.Tx) []sources.Source {
		return slices.DeleteFunc(slices.Collect(sources.All(tx, operator.Audience)), func(source sources.Source) bool {
			return source.Folder != run.Folder || !isGone(source)
		})
	})
	for _, source := range gone {
		if err = cmp.Or(ctx.Err(), a.db.Update(func(tx *storage.Tx) error { return sources.Remove(tx, operator, source) })); err != nil {
			break
		}
		run.Removed++
		a.db.GiveWay()
	}
	return err
}

func (a *app) reportTroubles(name string, scope access.Scope, all []string) error {
	told := slices.Clone(all[:min(len(all), mostTroubles)])
	if len(all) > len(told) {
		told = append(told, fmt.Sprintf("%d more, which `azubi sources sync` lists", len(all)-len(told)))
	}
	return a.db.Update(func(tx *storage.Tx) error {
		synced.Put(tx, name, tx.Now())
		if last, _ := troubles.Get(tx, name); slices.Equal(last, told) {
			return nil
		}
		if troubles.Put(tx, name, told); len(told) == 0 {
			return nil
		}
		a.log.Warn("a folder of sources needs a look", "folder", name, "problems", len(all), "first", told[0])
		if scope != access.Team { // the names of its files are the channel's
			told = []string{"`azubi sources sync` says more"}
		}
		a.bot.WarnOfFolder(tx, name, told)
		return nil
	})
}

// folders has a row for each folder of sources.
func (c *checkup) folders(ctx context.Context, a *app) {
	for _, name := range slices.Sorted(maps.Keys(a.config.Sources)) {
		last, err := storage.Read(a.db, func(tx *storage.Tx) []string {
			last, _ := troubles.Get(tx, name)
			return last
		})
		if err = errors.Join(append(listFolder(ctx, a.config.Sources[name].Folder).Faults, err)...); err == nil && len(last) > 0 {
			c.warn("sources."+name, "the last sync left out: %s", strings.Join(last, "; "))
		} else {
			c.add("sources."+name, err)
		}
	}
}
