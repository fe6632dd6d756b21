// Azubi is a team chat bot that learns. See README.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"azubi/adapters/terminal"
)

// Exit statuses.
const (
	failed     = 1
	wrongUsage = 2
)

func main() { os.Exit(run()) }

func run() int {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	c := &cli{}
	root := group("azubi", "A team chat bot that learns from emoji and corrections",
		c.initCommand(), c.serveCommand(), c.chatCommand(), c.consoleCommand(), c.skillsCommand(), c.sourcesCommand(), c.rulesCommand(), c.toolsCommand(), c.feedbackCommand(), c.notesCommand(), c.runsCommand(),
		c.bulkCommand(), c.ticketsCommand(), c.reviewCommand(), c.dreamCommand(), c.reportCommand(), c.spendingCommand(), c.auditCommand(), c.peopleCommand(),
		c.doctorCommand(), c.backupCommand(), c.restoreCommand(), c.compactCommand(), c.exportAllCommand(), c.parkedCommand(), versionCommand())
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().StringVar(&c.configFlag, "config", "", "the config `file` (or AZUBI_CONFIG)")
	root.PersistentFlags().StringVar(&c.dataFlag, "data", "", "the data `folder` (or AZUBI_DATA)")

	command, err := root.ExecuteContextC(ctx)
	if err = errors.Join(err, c.close()); err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "azubi:", terminal.Printable(err.Error()))
	if _, misused := errors.AsType[usageError](err); misused || !c.started {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", command.CommandPath())
		return wrongUsage
	}
	return failed
}

type usageError struct{ error }

// group is a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		command.SetOut(os.Stderr)
		return errors.Join(command.Help(), usageError{errors.New("a command is missing")})
	}}
	command.AddCommand(commands...)
	return command
}
