package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"azubi/adapters/terminal"
)

// jsonFlag adds --json to a command.
func jsonFlag(command *cobra.Command, asJSON *bool) *cobra.Command {
	command.Flags().BoolVar(asJSON, "json", false, "print one JSON object per line")
	return command
}

// printRows prints JSON lines, or a table under a tab-separated heading.
func printRows[T any](rows []T, asJSON bool, heading string, cells func(T) []any) error {
	out := bufio.NewWriter(os.Stdout)
	if asJSON {
		lines := json.NewEncoder(out)
		lines.SetEscapeHTML(false)
		for _, row := range rows {
			if err := lines.Encode(row); err != nil {
				return err
			}
		}
		return out.Flush()
	}
	if len(rows) == 0 {
		fmt.Fprintln(os.Stderr, "There are none.")
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, heading)
	for _, row := range rows {
		var line []string
		for _, cell := range cells(row) {
			line = append(line, strings.Join(strings.Fields(terminal.Printable(fmt.Sprint(cell))), " "))
		}
		_, _ = fmt.Fprintln(table, strings.Join(line, "\t"))
	}
	return cmp.Or(table.Flush(), out.Flush())
}

// printText prints to the letter, unless a terminal would act on part of it.
func printText(text string) error {
	if isTerminal(os.Stdout) {
		text = terminal.Printable(text)
	}
	_, err := os.Stdout.WriteString(text)
	return err
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func day(t *time.Time) string {
	if t == nil {
		return "never"
	}
	return t.Format(time.DateOnly)
}

// printResult prints the text that an operation returned.
func printResult(text string, err error) error {
	if err != nil {
		return err
	}
	return printText(text)
}

// newBar shows progress on a terminal, and nowhere else.
func newBar(total int, description string) *progressbar.ProgressBar {
	return progressbar.NewOptions(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(isTerminal(os.Stderr)),
		progressbar.OptionSetDescription(description), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(100*time.Millisecond))
}
