package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"

	"azubi/bot"
	"azubi/cmd/internal/config"
	"azubi/storage"
)

// ConsoleLink returns a link that logs the admin in to the running bot's console.
var ConsoleLink = Operation[None, string]{"console.link", func(a *app, _ context.Context, _ None) (string, error) {
	switch {
	case a.console != nil:
		return a.bot.ConsoleLink(operator.ID)
	case a.config.Console.Listen == "":
		return "", errors.New("the console is off; give [console] a `listen` in the config, and start `azubi serve` anew")
	}
	return "", errors.New("the console isn't running; start `azubi serve` first")
}}

// A consoleListener is where the console is served, with the address that people reach.
type consoleListener struct {
	net.Listener
	url string
}

// openConsole listens on an address, unless that is empty. Call it before the bot is assembled.
func (a *app) openConsole(ctx context.Context, address config.Listen) error {
	if address == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", string(address))
	if err != nil {
		return fmt.Errorf("console.listen: %w", err)
	}
	a.console = &consoleListener{listener, cmp.Or(a.config.Console.URL, "http://"+listener.Addr().String())}
	return nil
}

func (a *app) consoleSettings() bot.Console {
	if a.console == nil {
		return bot.Console{}
	}
	return bot.Console{URL: a.console.url, LastBackup: a.lastBackup, Folders: a.syncedFolders}
}

// serveConsole lets the requests under way finish when ctx ends, since the database closes after it.
func (a *app) serveConsole(ctx context.Context) error {
	server := &http.Server{
		Handler: a.bot.ConsoleHandler(), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 10 * time.Minute, WriteTimeout: 15 * time.Minute, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(a.console) }()
	select {
	case err := <-failed:
		return fmt.Errorf("console: %w", err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = server.Shutdown(grace)
	return server.Close()
}

func (a *app) syncedFolders(tx *storage.Tx) (folders []bot.SyncedFolder) {
	for _, name := range slices.Sorted(maps.Keys(a.config.Sources)) {
		folder := bot.SyncedFolder{Name: name, Scope: scopeOf(a.config.Sources[name])}
		folder.Synced, _ = synced.Get(tx, name)
		if folder.Troubles, _ = troubles.Get(tx, name); a.config.Sources[name].When != nil {
			folder.Job = syncJob + name
		}
		folders = append(folders, folder)
	}
	return folders
}
