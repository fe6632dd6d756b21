// Package app wires Azubi together in the process that holds the database, and
// has the operations that commands run there, directly or over the control socket.
package app

import (
	"log/slog"
	"sync"
	"sync/atomic"

	"azubi/adapters/llm"
	"azubi/adapters/mcp"
	"azubi/adapters/terminal"
	"azubi/bot"
	"azubi/cmd/internal/config"
	"azubi/cmd/internal/monitor"
	"azubi/dream"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// migrations lead from storage format 1 to the current one.
var migrations []storage.Migration

// Format is the version of the storage format that this build writes.
func Format() int { return len(migrations) + 1 }

// operator is who runs commands: the terminal's admin, who can read the database file anyway.
var operator = access.Actor{
	ID: access.User(terminal.Platform, terminal.Admin), Role: access.Admin, Scope: access.Team,
	Audience: access.Audience{Scopes: []access.Scope{access.Team}, Operator: true},
}

// app is Azubi, wired up in the process that holds the database.
type app struct {
	config  config.Config
	dataDir string
	log     *slog.Logger
	db      *storage.DB
	library *skills.Library
	// mirroring lets a command and the job take turns, and guards mirrorFault.
	mirroring sync.Mutex
	// mirrorFault is why the job's last sync failed.
	mirrorFault error
	// syncing lets a command and the jobs take turns at the folders of sources.
	syncing sync.Mutex
	// embeddingFault is why the embedding model last failed a job, until it works again.
	embeddingFault atomic.Pointer[error]

	// These are set by assemble.
	model    *llm.Client
	jobs     *jobs.Runner
	terminal *terminal.Adapter
	servers  *mcp.Pool
	budget   *budget
	bot      *bot.Bot
	dream    *dream.Dream
	// monitor is nil unless the bot is served with a listener.
	monitor *monitor.Monitor
	// console is nil unless it is served.
	console *consoleListener
}
