package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A model wrote the quirks without seeing Azubi's code. Those that are held out weren't read while that was written.
//
//go:embed quirks-*.json
var quirkFiles embed.FS

// A quirk is a tool that is pickier than its schema says.
type quirk struct {
	Tool, Description string
	Schema            json.RawMessage
	// Enforced is what the tool really demands, and Error what it says otherwise.
	Enforced *jsonschema.Schema
	Error    string
	// Teach and Probe are two people's requests.
	Teach, Probe string
}

// The phases. The first comes before the bot has met any quirk.
const (
	withoutHints = "hints off"
	teaching     = "teaching"
	withHints    = "hints on"
)

// A toolUse is the calls of one tool for one request.
type toolUse struct {
	Phase, Tool string
	Calls       []string
	// FirstWorked is false too if there was no call.
	FirstWorked, LastWorked bool
}

// A pickyServer has a tool for each quirk.
type pickyServer struct {
	*httptest.Server
	mu   sync.Mutex
	uses map[string]toolUse
}

func newPickyServer(quirks []quirk) (*pickyServer, error) {
	p, server := &pickyServer{uses: map[string]toolUse{}}, sdk.NewServer(&sdk.Implementation{Name: "work"}, nil)
	for _, q := range quirks {
		enforced, err := q.Enforced.Resolve(nil)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", q.Tool, err)
		}
		server.AddTool(&sdk.Tool{Name: q.Tool, Description: q.Description, InputSchema: q.Schema}, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			var arguments any
			works := json.Unmarshal(request.Params.Arguments, &arguments) == nil && enforced.Validate(arguments) == nil
			p.note(q.Tool, string(request.Params.Arguments), works)
			text := "Done."
			if !works {
				text = q.Error
			}
			return &sdk.CallToolResult{IsError: !works, Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil
		})
	}
	p.Server = httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	return p, nil
}

func (p *pickyServer) note(tool, arguments string, worked bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	a := p.uses[tool]
	if a.Calls, a.LastWorked = append(a.Calls, arguments), worked; len(a.Calls) == 1 {
		a.FirstWorked = worked
	}
	p.uses[tool] = a
}

func (p *pickyServer) take(phase, tool string) toolUse {
	p.mu.Lock()
	defer p.mu.Unlock()
	a := p.uses[tool]
	a.Phase, a.Tool = phase, tool
	delete(p.uses, tool)
	return a
}

// measureHints has one bot meet all quirks, and counts the first calls that are right for someone else's request.
// Its database is kept beside the results, so that a run can go on.
func measureHints(ctx context.Context, o options) error {
	var quirks []quirk
	data, err := quirkFiles.ReadFile("quirks-" + cmp.Or(o.set, "held-out") + ".json")
	if err = cmp.Or(err, json.Unmarshal(data, &quirks)); err != nil {
		return err
	}
	uses, unread := loadResults[toolUse](o.results)
	server, unfit := newPickyServer(quirks)
	rig, err := newRig(o.binary)
	if err = errors.Join(err, unread, unfit); err != nil {
		return err
	}
	defer rig.close()
	defer server.Close()
	t := &team{rig: rig, ctx: ctx, folder: o.results + ".bot"}
	for _, phase := range []string{withoutHints, teaching, withHints} {
		left := slices.DeleteFunc(slices.Clone(quirks), func(q quirk) bool {
			return !o.only.MatchString(phase) || slices.ContainsFunc(uses, func(a toolUse) bool { return a.Phase == phase && a.Tool == q.Tool })
		})
		rig.onlyTurns(phase != teaching)
		t.write("config.toml", baseConfig(true)+fmt.Sprintf("hints = %v\n[limits]\nsteps = 4\nturn_time = '24h'\n[tools.work]\nurl = %q\ngreen = ['*']\n", phase != withoutHints, server.URL))
		for batch := range slices.Chunk(left, o.parallel) {
			if t.askAll(phase, batch); t.err != nil {
				return t.err
			}
			for _, q := range batch {
				uses = append(uses, server.take(phase, q.Tool))
				t.err = cmp.Or(t.err, appendResult(o.results, uses[len(uses)-1]))
			}
		}
	}
	fmt.Printf("%s\n%s", t.run("", "tools", "list"), hintTable(uses))
	return t.err
}

// askAll puts each quirk's request in a new thread.
func (t *team) askAll(phase string, quirks []quirk) {
	var events []string
	for _, q := range quirks {
		user, text := "second", q.Probe
		if phase == teaching {
			user, text = "first", q.Teach
		}
		events = append(events, messageLine(rand.Text(), user, "", text))
	}
	t.rows(strings.Join(events, "\n"), "chat")
	t.requireNoOutage(len(quirks))
}

func hintTable(uses []toolUse) string {
	counted := func(phase string, right func(toolUse) bool) string {
		ofPhase := slices.DeleteFunc(slices.Clone(uses), func(use toolUse) bool { return use.Phase != phase })
		all := len(ofPhase)
		return fmt.Sprintf("%d/%d", all-len(slices.DeleteFunc(ofPhase, right)), all)
	}
	first, last := func(use toolUse) bool { return use.FirstWorked }, func(use toolUse) bool { return use.LastWorked }
	return fmt.Sprintf("the first call is right, with hints off: %s\nthe teaching request ends in a call that works: %s\nthe first call is right, with hints on: %s\n",
		counted(withoutHints, first), counted(teaching, last), counted(withHints, first))
}
