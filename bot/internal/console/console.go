// Package console serves the pages on which a team sees and tends what Azubi knows. It has no
// rights of its own: each request reads with its person's audience, and writes as their change.
package console

import (
	"embed"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"azubi/bot/internal/agent"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/checking"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/reviewing"
	"azubi/bot/internal/tending"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// Console is the pages, with what they work on.
type Console struct {
	// URL is the address that people reach. It has no path.
	URL       string
	DB        *storage.DB
	Library   *skills.Library
	Index     *tending.Index
	Directory *origin.Directory
	Agent     *agent.Agent
	Editor    *learn.Editor
	Cards     *reviewing.Cards
	Gate      *reviewing.Gate
	Questions *chat.Questions
	Outbox    *chat.Outbox
	Checks    checking.Describer
	// Language is the team's.
	Language wording.Language
	Log      *slog.Logger
	// Health and Folders tell of the installation.
	Health  func(*storage.Tx) Health
	Folders func(*storage.Tx) []Folder

	figures  figureCache
	notices  noticeBox
	removals removalBox
}

// Health is how the installation is doing.
type Health struct {
	// Online is by platform.
	Online          map[string]bool
	Waiting, Parked int
	LastBackup      time.Time
}

// Folder is one that sources are synced from.
type Folder struct {
	Name  string
	Scope access.Scope
	// Synced is when its last sync ended, and Troubles what that left out.
	Synced   time.Time
	Troubles []string
	// Job is the kind of job that syncs it, or empty if it has no schedule.
	Job string
}

//go:embed static templates
var files embed.FS

// A handler answers one request of a member who is logged in.
type handler func(*visit) error

func routes() map[string]handler {
	return map[string]handler{
		"GET /{$}": (*visit).overview,

		"GET /rules":               (*visit).rules,
		"GET /rules/{rule}":        (*visit).rule,
		"POST /rules/{rule}":       (*visit).rewordRule,
		"POST /rules/{rule}/check": (*visit).switchCheck,
		"POST /rules/preview":      (*visit).previewWork,
		"POST /rules/apply":        (*visit).applyWork,

		"GET /skills":                      (*visit).skills,
		"GET /skills/{id}":                 (*visit).skill,
		"GET /skills/{id}/edit":            (*visit).editSkill,
		"POST /skills/{id}/edit":           (*visit).saveSkill,
		"GET /skills/{id}/history":         (*visit).history,
		"POST /skills/{id}/revert":         (*visit).revertSkill,
		"POST /skills/{id}/marks":          (*visit).markSkill,
		"POST /skills/{id}/publish":        (*visit).publishSkill,
		"GET /skills/{id}/SKILL.md":        (*visit).downloadSkill,
		"GET /skills/{id}/files/{path...}": (*visit).downloadFile,
		"POST /skills/preview":             (*visit).previewWork,
		"POST /skills/apply":               (*visit).applyWork,

		"GET /notes":          (*visit).notes,
		"GET /notes/{id}":     (*visit).note,
		"POST /notes/{id}":    (*visit).correctNote,
		"POST /notes/preview": (*visit).previewWork,
		"POST /notes/apply":   (*visit).applyWork,

		"GET /sources":          (*visit).sources,
		"GET /sources/{id}":     (*visit).source,
		"POST /sources":         (*visit).upload,
		"POST /sources/preview": (*visit).previewRemoval,
		"POST /sources/remove":  (*visit).removeSources,
		"POST /sources/restore": (*visit).restoreSources,
		"POST /sources/sync":    (*visit).syncFolder,

		"GET /review":          (*visit).review,
		"GET /review/{id}":     (*visit).card,
		"POST /review/preview": (*visit).previewDecision,
		"POST /review/decide":  (*visit).decide,

		"GET /runs":      (*visit).runs,
		"GET /runs/try":  (*visit).try,
		"GET /runs/{id}": (*visit).run,

		"GET /changes":       (*visit).changes,
		"GET /changes/{id}":  (*visit).oneChange,
		"POST /changes/undo": (*visit).undo,

		"POST /language": (*visit).setLanguage,
		"POST /logout":   (*visit).logOut,
	}
}

// Handler serves the console.
func (c *Console) Handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range routes() {
		mux.Handle(pattern, c.serve(loggedIn(handle)))
	}
	mux.Handle("GET /login/{link}", c.serve((*visit).invite))
	mux.Handle("POST /login/{link}", c.serve((*visit).logIn))
	mux.HandleFunc("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=300")
		http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
	})
	mux.Handle("/", c.serve(loggedIn(func(*visit) error { return errNotFound })))

	ownSite := http.NewCrossOriginProtection()
	_ = ownSite.AddTrustedOrigin(c.URL) // for a proxy that changes the host; the config has checked its form
	return c.withPolicies(ownSite.Handler(mux))
}

// Warm reads ahead what the first pages would wait for.
func (c *Console) Warm() error {
	if err := c.Index.Refresh(); err != nil {
		return err
	}
	<-c.figures.refresh(c)
	return nil
}

func (c *Console) withPolicies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
			"X-Content-Type-Options":  "nosniff",
			// With no-referrer, a browser wouldn't name a form's origin either.
			"Referrer-Policy":              "same-origin",
			"Cross-Origin-Opener-Policy":   "same-origin",
			"Cross-Origin-Resource-Policy": "same-origin",
			"Cache-Control":                "no-store",
		} {
			w.Header().Set(name, value)
		}
		next.ServeHTTP(w, r)
	})
}

func (c *Console) secure() bool { return strings.HasPrefix(c.URL, "https:") }
