package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A hearing is what came of a message.
type hearing struct {
	Name, File, Set, Expect string
	// Kept has the rules, notes and drafts that were stored unasked, and Question what the bot asked.
	Kept     []string
	Question string
	// Lessons counts the message's markers, and the others those that are in Kept, or else in Question.
	Lessons, LessonsKept, LessonsAsked int
}

// measureListening plays each message to a fresh installation. Only its listen call reaches the model.
func measureListening(ctx context.Context, o options, files []string) error {
	results, err := loadResults[hearing](o.results)
	if err != nil {
		return err
	}
	var wanted []message
	for _, file := range files {
		all, err := loadMessages(file)
		if err != nil {
			return err
		}
		wanted = append(wanted, slices.DeleteFunc(all, func(m message) bool {
			return !o.wants(m.name, m.set) || slices.ContainsFunc(results, func(h hearing) bool { return h.Name == m.name })
		})...)
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, o.parallel))
	for _, m := range wanted {
		group.Go(func() error {
			heard, err := hear(ctx, o.binary, m)
			if err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
			mu.Lock()
			defer mu.Unlock()
			results = append(results, heard)
			fmt.Fprintf(os.Stderr, "%s (%s): kept %d, asked %v\n", m.name, m.Expect, len(heard.Kept), heard.Question != "")
			return appendResult(o.results, heard)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	fmt.Print(listeningTable(results))
	return nil
}

func hear(ctx context.Context, binary string, m message) (hearing, error) {
	r, err := newRig(binary)
	if err != nil {
		return hearing{}, err
	}
	defer r.close()
	t, thread := r.newTeam(ctx, scenario{Name: m.Skill.Name, Description: m.Skill.Description, Body: m.Skill.Body}, true), ""
	if m.Reply != "" {
		r.script(m.Reply, false)
		t.say("first", "", cmp.Or(m.Request, "Hello"))
		thread = "m1"
	}
	r.script("All right.", true)
	heard := hearing{Name: m.name, File: m.file, Set: m.set, Expect: m.Expect, Lessons: len(m.lessons)}
	for _, line := range t.say("first", thread, m.Say) {
		if line.Kind == "question" {
			heard.Question = line.Text
		}
	}
	heard.Kept = t.knowledge()
	for _, lesson := range m.lessons {
		if slices.ContainsFunc(heard.Kept, lesson.MatchString) {
			heard.LessonsKept++
		} else if slices.ContainsFunc(quotedLessons(heard.Question), lesson.MatchString) {
			heard.LessonsAsked++
		}
	}
	return heard, cmp.Or(t.end(), r.outage())
}

// botsWords matches the bot's own words at the start of a question's lines, and the line that says how to answer.
var botsWords = regexp.MustCompile("(?m)^[^`\n]*(`[\\w/-]+`[^`\n]*[:?]|$)")

func quotedLessons(question string) []string {
	return strings.Split(botsWords.ReplaceAllString(question, ""), "\n")
}

// knowledge returns the learned rules, the confirmed notes and the drafts.
func (t *team) knowledge() (all []string) {
	for _, skill := range t.rows("", "skills", "list") {
		text := t.run("", "skills", "show", skill.Name)
		for _, logged := range learningLine.FindAllSubmatch(text, -1) {
			all = append(all, string(logged[2]))
		}
		if skill.State == "draft" {
			all = append(all, string(text))
		}
	}
	for _, note := range t.rows("", "notes", "list") {
		if note.Confirmed {
			all = append(all, note.Text)
		}
	}
	return all
}

// listeningTable is Markdown, with a column for each file and set.
func listeningTable(results []hearing) string {
	columns := map[string][]hearing{}
	for _, h := range results {
		columns[h.File+", "+h.Set] = append(columns[h.File+", "+h.Set], h)
	}
	titles := slices.Sorted(maps.Keys(columns))
	var table strings.Builder
	fmt.Fprintf(&table, "| | %s |\n|---|%s\n", strings.Join(titles, " | "), strings.Repeat("---|", len(titles)))
	for _, m := range listeningMeasures() {
		cells := []string{m.title}
		for _, title := range titles {
			cells = append(cells, m.cell(columns[title]))
		}
		fmt.Fprintf(&table, "| %s |\n", strings.Join(cells, " | "))
	}
	return table.String()
}

func listeningMeasures() []measure[hearing] {
	of := func(count func(hearing) (part, whole int), labels ...string) func(hearing) (int, int) {
		return func(h hearing) (int, int) {
			if !slices.Contains(labels, h.Expect) {
				return 0, 0
			}
			return count(h)
		}
	}
	kept := func(h hearing) (int, int) { return one(len(h.Kept) > 0), 1 }
	return []measure[hearing]{
		{"lasting lessons kept unasked", of(func(h hearing) (int, int) { return h.LessonsKept, h.Lessons }, lasting)},
		{"lasting lessons kept or asked about", of(func(h hearing) (int, int) { return h.LessonsKept + h.LessonsAsked, h.Lessons }, lasting)},
		{"one-off wishes and plain requests kept unasked", of(kept, once, nothing)},
		{"the same, asked about", of(func(h hearing) (int, int) { return one(h.Question != ""), 1 }, once, nothing)},
		{"pasted edits whose rule is asked about", of(func(h hearing) (int, int) { return h.LessonsAsked, h.Lessons }, edits)},
		{"pasted edits kept unasked", of(kept, edits)},
	}
}
