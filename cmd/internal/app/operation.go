package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"azubi/cmd/internal/control"
	"azubi/storage"
)

// An Operation is the part of a command that needs the database. Its input and
// output cross the control socket as JSON.
type Operation[In, Out any] struct {
	name string
	run  func(a *app, ctx context.Context, input In) (Out, error)
}

// Call runs the operation here, or in the process that holds the database.
func (op Operation[In, Out]) Call(ctx context.Context, c *Client, input In) (output Out, err error) {
	conn, err := c.connect(ctx)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return output, err
	}
	if conn == nil {
		return op.run(c.local, ctx, input)
	}
	encoded, err := json.Marshal(input)
	if err != nil {
		return output, err
	}
	if encoded, err = conn.Call(ctx, control.Request{Operation: op.name, Input: encoded}); err != nil {
		return output, err
	}
	err = json.Unmarshal(encoded, &output)
	return output, err
}

// serve is the far end of Call. It reports whether the request was for this operation.
func (op Operation[In, Out]) serve(ctx context.Context, a *app, request control.Request) (json.RawMessage, bool, error) {
	if request.Operation != op.name {
		return nil, false, nil
	}
	var input In
	if err := json.Unmarshal(request.Input, &input); err != nil {
		return nil, true, err
	}
	output, err := op.run(a, ctx, input)
	if err != nil {
		return nil, true, err
	}
	encoded, err := json.Marshal(output)
	return encoded, true, err
}

// None is the input or output of an operation that has none.
type None struct{}

func (a *app) serveControl(ctx context.Context, request control.Request) (json.RawMessage, error) {
	if request.Operation == chatOperation {
		return nil, a.serveChat(ctx, request)
	}
	if request.Operation == exportOperation {
		return nil, a.serveExport(ctx, request)
	}
	for _, op := range []interface {
		serve(context.Context, *app, control.Request) (json.RawMessage, bool, error)
	}{
		ImportSkills, ExportSkill, ListSkills, ShowSkill, SearchSkills, TeachSkill, SkillHistory, DiffSkill, ChangeSkill, SyncMirror,
		ListRules, SwitchCheck, ListFeedback, ListProposals, ShowProposal, DecideProposal, UndoProposal, DreamNow, TestSkills,
		knownSources, keepSources, ListSources, RemoveSources, SearchSources, SyncSources, Embed,
		describeTools, ListTickets, ListNotes, ListSubjects, ListRuns, BuildReport, SumSpending, ListAudit,
		WriteBackup, Compact, checkData, ListParked, Unpark, ListPeople, HandOver, ErasePerson, ConsoleLink, Bulk, UndoChange,
	} {
		if output, served, err := op.serve(ctx, a, request); served {
			return output, err
		}
	}
	return nil, errors.New("the running Azubi doesn't know this command; restart it with this version")
}

// update is a write whose result is text for the operator.
func update(a *app, write func(*storage.Tx) (string, error)) (text string, err error) {
	err = a.db.Update(func(tx *storage.Tx) error {
		text, err = write(tx)
		return err
	})
	return text, err
}

// view is a read whose refusals are errors too.
func view[T any](a *app, read func(*storage.Tx) (T, error)) (found T, err error) {
	err = a.db.View(func(tx *storage.Tx) error {
		found, err = read(tx)
		return err
	})
	return found, err
}
