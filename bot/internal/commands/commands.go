// Package commands carries out the chat commands. They need no model.
package commands

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"azubi/adapters"
	"azubi/bot/internal/cards"
	"azubi/bot/internal/channels"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/learning"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// Stop is the command that doesn't wait its turn.
const Stop = "stop"

// Set is all commands, with what they work on.
type Set struct {
	Library *skills.Library
	Editor  *learning.Editor
	Board   *cards.Board
	Scopes  *channels.Scopes
	// DreamJob is the kind of job that !dream queues.
	DreamJob string
	// Stop cancels the turns in a place, and reports whether there were any.
	Stop func(*storage.Tx, origin.Origin) bool
}

type call struct {
	*Set
	tx   *storage.Tx
	from origin.Origin
	args string
}

type command struct {
	name, args, help string
	run              func(call) (string, error)
}

func all() []command {
	return []command{
		{"learn", "NAME: RULE", wording.HelpLearn, call.learn},
		{"undo", "", wording.HelpUndo, call.undo},
		{"unlearn", "ID", wording.HelpUnlearn, call.unlearn},
		{"why", "", wording.HelpWhy, call.why},
		{"skills", "[WORDS]", wording.HelpSkills, call.skills},
		{"skill", "NAME", wording.HelpSkill, call.skill},
		{"history", "NAME", wording.HelpHistory, call.history},
		{"diff", "NAME [FROM [TO]]", wording.HelpDiff, call.diff},
		{"revert", "NAME REVISION", wording.HelpRevert, call.revert},
		{"archive", "NAME", wording.HelpArchive, call.archive},
		{"restore", "NAME", wording.HelpRestore, call.restore},
		{"publish", "NAME", wording.HelpPublish, call.publish},
		{"review", "[ID]", wording.HelpReview, call.review},
		{"approve", "ID", wording.HelpApprove, call.approve},
		{"reject", "ID [REASON]", wording.HelpReject, call.reject},
		{"dream", "", wording.HelpDream, call.dream},
		{"scope", "[team|here]", wording.HelpScope, call.scope},
		{Stop, "", wording.HelpStop, call.stop},
		{"new", "", wording.HelpNew, call.startAfresh},
		{"help", "", wording.HelpHelp, call.help},
	}
}

func (c command) usage() string { return strings.TrimSpace("!" + c.name + " " + c.args) }

var syntax = regexp.MustCompile(`(?s)^\s*!([A-Za-z]+)(?:[:\s]+(.*))?$`)

// Parse reports whether a message has the form of a command, and of which.
func Parse(text string) (name, args string, ok bool) {
	m := syntax.FindStringSubmatch(text)
	if m == nil {
		return "", "", false
	}
	return strings.ToLower(m[1]), strings.TrimSpace(m[2]), true
}

// Known reports whether there is a command of that name.
func Known(name string) bool {
	_, ok := find(name)
	return ok
}

func find(name string) (command, bool) {
	for _, c := range all() {
		if c.name == name {
			return c, true
		}
	}
	return command{}, false
}

var errUsage = errors.New("wrong usage")

// Run carries out a command and returns the notice to send, which may be empty.
func (s *Set) Run(tx *storage.Tx, from origin.Origin, name, args string) string {
	c, ok := find(name)
	if !ok {
		return from.Say(wording.UnknownCommand, wording.Code("!"+wording.Clip(name, 40)))
	}
	text, err := "", errUsage
	if required := c.args != "" && c.args[0] != '['; args != "" || !required {
		text, err = c.run(call{Set: s, tx: tx, from: from, args: args})
	}
	switch {
	case errors.Is(err, errUsage):
		return from.Say(wording.Usage, c.usage())
	case errors.Is(err, skills.ErrNotFound) && !from.Actor.Audience.Sees(access.Team):
		return from.Say(wording.NoTeamSkills)
	case err != nil:
		return from.Refuse(err)
	}
	return text
}

func (c call) help() (string, error) {
	var lines []string
	for _, listed := range all() {
		lines = append(lines, fmt.Sprintf("- `%s` %s", listed.usage(), c.from.Word(listed.help)))
	}
	return wording.Paragraphs(c.from.Say(wording.HelpOpening), strings.Join(lines, "\n")), nil
}

func (c call) stop() (string, error) {
	if c.Stop(c.tx, c.from) {
		return c.from.Say(wording.Stopped), nil
	}
	return c.from.Say(wording.NothingToStop), nil
}

func (c call) scope() (string, error) {
	switch strings.ToLower(bare(c.args)) {
	case "":
		return channels.Describe(c.from), nil
	case "team":
		return c.Scopes.Set(c.tx, c.from, true)
	case "here", "hier":
		return c.Scopes.Set(c.tx, c.from, false)
	}
	return "", errUsage
}

func (c call) startAfresh() (string, error) {
	if c.from.Channel.Kind != adapters.Direct {
		return c.from.Say(wording.NewOnlyInDirectChats), nil
	}
	conversation.End(c.tx, c.from.Place)
	return c.from.Say(wording.NewConversation), nil
}

// bare takes off the quotes that come along when people copy a name from a reply.
func bare(name string) string { return strings.Trim(name, " \t\n`\"'*“”„") }
