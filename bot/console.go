package bot

import (
	"errors"
	"net/http"
	"time"

	"azubi/bot/internal/console"
	"azubi/bot/internal/logins"
	"azubi/bot/internal/origin"
	"azubi/skills/access"
	"azubi/storage"
)

// Console is what the web console needs to know of the installation.
type Console struct {
	// URL is the address that people reach, with no path. Without one, the console is off.
	URL string
	// LastBackup returns the zero time if there is none. Either function may be nil.
	LastBackup func() time.Time
	Folders    func(*storage.Tx) []SyncedFolder
}

// SyncedFolder is a folder of sources.
type SyncedFolder struct {
	Name  string
	Scope access.Scope
	// Synced is when its last sync ended, and Troubles what that left out.
	Synced   time.Time
	Troubles []string
	// Job is the kind of job that syncs it, or empty if there is none.
	Job string
}

func (b *Bot) newConsole() *console.Console {
	return &console.Console{
		URL: b.config.Console.URL, DB: b.db, Library: b.library, Index: b.index, Directory: b.directory, Agent: b.agent, Editor: b.editor,
		Cards: b.cards, Gate: b.gate, Questions: b.questions, Outbox: b.outbox, Checks: b.commands.Checks, Language: b.language, Log: b.log,
		Health: b.health, Folders: b.syncedFolders,
	}
}

// ConsoleHandler serves the web console.
func (b *Bot) ConsoleHandler() http.Handler { return b.console.Handler() }

// ConsoleLink returns a link that logs a user in, once and within ten minutes.
func (b *Bot) ConsoleLink(user access.UserID) (link string, err error) {
	if b.console.URL == "" {
		return "", errors.New("the console is off")
	}
	direct, _ := origin.Direct(user)
	err = b.db.Update(func(tx *storage.Tx) error {
		link = logins.NewLink(tx, b.console.URL, direct)
		return nil
	})
	return link, err
}

// warmConsole has nothing to report: a page would meet the same fault, and log it.
func (b *Bot) warmConsole() error {
	if b.console.URL != "" {
		_ = b.console.Warm()
	}
	return nil
}

func (b *Bot) health(tx *storage.Tx) console.Health {
	status := b.status(tx)
	health := console.Health{Online: status.Online, Parked: len(status.Parked)}
	for _, count := range status.Waiting {
		health.Waiting += count
	}
	if lastBackup := b.config.Console.LastBackup; lastBackup != nil {
		health.LastBackup = lastBackup()
	}
	return health
}

func (b *Bot) syncedFolders(tx *storage.Tx) (folders []console.Folder) {
	if b.config.Console.Folders == nil {
		return nil
	}
	for _, folder := range b.config.Console.Folders(tx) {
		folders = append(folders, console.Folder(folder))
	}
	return folders
}
