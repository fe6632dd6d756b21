package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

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
	model, err := a.modelConfig()
	if err != nil {
		return err
	}
	platforms, err := a.platforms()
	if err != nil {
		return err
	}
	a.assemble(model, platforms...)
	if when := a.config.Dream.When; when != nil {
		a.jobs.Repeat(dream.Job, *when)
	}
	if err := a.watchMirror(); err != nil {
		return err
	}
	if !a.config.Model.Configured() {
		a.log.Warn("no model is configured, so answers are look-ups only")
	}
	if len(platforms) == 0 {
		a.log.Warn("no platform is configured, so only `azubi chat` reaches the bot")
	}
	return a.run(ctx, jobs.Beginning, func(ctx context.Context) error {
		a.log.Info("serving", "data", a.dataDir)
		<-ctx.Done()
		return nil
	})
}
