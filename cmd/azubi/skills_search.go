package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"azubi/cmd/internal/app"
	"azubi/skills"
)

const longestRequestLine = 1 << 20

func (c *cli) searchCommand() *cobra.Command {
	var explain bool
	command := c.searching("Rank the skills", func(ctx context.Context, query skills.Query, asJSON bool) error {
		query.Explain = explain
		result, err := app.SearchSkills.Call(ctx, c.client, query)
		if err != nil {
			return err
		}
		return printHits(result, asJSON, explain)
	})
	command.Flags().BoolVar(&explain, "explain", false, "show what each word of the request adds to each score")
	return command
}

// searching makes a command that searches for its arguments, or for each line of its input.
func (c *cli) searching(short string, search func(ctx context.Context, query skills.Query, asJSON bool) error) *cobra.Command {
	var asJSON bool
	var limit int
	command := c.command("search WORDS... | -", short+` for a request, or for each {"text"} line of the input`, cobra.MinimumNArgs(1), func(ctx context.Context, args []string) error {
		if limit < 1 {
			return usageError{errors.New("--limit has to be at least 1")}
		}
		if !slices.Equal(args, []string{"-"}) {
			return search(ctx, skills.Query{Text: strings.Join(args, " "), Limit: limit}, asJSON)
		}
		return eachRequest(ctx, func(line app.RequestLine, fault error) error {
			if fault == nil {
				return search(ctx, skills.Query{Text: *line.Text, Limit: limit}, asJSON)
			}
			return cmp.Or(printHits(app.SearchResult{Hits: []app.HitRow{}, Error: fault.Error()}, asJSON, false), fault)
		})
	})
	command.Flags().IntVar(&limit, "limit", 10, "the most hits to print")
	return jsonFlag(command, &asJSON)
}

func printHits(r app.SearchResult, asJSON, explain bool) error {
	if asJSON {
		return printRows([]app.SearchResult{r}, true, "", nil)
	}
	heading := "NAME\tSCORE\tRECALLED"
	if explain {
		heading += "\tBY WORD"
		defer fmt.Fprintf(os.Stderr, "Recall takes the best skill if it scores %.2f, and up to %d more that come near it.\n", skills.Threshold, skills.MostRecalled-1)
	}
	return printRows(r.Hits, false, heading, func(hit app.HitRow) []any {
		recalled := "no"
		if hit.Recalled {
			recalled = "yes"
		}
		if hit.LinkedFrom != "" {
			recalled += ", linked from " + hit.LinkedFrom
		}
		var shares []string
		for _, word := range slices.SortedFunc(maps.Keys(hit.Words), func(a, b string) int { return cmp.Or(cmp.Compare(hit.Words[b], hit.Words[a]), strings.Compare(a, b)) }) {
			if len(shares) < 8 && hit.Words[word] >= 0.005 {
				shares = append(shares, fmt.Sprintf("%s %.2f", word, hit.Words[word]))
			}
		}
		return []any{hit.Name, fmt.Sprintf("%.2f", hit.Score), recalled, strings.Join(shares, ", ")}
	})
}

func (c *cli) teachCommand() *cobra.Command {
	onlyDash := cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs)
	command := c.command("teach -", `Teach recall from {"skill","text"} lines: this request should find that skill`, onlyDash, func(ctx context.Context, _ []string) error {
		err := eachRequest(ctx, func(line app.RequestLine, fault error) error {
			if fault == nil {
				_, fault = app.TeachSkill.Call(ctx, c.client, line)
			}
			return fault
		})
		return cmp.Or(err, c.embed(ctx))
	})
	command.ValidArgs = []string{"-"}
	return command
}

// eachRequest hands over each line of the input, or why it can't be read. A line
// that fails is reported, and the rest go on.
func eachRequest(ctx context.Context, handle func(line app.RequestLine, fault error) error) error {
	// A read from the input can't be interrupted, and one from this pipe can.
	input, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, os.Stdin)
		_ = feed.CloseWithError(err)
	}()
	defer context.AfterFunc(ctx, func() { _ = feed.CloseWithError(ctx.Err()) })()
	lines := bufio.NewScanner(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, longestRequestLine)
	number, refused := 0, 0
	for ctx.Err() == nil && lines.Scan() {
		if number++; strings.TrimSpace(lines.Text()) == "" {
			continue
		}
		var line app.RequestLine
		var fault error
		if json.Unmarshal(lines.Bytes(), &line) != nil || line.Text == nil {
			fault = errors.New(`this isn't a JSON object with a "text"`)
		}
		if err := handle(line, fault); err != nil {
			refused++
			fmt.Fprintf(os.Stderr, "line %d: %v\n", number, err)
		}
	}
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return fmt.Errorf("line %d: a line can have at most %d MiB", number+1, longestRequestLine>>20)
	case refused > 0:
		return fmt.Errorf("%d of %d lines failed", refused, number)
	}
	return cmp.Or(lines.Err(), ctx.Err())
}
