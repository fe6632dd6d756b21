package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"

	"azubi/adapters/llm"
	"azubi/adapters/terminal"
	"azubi/cmd/internal/control"
	"azubi/skills"
	"azubi/storage"
	"azubi/storage/jobs"
)

const chatOperation = "chat"

// ChatOptions say how a chat in the terminal runs.
type ChatOptions struct {
	// Partials is set for a person at a terminal.
	Partials bool `json:"partials"`
	// LocalModel starts an open model if none is configured.
	LocalModel bool `json:"-"`
	// OnConsole, unless it is nil, has the web console served during the chat, and gets the admin's link.
	OnConsole func(link string) `json:"-"`
}

// A Session reads events from in and writes replies to out, both as JSON lines.
type Session func(ctx context.Context, in io.Reader, out io.Writer) error

// Chat hands present a session with the running bot, or with one that it starts for as long as present takes.
func (c *Client) Chat(ctx context.Context, options ChatOptions, present func(context.Context, Session) error) error {
	conn, err := c.connect(ctx)
	if err != nil {
		return err
	}
	if conn == nil {
		return c.local.chat(ctx, options, present)
	}
	if options.OnConsole != nil { // the running bot may have none
		if link, err := ConsoleLink.Call(ctx, c, None{}); err == nil {
			options.OnConsole(link)
		}
	}
	return present(ctx, func(ctx context.Context, in io.Reader, out io.Writer) error {
		input, _ := json.Marshal(options)
		_, err := conn.Call(ctx, control.Request{Operation: chatOperation, Input: input, In: in, Out: out})
		return err
	})
}

func (a *app) chat(ctx context.Context, options ChatOptions, present func(context.Context, Session) error) error {
	model, err := modelConfig(a.config.Model)
	servers, fault := toolServers(a.config.Tools, a.dataDir)
	if err = errors.Join(err, fault); err != nil {
		return err
	}
	if options.LocalModel && !a.config.Model.Configured() {
		defer a.startLocalModel(ctx, &model)()
		if model.Embedding == (llm.Service{}) {
			defer startLocalEmbedding(ctx, &model)()
		}
	}
	if options.OnConsole != nil {
		if err := a.openConsole(ctx, cmp.Or(a.config.Console.Listen, "127.0.0.1:0")); err != nil {
			return err
		}
	}
	a.assemble(model, servers)
	if err := a.bot.Settle(true); err != nil { // post the waiting cards, since only serve follows the review schedule
		return err
	}
	// A person at a terminal runs all stored jobs. A script waits only for those that its input causes.
	began, err := storage.Read(a.db, jobs.Present)
	after := began
	if options.Partials {
		after, err = jobs.Beginning, cmp.Or(err, a.watchMirror(), a.watchFolders())
	}
	if err = cmp.Or(err, a.queueEmbedding()); err != nil {
		return err
	}
	return a.run(ctx, after, func(ctx context.Context) error {
		if options.LocalModel && a.model.Embeds() { // so that the first question finds the examples by their meaning
			if err := a.jobs.Drain(ctx, began, skills.EmbedJob); err != nil {
				return err
			}
		}
		if options.OnConsole != nil {
			link, err := a.bot.ConsoleLink(operator.ID)
			if err != nil {
				return err
			}
			options.OnConsole(link)
		}
		return present(ctx, func(ctx context.Context, in io.Reader, out io.Writer) error {
			return a.chatSession(ctx, began, terminal.Session{In: in, Out: out, Partials: options.Partials})
		})
	})
}

func (a *app) serveChat(ctx context.Context, request control.Request) error {
	var options ChatOptions
	if err := json.Unmarshal(request.Input, &options); err != nil {
		return err
	}
	began, err := storage.Read(a.db, jobs.Present)
	if err != nil {
		return err
	}
	return a.chatSession(ctx, began, terminal.Session{In: request.In, Out: request.Out, Partials: options.Partials})
}

// chatSession finishes, at the end of its input, the jobs that were queued since a mark.
func (a *app) chatSession(ctx context.Context, began jobs.Mark, session terminal.Session) error {
	session.Finish = func(ctx context.Context) error {
		// Twice, since a job can queue a turn, and that turn another job.
		return cmp.Or(a.jobs.Drain(ctx, began), a.bot.Drain(ctx, terminal.Platform), a.jobs.Drain(ctx, began), a.bot.Drain(ctx, terminal.Platform))
	}
	return a.terminal.Serve(ctx, session)
}
