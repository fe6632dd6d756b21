package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"azubi/bot/internal/prompt"
	"azubi/skills/review"
	"azubi/skills/runs"
)

// asked is the result of a tool that does nothing without the person's yes.
const asked = "Nothing has happened yet. After your answer the person is asked to confirm, so just say that in a few words."

type ticketArgs struct {
	Type        review.Problem `json:"type" jsonschema:"skills, missing-skill, context, governance, set-up or idea"`
	Description string         `json:"description"`
}

func (bt *BuiltInTools) fileTicket(turn toolContext, args ticketArgs) (toolResult, error) {
	if strings.TrimSpace(args.Description) == "" {
		return toolResult{}, errors.New("a ticket needs a description")
	}
	about := turn.Run
	if earlier, ok := runs.Get(turn.Tx, turn.From.Actor.Audience, turn.Run.Follows); ok {
		about = earlier
	}
	bt.Tickets.Offer(turn.Tx, turn.From, args.Type, args.Description, about)
	return toolResult{Text: asked}, nil
}

type scheduleArgs struct {
	At          string `json:"at,omitempty" jsonschema:"once, like 2027-03-05 15:00"`
	Cron        string `json:"cron,omitempty" jsonschema:"like 0 9 * * 1; never show it"`
	Request     string `json:"request"`
	Reminder    bool   `json:"reminder,omitempty" jsonschema:"just post the request"`
	OnlyChanges bool   `json:"report_only_changes,omitempty"`
}

func (bt *BuiltInTools) schedule(turn toolContext, args scheduleArgs) (toolResult, error) {
	if (args.At == "") == (args.Cron == "") {
		return toolResult{}, errors.New("give either at or cron")
	}
	command := "schedule"
	if args.Reminder {
		command = "remind"
	} else if args.OnlyChanges {
		command = "watch"
	}
	return bt.command(turn, commandArgs{fmt.Sprintf("!%s %s: %s", command, args.At+args.Cron, args.Request)})
}

type commandArgs struct {
	Command string `json:"command"`
}

func (args commandArgs) line() string { return "!" + strings.TrimLeft(args.Command, "! ") }

func (bt *BuiltInTools) commandOnlyReads(arguments string) bool {
	var args commandArgs
	return json.Unmarshal([]byte(arguments), &args) == nil && bt.CommandOnlyReads(args.line())
}

func (bt *BuiltInTools) command(turn toolContext, args commandArgs) (toolResult, error) {
	text, err := bt.OfferCommand(turn.Tx, turn.From, args.line())
	return toolResult{Text: cmp.Or(prompt.Result(text), asked)}, err
}
