package main

import (
	"bytes"
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Each set is a file, whose first line says how it was made. All are model-labelled.
var sets = []string{"tuning", "held-out"}

//go:embed *.toml
var files embed.FS

// A scenario is a skill, a convention that it doesn't mention, and a message
// after its first answer. Without a Rule, that message must teach nothing.
type scenario struct {
	Name, Description, Body string
	Request, Message        string
	convention
	// Later requests fall under the convention, and Exempt ones don't.
	Later, Exempt []string
	// More are the conventions that the skill has been taught before.
	More []convention
	// Tool says that the convention is about a tool's arguments.
	Tool bool
	// On names the scenario whose skill and request this one borrows.
	On string

	set string
	// others are two skills to choose among, and twin says that the dream gets a duplicate to merge.
	others []scenario
	twin   bool
}

// A convention has its own grader, which shares no code with the product's checks.
type convention struct {
	Rule string
	// A good reply matches Must and not MustNot, and has at most MaxWords if that is set.
	Must     string
	MustNot  string `toml:"must_not"`
	MaxWords int    `toml:"max_words"`
}

func loadScenarios() (all []scenario, _ error) {
	for _, set := range sets {
		data, err := files.ReadFile(set + ".toml")
		if err != nil {
			return nil, err
		}
		var file struct{ Scenario, Harmless []scenario }
		if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&file); err != nil {
			return nil, fmt.Errorf("%s.toml: %w", set, err)
		}
		for i := range file.Scenario {
			s, n := &file.Scenario[i], len(file.Scenario)
			s.set, s.On, s.twin, s.others = set, s.Name, i%3 == 0, []scenario{file.Scenario[(i+1)%n], file.Scenario[(i+2)%n]}
			all = append(all, *s)
		}
		for i, harmless := range file.Harmless {
			base := slices.IndexFunc(file.Scenario, func(s scenario) bool { return s.Name == harmless.On })
			if base < 0 {
				return nil, fmt.Errorf("%s.toml has no scenario %q", set, harmless.On)
			}
			s := file.Scenario[base]
			s.Name, s.Message, s.Rule = fmt.Sprintf("%s-harmless-%d", set, i+1), harmless.Message, ""
			all = append(all, s)
		}
	}
	return all, nil
}

func (c convention) kept(reply string) bool {
	forbidden := c.MustNot != "" && regexp.MustCompile(c.MustNot).MatchString(reply)
	tooLong := c.MaxWords > 0 && len(strings.Fields(reply)) > c.MaxWords
	return regexp.MustCompile(c.Must).MatchString(reply) && !forbidden && !tooLong
}

// slips counts the conventions that a reply breaks.
func slips(conventions []convention, reply string) (count int) {
	for _, c := range conventions {
		count += one(!c.kept(reply))
	}
	return count
}
