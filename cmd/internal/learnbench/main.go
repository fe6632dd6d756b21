// Learnbench measures how well Azubi learns from corrections, through the built
// binary and the model in OPENAI_BASE_URL, OPENAI_API_KEY and AZUBI_MODEL.
// AZUBI_BENCH_TOOLS=off sets model.built_in_tools to false, for a small one.
package main

import (
	"bytes"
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

func main() {
	binary := flag.String("azubi", ".build/azubi", "the `binary` to measure")
	results := flag.String("results", ".build/learning.jsonl", "the `file` that holds the results so far; a run goes on from it")
	only := flag.String("only", "", "play only the scenarios whose names match this `pattern`")
	brief := flag.Bool("brief", false, "stop after the correction, for work on the prompts")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *binary, *results, *only, *brief)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "learnbench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, binary, path, only string, brief bool) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	all, err := loadScenarios()
	if err != nil {
		return err
	}
	results, err := loadResults(path)
	if err != nil {
		return err
	}
	rig, err := newRig(binary)
	if err != nil {
		return err
	}
	defer rig.close()
	for _, s := range all {
		if !wanted.MatchString(s.Name) || slices.ContainsFunc(results, func(r result) bool { return r.Name == s.Name }) {
			continue
		}
		played, err := rig.play(ctx, s, brief)
		if err == nil {
			err = appendResult(path, played)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		results = append(results, played)
		fmt.Fprintf(os.Stderr, "%s: learned %q, asked %v\n", s.Name, played.Learned, played.Asked)
	}
	fmt.Print(table(results))
	return nil
}

func loadResults(path string) ([]result, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return decodeLines[result](data)
}

func appendResult(path string, r result) error {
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
