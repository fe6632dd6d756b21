package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"azubi/cmd/internal/app"
)

func (c *cli) doctorCommand() *cobra.Command {
	var asJSON, quick bool
	command := c.command("doctor", "Check the config, the database, backups, the mirror, the model, the platforms and the tool servers", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		found := c.client.Doctor(ctx, quick)
		err := printRows(found, asJSON, "RESULT\tCHECK\tADVICE", func(d app.Diagnosis) []any { return []any{d.Result, d.Check, d.Advice} })
		if slices.ContainsFunc(found, app.Diagnosis.Failed) {
			return errors.New("a check has failed")
		}
		return err
	})
	command.Flags().BoolVar(&quick, "quick", false, "leave out the slow checks of the model: its context, and the sample messages")
	return jsonFlag(command, &asJSON)
}
