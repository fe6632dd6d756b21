package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/skills/sources"
	"azubi/storage"
)

// AuditRow is one change, decision or tool call, or what became of a source.
type AuditRow struct {
	At time.Time `json:"at"`
	// Type is change, source, decision or call.
	Type string        `json:"type"`
	By   access.UserID `json:"by"`
	Name string        `json:"name"`
	// What names the revisions, the source, the proposal or ticket, or the tool.
	What    string       `json:"what"`
	Outcome string       `json:"outcome"`
	Detail  string       `json:"detail"`
	Scope   access.Scope `json:"scope"`
	// DecidedBy is who answered a call's question.
	DecidedBy access.UserID `json:"decided_by,omitempty"`
}

// ListAudit lists what happened since a time, oldest first.
var ListAudit = Operation[time.Time, []AuditRow]{"audit", func(a *app, _ context.Context, since time.Time) ([]AuditRow, error) {
	return storage.Read(a.db, func(tx *storage.Tx) (rows []AuditRow) {
		add := func(row AuditRow) {
			if row.By != "" && !row.At.Before(since) {
				row.At, row.Name = a.library.Local(row.At), access.Name(tx, row.By)
				rows = append(rows, row)
			}
		}
		for applied := range a.library.Changes(tx, operator.Audience, 0) {
			var written []string
			for _, header := range applied.Written {
				written = append(written, fmt.Sprintf("%s@%d", header.Ref(), header.Revision))
			}
			add(AuditRow{At: applied.At, Type: "change", By: applied.Actor, What: strings.Join(written, ", "), Outcome: "applied", Detail: applied.Reason, Scope: applied.Scope})
		}
		for event := range sources.Log(tx, operator.Audience) {
			add(AuditRow{At: event.At, Type: "source", By: event.By, What: event.Name, Outcome: string(event.Outcome), Scope: event.Scope})
		}
		for d := range review.Decisions(tx, operator.Audience) {
			add(AuditRow{At: d.Decision.At, Type: "decision", By: d.Decision.By, What: d.ID, Outcome: string(d.State), Detail: d.Decision.Reason, Scope: d.Scope})
		}
		for call := range runs.Calls(tx, operator.Audience) {
			add(AuditRow{At: call.At, Type: "call", By: call.Author, What: call.Tool, Outcome: string(call.Outcome), Detail: call.Arguments, Scope: call.Scope, DecidedBy: call.DecidedBy})
		}
		slices.SortStableFunc(rows, func(x, y AuditRow) int { return x.At.Compare(y.At) })
		return rows
	})
}}
