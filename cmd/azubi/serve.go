package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"azubi/bot"
	"azubi/cmd/internal/backup"
	"azubi/cmd/internal/monitor"
	"azubi/dream"
	"azubi/storage/jobs"
)

func (c *cli) serveCommand() *cobra.Command {
	return c.command("serve", "Run the configured platforms and the schedule", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		conn, err := c.connect(ctx)
		if conn != nil {
			conn.Close()
			return fmt.Errorf("another Azubi is running on %s; stop it, or give this one its own --data", c.dataDir)
		}
		if err != nil {
			return err
		}
		return c.local.serve(ctx)
	})
}

func (a *app) serve(ctx context.Context) error {
	model, modelFault := modelConfig(a.config.Model)
	servers, serverFault := toolServers(a.config.Tools)
	platforms, err := a.platforms()
	if err := errors.Join(modelFault, serverFault, err); err != nil {
		return err
	}
	var listener net.Listener
	if address := a.config.Monitoring.Listen; address != "" {
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address); err != nil {
			return fmt.Errorf("monitoring.listen: %w", err)
		}
		a.monitor = monitor.New()
	}
	a.assemble(model, servers, platforms...)
	if err := cmp.Or(a.schedule(), a.watchMirror()); err != nil {
		return err
	}
	if !a.config.Model.Configured() {
		a.log.Warn("no model is configured, so answers are look-ups only")
	}
	if len(platforms) == 0 {
		a.log.Warn("no platform is configured, so only `azubi chat` reaches the bot")
	}
	return a.run(ctx, jobs.Beginning, func(ctx context.Context) error {
		if listener != nil {
			a.log.Info("serving", "data", a.dataDir, "monitoring", listener.Addr().String())
			return a.monitor.Serve(ctx, listener, a.status)
		}
		a.log.Info("serving", "data", a.dataDir)
		<-ctx.Done()
		return nil
	})
}

const (
	retentionJob = "retention"
	parkedJob    = "parked"
)

func (a *app) schedule() error {
	cfg := a.config
	daily, dailyFault := jobs.ParseSchedule("30 1 * * *", cfg.Zone)
	hourly, hourlyFault := jobs.ParseSchedule("@hourly", cfg.Zone)
	for kind, when := range map[string]*jobs.Schedule{
		dream.Job: cfg.Dream.When, bot.ReviewJob: cfg.Review.When, bot.ReportJob: cfg.Review.ReportWhen, backupJob: cfg.Backup.When, retentionJob: &daily, parkedJob: &hourly,
	} {
		if when != nil {
			a.jobs.Repeat(kind, *when)
		}
	}
	a.jobs.Handle(backupJob, a.scheduledBackup)
	a.jobs.Handle(retentionJob, func(ctx context.Context, _ string) error {
		if cfg.RetentionDays == 0 {
			return nil
		}
		return a.bot.Expire(ctx, a.db.Now().AddDate(0, 0, -cfg.RetentionDays))
	})
	a.jobs.Handle(parkedJob, func(context.Context, string) error {
		status, err := a.bot.Status()
		if len(status.Parked) == 0 {
			return err
		}
		return a.bot.WarnOfParked(len(status.Parked))
	})
	return errors.Join(dailyFault, hourlyFault)
}

func (a *app) status() (monitor.Status, error) {
	queues, err := a.bot.Status()
	status := monitor.Status{Online: queues.Online, Waiting: queues.Waiting, Parked: map[string]int{"event": 0, "reply": 0, "job": 0}}
	for _, parked := range queues.Parked {
		status.Parked[parked.Kind]++
	}
	if made := backup.Scheduled(a.backupFolder()); len(made) > 0 {
		status.LastBackup = made[len(made)-1]
	}
	status.DatabaseBytes, _ = a.db.Size()
	return status, cmp.Or(err, a.db.WriteFault())
}
