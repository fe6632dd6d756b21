package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"azubi/adapters/llm"
	"azubi/skills"
	"azubi/skills/sources"
	"azubi/storage"
	"azubi/storage/jobs"
)

// checkData fails if the database is damaged, and otherwise has the rows for all that is made from it.
var checkData = Operation[None, checkup]{"doctor", func(a *app, ctx context.Context, _ None) (found checkup, _ error) {
	if err := a.db.Check(); err != nil {
		return nil, a.withRemedy(err)
	}
	if err := cmp.Or(a.db.View(a.library.CheckIndex), a.db.View(sources.CheckIndex)); err != nil {
		return nil, a.withRemedy(err)
	}
	status, err := a.offline().Status()
	if err != nil {
		return nil, err
	}
	found.add("database: writes", a.db.CheckWrites())
	if len(status.Parked) > 0 {
		found.warn("queues", "events, replies or jobs that kept failing: %d; see `azubi parked list`", len(status.Parked))
	}
	found.backups(a)
	found.mirror(a)
	found.folders(ctx, a)
	found.vectors(a)
	return found, nil
}}

// withRemedy adds to the news of damage whether the newest scheduled backup can mend it.
func (a *app) withRemedy(damage error) error {
	latest, found := a.latestBackup(a.db.Now())
	if !found {
		return damage
	}
	if backupData(a.dataDir).Verify(latest.Path) != nil {
		return fmt.Errorf("%w; %s doesn't read back either, so try an older backup", damage, latest.Path)
	}
	return fmt.Errorf("%w; %s is whole", damage, latest.Path)
}

// backups has no row until a scheduled backup has been tried.
func (c *checkup) backups(a *app) {
	failure, err := storage.Read(a.db, func(tx *storage.Tx) string {
		for job := range jobs.All(tx) {
			if job.Kind == backupJob {
				return job.Failure
			}
		}
		return ""
	})
	latest, found := a.latestBackup(a.db.Now())
	switch {
	case err != nil:
		c.add("backups", err)
	case failure != "" && a.config.Backup.When != nil:
		c.add("backups", fmt.Errorf("the last scheduled one failed: %s", failure))
	case found:
		if err = backupData(a.dataDir).Verify(latest.Path); err != nil {
			err = fmt.Errorf("the newest, %s, didn't read back: %w; remove it if it is damaged, and make one with `azubi backup`", latest.Path, err)
		}
		c.add("backups", err)
	}
}

func (c *checkup) mirror(a *app) {
	if !a.config.Mirror.Enabled {
		return
	}
	if err := a.checkMirror(); errors.Is(err, skills.ErrMirrorBusy) {
		c.warn("mirror", "%v", err)
	} else {
		c.add("mirror", err)
	}
}

// vectors has a row only while some are missing.
func (c *checkup) vectors(a *app) {
	service, _ := embeddingService(a.config.Model) // whose faults have a row of their own
	behind, _ := storage.Read(a.db, func(tx *storage.Tx) bool {
		return a.library.Unembedded(tx, service.Model) || sources.Unembedded(tx, service.Model)
	})
	if behind && service != (llm.Service{}) {
		c.warn("vectors", "some texts are found by their words only; a running Azubi embeds them, and logs it if that fails")
	}
}
