package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"

	"golang.org/x/sync/errgroup"

	"azubi/cmd/internal/control"
	"azubi/cmd/internal/monitor"
	"azubi/storage/jobs"
)

// Serve runs the configured platforms and the schedule until ctx ends.
func (c *Client) Serve(ctx context.Context) error {
	conn, err := c.connect(ctx)
	if conn != nil {
		conn.Close()
		return fmt.Errorf("another Azubi is running on %s; stop it, or give this one its own --data", c.DataDir)
	}
	if err != nil {
		return err
	}
	return c.local.serve(ctx)
}

func (a *app) serve(ctx context.Context) error {
	model, modelFault := modelConfig(a.config.Model)
	servers, serverFault := toolServers(a.config.Tools, a.dataDir)
	platforms, err := a.platforms()
	if err := errors.Join(modelFault, serverFault, err); err != nil {
		return err
	}
	var listener net.Listener
	if address := string(a.config.Monitoring.Listen); address != "" {
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address); err != nil {
			return fmt.Errorf("monitoring.listen: %w", err)
		}
		a.monitor = monitor.New()
	}
	if err := a.openConsole(ctx, a.config.Console.Listen); err != nil {
		return err
	}
	a.assemble(model, servers, platforms...)
	if err := cmp.Or(a.schedule(), a.watchMirror(), a.watchFolders(), a.queueEmbedding()); err != nil {
		return err
	}
	if !a.config.Model.Configured() {
		a.log.Warn("no model is configured, so answers are look-ups only")
	}
	if len(platforms) == 0 {
		a.log.Warn("no platform is configured, so only `azubi chat` reaches the bot")
	}
	return a.run(ctx, jobs.Beginning, func(ctx context.Context) error {
		log := a.log.With("data", a.dataDir)
		if a.console != nil {
			log = log.With("console", a.console.url)
		}
		if listener != nil {
			log.Info("serving", "monitoring", listener.Addr().String())
			return a.monitor.Serve(ctx, listener, a.status)
		}
		log.Info("serving")
		<-ctx.Done()
		return nil
	})
}

// run runs the bot, the console, the control socket and the jobs queued after the mark, for
// as long as foreground takes.
func (a *app) run(ctx context.Context, after jobs.Mark, foreground func(context.Context) error) error {
	listener, err := control.Listen(ctx, a.dataDir)
	if err != nil {
		return fmt.Errorf("open the control socket: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	// The tool servers outlast the bot, which may be finishing a call.
	serving, release := context.WithCancel(context.WithoutCancel(ctx))
	if a.servers != nil {
		group.Go(func() error { a.servers.Run(serving); return nil })
	}
	group.Go(func() error {
		defer release()
		return a.bot.Run(ctx)
	})
	group.Go(func() error { return a.jobs.Run(ctx, after) })
	if a.console != nil {
		group.Go(func() error { return a.serveConsole(ctx) })
	}
	group.Go(func() error { listener.Serve(ctx, a.serveControl); return nil })
	group.Go(func() error {
		defer stop()
		return foreground(ctx)
	})
	return group.Wait()
}
