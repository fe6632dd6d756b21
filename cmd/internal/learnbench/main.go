// Learnbench measures how well Azubi learns from corrections, through the built
// binary and the model in OPENAI_BASE_URL, OPENAI_API_KEY and AZUBI_MODEL.
// Given files of labelled messages, it measures only what is heard in those.
// With -hints it measures what the bot learns of picky tools, and with -file-server it shows a correction about a real one.
//
// For a small model, AZUBI_BENCH_TOOLS=off sets model.built_in_tools to false,
// and AZUBI_BENCH_CAREFUL=on sets learning.careful.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"regexp"
	"slices"
)

type options struct {
	binary, results, set, fileServer string
	only                             *regexp.Regexp
	brief, dream, hints              bool
	parallel                         int
}

func (o options) wants(name, set string) bool {
	return o.only.MatchString(name) && cmp.Or(o.set, set) == set
}

func main() {
	o := options{only: regexp.MustCompile("")}
	flag.StringVar(&o.binary, "azubi", ".build/azubi", "the `binary` to measure")
	flag.StringVar(&o.results, "results", ".build/learning.jsonl", "the `file` that holds the results so far; a run goes on from it")
	flag.TextVar(o.only, "only", o.only, "play only what has a name that matches this `pattern`")
	flag.StringVar(&o.set, "set", "", "play only this `set`: tuning or held-out")
	flag.BoolVar(&o.brief, "brief", false, "stop a scenario after its correction, for work on the prompts")
	flag.BoolVar(&o.dream, "dream", false, "also approve all that a dream proposes, and ask again")
	flag.BoolVar(&o.hints, "hints", false, "measure the hints on planted quirks")
	flag.StringVar(&o.fileServer, "file-server", "", "correct the bot about the tools of this `program`, MCP's filesystem server")
	flag.IntVar(&o.parallel, "parallel", 1, "play this `number` of messages at once")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	switch {
	case o.hints:
		err = measureHints(ctx, o)
	case o.fileServer != "":
		err = showToolCorrection(ctx, o)
	case flag.NArg() > 0:
		err = measureListening(ctx, o, flag.Args())
	default:
		err = measureScenarios(ctx, o)
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "learnbench:", err)
		os.Exit(1)
	}
}

func measureScenarios(ctx context.Context, o options) error {
	all, err := loadScenarios()
	if err != nil {
		return err
	}
	results, err := loadResults[result](o.results)
	if err != nil {
		return err
	}
	rig, err := newRig(o.binary)
	if err != nil {
		return err
	}
	defer rig.close()
	for _, s := range all {
		if !o.wants(s.Name, s.set) || slices.ContainsFunc(results, func(r result) bool { return r.Name == s.Name }) {
			continue
		}
		played, err := rig.play(ctx, s, o)
		if err == nil {
			err = appendResult(o.results, played)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		results = append(results, played)
		fmt.Fprintf(os.Stderr, "%s: learned %q, asked %v, check: %s\n", s.Name, played.Learned, played.Asked, played.Check)
	}
	fmt.Print(table(results))
	return nil
}

func loadResults[R any](path string) ([]R, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return decodeLines[R](data)
}

func appendResult(path string, r any) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(r), file.Close())
}

func decodeLines[T any](data []byte) (values []T, err error) {
	for line := range bytes.Lines(data) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}
