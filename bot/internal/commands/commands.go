// Package commands carries out the chat commands. They need no model.
package commands

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"azubi/adapters"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/checking"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/reviewing"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// Stop is the command that doesn't wait its turn.
const Stop = "stop"

// Keep is the command that takes its message's files.
const Keep = "keep"

// Set is all commands, with what they work on.
type Set struct {
	DB        *storage.DB
	Library   *skills.Library
	Editor    *learn.Editor
	Cards     *reviewing.Cards
	Scopes    *chat.Scopes
	Gate      *reviewing.Gate
	Tickets   *reviewing.Tickets
	Questions *chat.Questions
	Outbox    *chat.Outbox
	Checks    checking.Describer
	// DreamJob is the kind of job that !dream queues, with the key "now".
	DreamJob string
	// ConsoleURL is empty while the console is off.
	ConsoleURL string
	// Stop cancels the turns in a place, and reports whether there were any.
	Stop func(*storage.Tx, origin.Origin) bool
	// MeaningOf returns nil where a search has to go by words.
	MeaningOf func(ctx context.Context, from origin.Origin, text string) *skills.Meaning
}

type call struct {
	*Set
	tx   *storage.Tx
	from origin.Origin
	args string
	// meaning is that of the arguments of a search. It may be nil.
	meaning *skills.Meaning
}

func (c call) query() skills.Query {
	return skills.Query{Text: c.args, Limit: mostFound, Meaning: c.meaning}
}

type command struct {
	name, args, help string
	run              func(call) (string, error)
	manner           manner
}

// A manner says how a command may be run, and where its result goes.
type manner int

const (
	// changes needs the person's yes if the model asks for it.
	changes manner = iota
	// reads shows what outsiders may read anyway, and discloses what they may not.
	reads
	discloses
	// typed is never the model's to ask for.
	typed
)

type group struct {
	title    string
	commands []command
}

func groups() []group {
	return []group{{wording.GroupLearning, []command{
		{"learn", "NAME: RULE", wording.HelpLearn, call.learn, changes},
		{"undo", "[PROPOSAL]", wording.HelpUndo, call.undo, changes},
		{"unlearn", "ID", wording.HelpUnlearn, call.unlearn, changes},
		{"rules", "[NAME or WORDS]", wording.HelpRules, call.rules, discloses},
		{"check", "ID off|on", wording.HelpCheck, call.check, changes},
		{"why", "[RUN]", wording.HelpWhy, call.why, discloses},
		{"feedback", "TEXT", wording.HelpFeedback, call.feedback, changes},
		{"tickets", "[ID]", wording.HelpTickets, call.tickets, discloses},
		{"report", "", wording.HelpReport, call.report, discloses},
	}}, {wording.GroupSkills, []command{
		{"skills", "[WORDS]", wording.HelpSkills, call.skills, reads},
		{"skill", "NAME", wording.HelpSkill, call.skill, reads},
		{"teach", "NAME: TEXT", wording.HelpTeach, call.teach, changes},
		{"test", "NAME", wording.HelpTest, call.test, changes},
		{"publish", "NAME", wording.HelpPublish, call.publish, typed},
		{"share", "NAME", wording.HelpShare, call.share, changes},
		{"history", "NAME", wording.HelpHistory, call.history, reads},
		{"diff", "NAME [FROM [TO]]", wording.HelpDiff, call.diff, reads},
		{"revert", "NAME REVISION", wording.HelpRevert, call.revert, changes},
		{"archive", "NAME", wording.HelpArchive, call.archive, changes},
		{"restore", "NAME", wording.HelpRestore, call.restore, changes},
		{"mark", "NAME green|yellow|red|locked|unlocked|pinned|unpinned", wording.HelpMark, call.mark, changes},
	}}, {wording.GroupNotes, []command{
		{"remember", "TEXT", wording.HelpRemember, call.remember, changes},
		{"notes", "[WORDS]", wording.HelpNotes, call.notes, discloses},
		{"confirm", "ID", wording.HelpConfirm, call.confirm, typed},
		{"forget", "ID or SOURCE", wording.HelpForget, call.forget, changes},
		{Keep, "", wording.HelpKeep, call.keep, changes},
		{"sources", "[WORDS]", wording.HelpSources, call.sources, discloses},
		{"alias", "SUBJECT: NAME", wording.HelpAlias, call.alias, changes},
		{"unalias", "NAME", wording.HelpUnalias, call.unalias, changes},
		{"bind", "[SUBJECT|none]", wording.HelpBind, call.bind, changes},
	}}, {wording.GroupReview, []command{
		{"review", "[ID]", wording.HelpReview, call.review, discloses},
		{"approve", "ID", wording.HelpApprove, call.approve, typed},
		{"reject", "ID [REASON]", wording.HelpReject, call.reject, typed},
		{"policy", "TEXT", wording.HelpPolicy, call.policy, changes},
		{"policies", "", wording.HelpPolicies, call.policies, discloses},
		{"dream", "", wording.HelpDream, call.dream, changes},
	}}, {wording.GroupHere, []command{
		{"remind", "WHEN: TEXT", wording.HelpRemind, call.remind, changes},
		{"schedule", "WHEN: REQUEST", wording.HelpSchedule, call.schedule, changes},
		{"watch", "WHEN: REQUEST", wording.HelpWatch, call.watch, changes},
		{"schedules", "", wording.HelpSchedules, call.schedules, discloses},
		{"unschedule", "ID", wording.HelpUnschedule, call.unschedule, changes},
		{"resume", "ID", wording.HelpResume, call.resume, changes},
		{"scope", "[team|here]", wording.HelpScope, call.scope, typed},
		{Stop, "", wording.HelpStop, call.stop, typed},
		{"new", "", wording.HelpNew, call.startAfresh, typed},
		{"console", "", wording.HelpConsole, call.console, typed},
		{"help", "", wording.HelpHelp, call.help, reads},
	}}}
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
	for _, g := range groups() {
		if i := slices.IndexFunc(g.commands, func(c command) bool { return c.name == name }); i >= 0 {
			return g.commands[i], true
		}
	}
	return command{}, false
}

var errUsage = errors.New("wrong usage")

// OnlyReads reports whether a line is a command that changes nothing.
func OnlyReads(line string) bool {
	name, _, _ := Parse(line)
	c, _ := find(name)
	return c.manner == reads || c.manner == discloses
}

// Run carries out a command and returns the notice to send, which may be empty.
func (s *Set) Run(tx *storage.Tx, from origin.Origin, line string) string {
	return s.carryOut(tx, from, line, nil)(tx)
}

// Read is Run in two steps, for a command that [OnlyReads]. It looks at a snapshot, so that a long
// report holds up no writer, and returns the step that needs one. That is nil for any other command.
func (s *Set) Read(ctx context.Context, from origin.Origin, line string) (output func(*storage.Tx) (notice string), err error) {
	if !OnlyReads(line) {
		return nil, nil
	}
	var meaning *skills.Meaning
	if name, args, _ := Parse(line); slices.Contains([]string{"skills", "rules", "notes", "sources"}, name) {
		meaning = s.MeaningOf(ctx, from, args)
	}
	return storage.Read(s.DB, func(tx *storage.Tx) func(*storage.Tx) string { return s.carryOut(tx, from, line, meaning) })
}

// carryOut runs a command, and returns the function that sends aside what outsiders may not read and gives the notice.
func (s *Set) carryOut(tx *storage.Tx, from origin.Origin, line string, meaning *skills.Meaning) func(*storage.Tx) (notice string) {
	name, args, _ := Parse(line)
	c, known := find(name)
	var notice, aside string
	asked := call{Set: s, tx: tx, from: from, args: args, meaning: meaning}
	switch {
	case !known:
		notice = from.Say(wording.UnknownCommand, wording.Code("!"+wording.Clip(name, 40)))
	case c.manner != discloses || !from.Exposed():
		notice, _ = asked.run(c)
	case from.Actor.Role < access.Member:
		notice = from.Say(wording.NoTeamSkills)
	default:
		asked.from.Actor = from.Aside().Actor
		aside, _ = asked.run(c)
		notice = from.Say(wording.SentAside)
	}
	return func(tx *storage.Tx) string {
		if aside != "" {
			s.Outbox.Notify(tx, from.Aside(), aside)
		}
		return notice
	}
}

// run returns what to say, whether the command worked or not.
func (c call) run(wanted command) (_ string, worked bool) {
	text, err, from := "", errUsage, c.from
	if required := wanted.args != "" && wanted.args[0] != '['; c.args != "" || !required {
		text, err = wanted.run(c)
	}
	switch {
	case errors.Is(err, errUsage):
		return from.Say(wording.Usage, wanted.usage()), false
	case errors.Is(err, skills.ErrNotFound) && !from.Actor.Audience.Sees(access.Team):
		return from.Say(wording.NoTeamSkills), false
	case err != nil:
		return from.Refuse(err), false
	}
	return text, true
}

func (c call) help() (string, error) {
	parts := []string{c.from.Say(wording.HelpOpening)}
	for _, g := range groups() {
		lines := []string{c.from.Word(g.title)}
		for _, listed := range g.commands {
			lines = append(lines, fmt.Sprintf("- `%s` %s", listed.usage(), c.from.Word(listed.help)))
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	return wording.Paragraphs(parts...), nil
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
		return chat.DescribeScope(c.from), nil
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
