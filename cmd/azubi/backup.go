package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"azubi/bot"
	"azubi/cmd/internal/backup"
	"azubi/storage"
)

// fileCommand makes a command whose operation writes a file. The process that holds the database may be in another folder.
func (c *cli) fileCommand(use, short string, op operation[string, string]) *cobra.Command {
	return c.command(use, short, cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		path, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		return printResult(op.call(ctx, c, path))
	})
}

func (c *cli) backupCommand() *cobra.Command {
	return c.fileCommand("backup FILE", "Write the database and the Matrix keys into one file, also while running", writeBackup)
}

var writeBackup = operation[string, string]{"backup", func(a *app, ctx context.Context, path string) (string, error) {
	return "Wrote " + path + ". It holds keys and private text, so keep it safe.\n", backup.Write(ctx, a.db, a.dataDir, path)
}}

func (c *cli) restoreCommand() *cobra.Command {
	return c.command("restore FILE", "Verify a backup, and put it in the place of the data", cobra.ExactArgs(1), func(_ context.Context, args []string) error {
		replaced, err := backup.Restore(args[0], c.dataDir, storage.Options{Migrations: migrations}, bot.AfterRestore)
		if replaced != "" {
			fmt.Fprintf(os.Stderr, "The database that was there is in %s now.\n", replaced)
		}
		return printResult("Restored. Messages from before now won't be answered.\n", err)
	})
}

func (c *cli) compactCommand() *cobra.Command {
	return c.command("compact", "Shrink the database, and remove the remains of deleted text", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return printResult(compact.call(ctx, c, none{}))
	})
}

var compact = operation[none, string]{"compact", func(a *app, _ context.Context, _ none) (string, error) {
	before, _ := a.db.Size()
	err := a.db.Compact()
	after, _ := a.db.Size()
	return fmt.Sprintf("The database had %.1f MB, and has %.1f MB now.\n", float64(before)/1e6, float64(after)/1e6), err
}}

const backupJob = "backup"

func (a *app) backupFolder() string {
	return cmp.Or(a.config.Backup.Folder, filepath.Join(a.dataDir, "backups"))
}

func (a *app) scheduledBackup(ctx context.Context, _ string) error {
	err := backup.Rotate(ctx, a.db, a.dataDir, a.backupFolder(), a.config.Backup.Keep)
	if err == nil {
		a.log.Info("backed up", "folder", a.backupFolder())
	}
	return err
}
