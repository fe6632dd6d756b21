package e2e

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"azubi/adapters"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

// What a request comes to. Any other outcome is a status.
const (
	shows    = "shows"
	applies  = "applies"
	proposes = "proposes"
	denied   = "403"
	hidden   = "404"
	unfit    = "422"
)

// A trial of a route has what it comes to for the asker, who has made everything, for another member, a reviewer and an admin.
type routeTrial struct {
	route, path string
	form        []string
	outcomes    [4]string
}

func everybody(outcome string) [4]string { return [4]string{outcome, outcome, outcome, outcome} }

// routeTrials uses the ids that [furnish] gives.
func routeTrials(own func(name string) string) []routeTrial {
	get := func(route, path string, outcomes [4]string) routeTrial {
		return routeTrial{"GET " + route, path, nil, outcomes}
	}
	post := func(route, path string, outcomes [4]string, form ...string) routeTrial {
		return routeTrial{"POST " + route, path, form, outcomes}
	}
	var (
		ownerSees    = [4]string{shows, hidden, hidden, hidden}
		ownerAlone   = [4]string{applies, hidden, hidden, hidden}
		ownerOrStaff = [4]string{applies, proposes, applies, applies}
		staff        = [4]string{proposes, proposes, applies, applies}
		staffAlone   = [4]string{denied, denied, applies, applies}
	)
	edit := []string{"base", "2", "description", "Another", "body", "Another text."}
	trials := []routeTrial{get("/{$}", "/", everybody(shows)), get("/runs/try", "/runs/try?q=thing", everybody(shows))}
	for _, list := range []string{"/rules", "/skills", "/notes", "/sources", "/review", "/runs", "/changes"} {
		trials = append(trials, get(list, list, everybody(shows)))
	}
	for _, page := range []string{"", "/edit", "/history", "/SKILL.md", "/files/{path...}"} {
		path := strings.Replace(page, "{path...}", "a/b.txt", 1)
		for name, outcomes := range map[string][4]string{"open": everybody(shows), "private": ownerSees, "draft": ownerSees, "secret": {shows, shows, hidden, hidden}} {
			trials = append(trials, get("/skills/{id}"+page, "/skills/"+own(name)+path, outcomes))
		}
	}
	return append(trials,
		get("/rules/{rule}", "/rules/"+own("open rule"), everybody(shows)),
		get("/rules/{rule}", "/rules/"+own("private rule"), ownerSees),
		post("/rules/{rule}", "/rules/"+own("open rule"), everybody(applies), "text", "Say more."),
		post("/rules/{rule}", "/rules/"+own("locked rule"), staff, "text", "Say more."),
		post("/rules/{rule}", "/rules/"+own("private rule"), ownerAlone, "text", "Say more."),
		post("/rules/{rule}/check", "/rules/"+own("open rule")+"/check", [4]string{applies, denied, applies, applies}, "check", "off"),
		post("/rules/{rule}/check", "/rules/"+own("locked rule")+"/check", staffAlone, "check", "off"),
		post("/rules/preview", "/rules/preview", everybody(shows), "action", "unlearn", "row", own("open rule")),
		post("/rules/preview", "/rules/preview", [4]string{shows, unfit, unfit, unfit}, "action", "unlearn", "row", own("private rule")),
		post("/rules/apply", "/rules/apply", everybody(applies), "action", "unlearn", "row", own("open rule")),
		post("/rules/apply", "/rules/apply", staff, "action", "unlearn", "row", own("locked rule")),
		post("/rules/apply", "/rules/apply", staff, "action", "move", "target", "release-post", "row", own("open rule")),
		post("/rules/apply", "/rules/apply", everybody(unfit), "action", "move", "target", "release-post", "row", own("private rule")),

		post("/skills/{id}/edit", "/skills/"+own("open")+"/edit", ownerOrStaff, edit...),
		post("/skills/{id}/edit", "/skills/"+own("secret")+"/edit", [4]string{applies, applies, hidden, hidden}, edit...),
		post("/skills/{id}/edit", "/skills/"+own("draft")+"/edit", ownerAlone, edit...),
		post("/skills/{id}/revert", "/skills/"+own("open")+"/revert", ownerOrStaff, "base", "2", "revision", "1"),
		post("/skills/{id}/marks", "/skills/"+own("open")+"/marks", ownerOrStaff, "base", "2", "pinned", "yes"),
		post("/skills/{id}/marks", "/skills/"+own("locked")+"/marks", staff, "base", "2"),
		post("/skills/{id}/publish", "/skills/"+own("draft")+"/publish", [4]string{proposes, hidden, hidden, hidden}, "base", "2"),
		post("/skills/preview", "/skills/preview", everybody(shows), "action", "archive", "row", own("open")+"r2"),
		post("/skills/apply", "/skills/apply", ownerOrStaff, "action", "archive", "row", own("open")+"r2"),
		post("/skills/apply", "/skills/apply", [4]string{applies, unfit, unfit, unfit}, "action", "archive", "row", own("draft")+"r2"),
		post("/skills/apply", "/skills/apply", [4]string{applies, denied, applies, applies}, "action", "hand-over", "target", "world:member", "row", own("open")+"r2"),

		get("/notes/{id}", "/notes/"+own("open note"), everybody(shows)),
		get("/notes/{id}", "/notes/"+own("private note"), ownerSees),
		post("/notes/{id}", "/notes/"+own("open note"), everybody(applies), "base", "1", "text", "Something else."),
		post("/notes/{id}", "/notes/"+own("private note"), ownerAlone, "base", "1", "text", "Something else."),
		post("/notes/preview", "/notes/preview", everybody(shows), "action", "forget", "all", "yes"),
		post("/notes/apply", "/notes/apply", everybody(applies), "action", "forget", "row", own("open note")+"r1"),
		post("/notes/apply", "/notes/apply", [4]string{applies, unfit, unfit, unfit}, "action", "forget", "row", own("private note")+"r1"),

		get("/sources/{id}", "/sources/1", everybody(shows)),
		get("/sources/{id}", "/sources/2", ownerSees),
		post("/sources", "/sources", everybody(applies), "team"),
		post("/sources", "/sources", [4]string{applies, denied, denied, denied}, "person:world:asker"),
		post("/sources/preview", "/sources/preview", [4]string{shows, denied, shows, shows}, "row", "1"),
		post("/sources/remove", "/sources/remove", [4]string{applies, denied, applies, applies}, "row", "1"),
		post("/sources/remove", "/sources/remove", ownerAlone, "row", "2"),
		post("/sources/restore", "/sources/restore", everybody("409")),
		post("/sources/sync", "/sources/sync", [4]string{denied, denied, denied, applies}, "folder", "handbook"),

		get("/review/{id}", "/review/p1", everybody(shows)),
		get("/review/{id}", "/review/t1", everybody(shows)),
		get("/review/{id}", "/review/t2", ownerSees),
		post("/review/preview", "/review/preview", ownerSees, "verdict", "approve", "row", "t2"),
		post("/review/decide", "/review/decide", staffAlone, "verdict", "approve", "row", "p1"),
		post("/review/decide", "/review/decide", staffAlone, "verdict", "reject", "row", "t1"),
		post("/review/decide", "/review/decide", ownerAlone, "verdict", "reject", "row", "t2"),

		get("/runs/{id}", "/runs/1", everybody(shows)),
		get("/runs/{id}", "/runs/2", ownerSees),
		get("/runs/try", "/runs/try?q=thing&scope=person:world:asker", ownerSees),
		get("/changes/{id}", "/changes/"+own("open change"), everybody(shows)),
		get("/changes/{id}", "/changes/"+own("private change"), ownerSees),
		get("/changes/{id}", "/changes/"+own("draft change"), ownerSees),
		post("/changes/undo", "/changes/undo", [4]string{applies, denied, applies, applies}, "row", own("open change")),
		post("/changes/undo", "/changes/undo", [4]string{applies, unfit, unfit, unfit}, "row", own("draft change")),

		post("/language", "/language", everybody(shows), "language", "en"),
		post("/logout", "/logout", everybody("401")),
	)
}

// furnish gives the asker one of each thing, for the team and in private, and returns their ids.
func furnish(r *resident) map[string]string {
	r.setChannel(adapters.Channel{ID: "general", Kind: adapters.Public})
	r.setChannel(adapters.Channel{ID: "secret", Kind: adapters.Private, Settled: true})
	r.setChannel(chatWith(asker))
	r.setRoster("secret", asker, member)
	for _, channel := range []string{"general", chatWith(asker).ID, "secret"} {
		for _, text := range []string{"Hello", "!keep", "!feedback It is wrong in " + channel} {
			event := adapters.Event{Type: adapters.Message, Addressed: true, Text: text}
			if text == "!keep" {
				event.Files = []adapters.File{{Name: "page.md", Data: []byte("A page.")}}
			}
			r.receive(asker, channel, event)
			r.settle()
		}
	}
	ids, owner := map[string]string{}, access.Actor{ID: "world:asker", Role: access.Reviewer, Audience: access.Audience{Operator: true}}
	require.NoError(r.t, r.db.Update(func(tx *storage.Tx) (fault error) {
		var library skills.Library
		for name, scope := range map[string]access.Scope{
			"open": access.Team, "locked": access.Team, "draft": access.Team, "private": access.PersonScope(owner.ID), "secret": access.ChannelScope("world", "secret"),
		} {
			apply := func(edits ...skills.Edit) skills.Applied {
				applied, err := library.Apply(tx, owner, skills.Change{Edits: edits, Scope: scope, Author: owner.ID})
				fault = errors.Join(fault, err)
				return applied
			}
			create := skills.Edit{Op: skills.Create, Name: name, State: skills.State(name), Content: skills.ContentOf("Do the thing.")}
			create.Content.Files = []skills.File{storeFile(tx, "a/b.txt", "Bundled.")}
			created := apply(create, skills.NewNote("A note on "+name, skills.About{}))
			skill := created.Written[0]
			revise, learn, mark := skill.Edit(skills.Revise), skill.Edit(skills.Learn), skill.Edit(skills.Mark)
			revise.Content, learn.Rule, mark.Marks.Locked = create.Content, "Say less.", name == "locked"
			revise.Content.Body = "Do the thing well."
			changed := apply(revise, learn, mark)
			ids[name], ids[name+" note"], ids[name+" change"] = skill.ID.String(), created.Written[1].ID.String(), fmt.Sprint(changed.ID)
			ids[name+" rule"] = skill.ID.String() + "." + strings.Join(changed.Learned, "")
		}
		return fault
	}))
	r.tell(member, "!archive release-post")
	return ids
}

// storeFile bundles a file as an import does.
func storeFile(tx *storage.Tx, path, content string) skills.File {
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	storage.Blobs("documents.files").Put(tx, hash, []byte(content))
	return skills.File{Path: path, Hash: hash}
}

// snapshot is all that is stored, but for the logins.
func (r *resident) snapshot() (records []string, proposals int) {
	require.NoError(r.t, r.db.View(func(tx *storage.Tx) error {
		proposals = len(review.PendingIDs(tx, access.Audience{Operator: true}))
		return tx.Records(func(record storage.Record) error {
			if !strings.HasPrefix(record.Table, "console.") {
				records = append(records, fmt.Sprint(record.Table, record.Key, string(record.Value)))
			}
			return nil
		})
	}))
	return records, proposals
}

func (trial routeTrial) outcome(r *resident, s *surfer) string {
	before, open := r.snapshot()
	var p page
	switch {
	case strings.HasPrefix(trial.route, "GET"):
		p = s.get(trial.path)
	case trial.path == "/sources":
		p = s.upload(trial.form[0], "new.md", "A new page.")
	default:
		p = s.post(trial.path, trial.form...)
	}
	after, nowOpen := r.snapshot()
	switch changed := !slices.Equal(before, after); {
	case p.status != http.StatusOK:
		require.False(r.t, changed, "a refusal has written something")
		return fmt.Sprint(p.status)
	case nowOpen > open:
		return proposes
	case changed:
		return applies
	}
	return shows
}

func TestTheTableOfRolesHasEveryRoute(t *testing.T) {
	source, err := os.ReadFile("../../../bot/internal/console/console.go")
	require.NoError(t, err)
	declared, tried := map[string]bool{}, map[string]bool{}
	for _, match := range regexp.MustCompile(`"((?:GET|POST) /[^"]*)":`).FindAllSubmatch(source, -1) {
		declared[string(match[1])] = true
	}
	for _, trial := range routeTrials(func(string) string { return "" }) {
		tried[trial.route] = true
	}
	require.Equal(t, declared, tried)
}

func TestEveryRouteOfTheConsoleAgainstEveryRole(t *testing.T) {
	r := newResident(t)
	ids := furnish(r)
	people, surfers := []string{asker, member, reviewer, admin}, map[string]*surfer{"nobody": newSurfer(t, residentConsole, r)}
	for _, person := range slices.Concat(people, []string{"leaver", "demoted"}) {
		surfers[person] = r.logIn(person)
	}
	r.stop()
	database := filepath.Join(r.data, "azubi.db")
	furnished, err := os.ReadFile(database)
	require.NoError(t, err)
	r.setGone("leaver", true)
	r.setGuest("demoted")
	startAnew := func() {
		r.stop()
		require.NoError(t, os.WriteFile(database, furnished, 0o600))
		r.start()
		require.NoError(t, r.bot.Drain(r.ctx, r.Platform()))
	}
	startAnew()

	for _, trial := range routeTrials(func(name string) string { return ids[name] }) {
		require.Equal(t, "401", trial.outcome(r, surfers["nobody"]), trial.path)
		for _, outsider := range []string{"leaver", "demoted"} {
			require.Equal(t, denied, trial.outcome(r, surfers[outsider]), "%s as %s", trial.path, outsider)
		}
		startAnew() // which has ended their logins
		for i, person := range people {
			outcome := trial.outcome(r, surfers[person])
			assert.Equal(t, trial.outcomes[i], outcome, "%s %v as %s", trial.path, trial.form, person)
			if outcome == applies || outcome == proposes {
				startAnew()
			}
		}
	}
}
