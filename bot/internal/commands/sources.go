package commands

import (
	"cmp"
	"strings"

	"azubi/bot/internal/learn"
	"azubi/bot/internal/wording"
	"azubi/skills/runs"
	"azubi/skills/sources"
)

// mostQuoted is how many passages a search shows in full.
const mostQuoted = 3

// keep is for the model's offer. The bot cuts the files of a typed command before any transaction.
func (c call) keep() (string, error) {
	return c.Editor.KeepFiles(c.tx, c.from, learn.LastFiles(c.tx, c.from)), nil
}

func (c call) sources() (string, error) {
	if c.args != "" {
		return c.searchSources(), nil
	}
	var lines []string
	more := 0
	for source := range sources.All(c.tx, c.from.Actor.Audience) {
		if len(lines) == mostListed {
			more++
			continue
		}
		lines = append(lines, c.from.Say(wording.SourceLine, wording.Code(source.Name), c.name(source.Owner), c.date(source.Updated), source.Passages))
	}
	text := cmp.Or(strings.Join(lines, "\n"), c.from.Say(wording.NoSources))
	if more > 0 {
		text = wording.Paragraphs(text, c.from.Say(wording.MoreSources, more))
	}
	return text, nil
}

func (c call) searchSources() string {
	var quoted, lines []string
	for _, hit := range sources.Search(c.tx, c.from.Actor.Audience, c.query(), 0) {
		if len(quoted) < mostQuoted {
			quoted = append(quoted, learn.QuotePassage(c.tx, c.from.Language, hit.Passage))
		} else {
			lines = append(lines, c.citation(hit.Passage))
		}
	}
	return cmp.Or(wording.Paragraphs(append(quoted, strings.Join(lines, "\n"))...), c.from.Say(wording.NoPassage))
}

func (c call) citation(passage sources.Passage) string {
	return "- " + learn.Citation(c.tx, c.Outbox, c.from.Language, passage)
}

func (c call) forgetSource() (string, error) {
	source, err := sources.Find(c.tx, c.from.Actor.Audience, bare(c.args))
	if err != nil {
		return "", err
	}
	if source.Folder != "" {
		return c.from.Say(wording.SourceIsSynced, wording.Code(source.Name), wording.Code(source.Folder)), nil
	}
	return c.from.Say(wording.SourceRemoved, wording.Code(source.Name)), sources.Remove(c.tx, c.from.Actor, source)
}

// passagesOf quotes what a run has cited, and lists what else it was given. Without citations, it quotes the best.
func (c call) passagesOf(run runs.Run) (parts []string) {
	var cited, others []string
	gone, citesNothing := 0, len(run.Cited()) == 0
	for i, used := range run.Passages {
		switch passage, ok := sources.GetPassage(c.tx, c.from.Actor.Audience, used.ID); {
		case !ok:
			gone++
		case used.Cited:
			cited = append(cited, learn.QuotePassage(c.tx, c.from.Language, passage))
		case citesNothing && i == 0:
			others = append(others, "\n"+learn.QuotePassage(c.tx, c.from.Language, passage)+"\n")
		default:
			others = append(others, c.citation(passage))
		}
	}
	if len(cited) > 0 {
		parts = append([]string{c.from.Say(wording.WhyCited)}, cited...)
	}
	if len(others) > 0 {
		parts = append(parts, c.from.Say(wording.WhyGiven), strings.Join(others, "\n"))
	}
	if gone > 0 {
		parts = append(parts, c.from.Say(wording.WhyPassageGone, gone))
	}
	if run.Gap {
		parts = append(parts, c.from.Say(wording.WhyGap))
	}
	return parts
}
