package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"azubi/cmd/internal/config"
	"azubi/cmd/internal/control"
	"azubi/storage"
)

// patience is how long a command waits for another to release the database.
const patience = 30 * time.Second

// cli is one invocation. It opens the database if that is free, and otherwise
// has the process that holds it do the work.
type cli struct {
	configFlag, dataFlag string
	// started tells a command's own failure from one in parsing its arguments.
	started bool

	config  config.Config
	dataDir string
	logTo   io.Writer
	// local is set once this process holds the database.
	local *app
}

// command makes a command that needs the config.
func (c *cli) command(use, short string, args cobra.PositionalArgs, run func(ctx context.Context, args []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(command *cobra.Command, args []string) (err error) {
		c.started, c.dataDir, c.logTo = true, config.DataDir(c.dataFlag), os.Stderr
		if c.config, err = config.Load(c.configFlag); err != nil {
			return err
		}
		return run(command.Context(), args)
	}}
}

func (c *cli) log() *slog.Logger {
	options := &slog.HandlerOptions{Level: c.config.Level}
	if c.config.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(c.logTo, options))
	}
	return slog.New(slog.NewTextHandler(c.logTo, options))
}

// connect opens the database and returns nil, or connects to the process that holds it.
func (c *cli) connect(ctx context.Context) (*control.Conn, error) {
	for deadline := time.Now().Add(patience); c.local == nil; {
		var err error
		if c.local, err = openApp(c.dataDir, c.config, c.log()); !errors.Is(err, storage.ErrLocked) {
			return nil, err
		}
		if conn, err := control.Dial(ctx, c.dataDir); err == nil {
			return conn, nil
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%w; try again when that command has finished", err)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil, nil
}

func (c *cli) close() error {
	if c.local == nil {
		return nil
	}
	return c.local.db.Close()
}

// An operation is the part of a command that needs the database. Its input and
// output cross the control socket as JSON.
type operation[In, Out any] struct {
	name string
	run  func(a *app, ctx context.Context, input In) (Out, error)
}

// call runs the operation here, or in the process that holds the database.
func (op operation[In, Out]) call(ctx context.Context, c *cli, input In) (output Out, err error) {
	conn, err := c.connect(ctx)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return output, err
	}
	if conn == nil {
		return op.run(c.local, ctx, input)
	}
	encoded, err := json.Marshal(input)
	if err != nil {
		return output, err
	}
	if encoded, err = conn.Call(ctx, control.Request{Operation: op.name, Input: encoded}); err != nil {
		return output, err
	}
	err = json.Unmarshal(encoded, &output)
	return output, err
}

// serve is the far end of call. It reports whether the request was for this operation.
func (op operation[In, Out]) serve(ctx context.Context, a *app, request control.Request) (json.RawMessage, bool, error) {
	if request.Operation != op.name {
		return nil, false, nil
	}
	var input In
	if err := json.Unmarshal(request.Input, &input); err != nil {
		return nil, true, err
	}
	output, err := op.run(a, ctx, input)
	if err != nil {
		return nil, true, err
	}
	encoded, err := json.Marshal(output)
	return encoded, true, err
}

// none is the input or output of an operation that has none.
type none struct{}

func (a *app) serveControl(ctx context.Context, request control.Request) (json.RawMessage, error) {
	if request.Operation == chatOperation {
		return nil, a.serveChat(ctx, request)
	}
	if request.Operation == exportOperation {
		return nil, a.serveExport(ctx, request)
	}
	for _, op := range []interface {
		serve(context.Context, *app, control.Request) (json.RawMessage, bool, error)
	}{
		importSkills, exportSkill, listSkills, showSkill, searchSkills, teachSkill, skillHistory, diffSkill, changeSkill, syncMirror,
		listFeedback, listProposals, showProposal, decideProposal, undoProposal, dreamNow, testSkills,
		listTickets, listNotes, listSubjects, listRuns, buildReport, sumSpending, listAudit,
		writeBackup, compact, checkDatabase, listParked, unpark, listPeople, handOver, erasePerson,
	} {
		if output, served, err := op.serve(ctx, a, request); served {
			return output, err
		}
	}
	return nil, errors.New("the running Azubi doesn't know this command; restart it with this version")
}
