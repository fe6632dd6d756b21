package agent

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"azubi/adapters/llm"
	"azubi/adapters/mcp"
	"azubi/bot/internal/hints"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/sources"
	"azubi/storage"
)

// ToolRules classify one server's tools, by patterns of their own names.
type ToolRules struct {
	Green, Yellow, Red, Deny []string
	// ReadOnly tools have no effects, and are green unless they are listed otherwise.
	ReadOnly []string
	// TrustHints takes the server's word for which those are.
	TrustHints bool
}

// ServerTool is a server's tool as the team has classified it.
type ServerTool struct {
	llm.Tool
	Light   skills.Risk
	Effects bool
	Denied  bool

	source mcp.Tool
	size   int
	// fingerprint changes with its schema.
	fingerprint string
}

// errToolDenied means that the config keeps a tool from a place or a person.
var errToolDenied = errors.New("that tool isn't allowed here")

// ServerTools decides which of the tool servers' tools a turn gets, and under
// which light. It is safe for concurrent use.
type ServerTools struct {
	DB      *storage.DB
	Library *skills.Library
	// Pool is nil without servers.
	Pool  *mcp.Pool
	Rules map[string]ToolRules // by server

	refreshing sync.Mutex
	version    int
	tools      atomic.Pointer[map[string]ServerTool]
}

const (
	longestDescription = 1000
	mostRecalled       = 8
)

// Refresh takes in what the servers offer now.
func (st *ServerTools) Refresh(ctx context.Context) error {
	if st.Pool == nil {
		return nil
	}
	listed, version := st.Pool.Tools(ctx)
	st.refreshing.Lock()
	defer st.refreshing.Unlock()
	if version <= st.version {
		return nil
	}
	tools, described, fingerprints := map[string]ServerTool{}, map[string]string{}, map[string]string{}
	for _, source := range listed {
		tool := st.Classify(source)
		if tools[tool.Name], fingerprints[tool.Name] = tool, tool.fingerprint; !tool.Denied {
			described[tool.Name] = tool.Description
		}
	}
	err := st.DB.Update(func(tx *storage.Tx) error {
		st.Library.IndexTools(tx, described)
		hints.DropOutdated(tx, fingerprints)
		return nil
	})
	if err == nil {
		st.version = version
		st.tools.Store(&tools)
	}
	return err
}

// Classify gives a tool the strictest light whose pattern it matches.
func (st *ServerTools) Classify(source mcp.Tool) ServerTool {
	r := st.Rules[source.Server]
	hintedReadOnly := r.TrustHints && source.ReadOnly
	tool := ServerTool{
		Tool:   llm.Tool{Name: source.Name, Description: wording.Clip(source.Description, longestDescription), Arguments: llm.ForeignSchema(source.Schema)},
		source: source, Denied: matches(r.Deny, source.Own), Light: skills.Yellow,
		Effects: !matches(r.ReadOnly, source.Own) && !hintedReadOnly,
	}
	schema, _ := tool.Arguments.MarshalJSON()
	tool.size, tool.fingerprint = len(tool.Name)+len(tool.Description)+len(schema)+80, sources.Digest(source.Schema)
	switch {
	case matches(r.Red, source.Own):
		tool.Light = skills.Red
	case matches(r.Yellow, source.Own):
	case matches(r.Green, source.Own) || !tool.Effects:
		tool.Light = skills.Green
	}
	return tool
}

// matches reads * as any run of characters.
func matches(patterns []string, name string) bool {
	flat := strings.NewReplacer("/", "\x00")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(flat.Replace(pattern), flat.Replace(name))
		return matched
	})
}

func (st *ServerTools) all() map[string]ServerTool {
	if tools := st.tools.Load(); tools != nil {
		return *tools
	}
	return nil
}

// Find returns a server's tool, if there is one of that name.
func (st *ServerTools) Find(name string) (ServerTool, bool) {
	tool, ok := st.all()[name]
	return tool, ok
}

// AllowedFor reports whether someone may have the tool called where they are.
func (t ServerTool) AllowedFor(from origin.Origin) bool {
	name := t.source.Server + "/" + t.source.Own
	denied := t.Denied || matches(from.Settings.DenyTools, name)
	granted := !from.WithOutsiders() || matches(from.Settings.OutsiderTools, name)
	return granted && !denied
}

// Call runs a tool.
func (st *ServerTools) Call(ctx context.Context, tool ServerTool, arguments string) (mcp.Result, error) {
	return st.Pool.Use(ctx, tool.source, json.RawMessage(arguments))
}

// Recall returns the tools that match a request, the best last.
func (st *ServerTools) Recall(tx *storage.Tx, from origin.Origin, request, context string) (names []string) {
	if len(st.all()) == 0 {
		return nil
	}
	for _, name := range st.Library.SearchTools(tx, skills.Query{Text: request, Context: context, Limit: 5 * mostRecalled}) {
		if tool, ok := st.Find(name); ok && tool.AllowedFor(from) && len(names) < mostRecalled {
			names = slices.Insert(names, 0, name)
		}
	}
	return names
}

// NamedBy returns the tools that a skill names: in full, as server/tool, in
// backticks, or by a name of their own that is no plain word.
func (st *ServerTools) NamedBy(skill skills.Document) (names []string) {
	text := skill.FrontMatter + skill.Body
	for name, tool := range st.all() {
		own := tool.source.Own
		if !strings.Contains(text, own) && !strings.Contains(text, name) {
			continue
		}
		spellings := regexp.QuoteMeta(name) + "|" + regexp.QuoteMeta(tool.source.Server+"/"+own) + "|`" + regexp.QuoteMeta(own) + "`"
		if strings.ContainsAny(own, "_-.") || own != strings.ToLower(own) {
			spellings += "|" + regexp.QuoteMeta(own)
		}
		if regexp.MustCompile(`(^|[^\pL\d-])(` + spellings + `)($|[^\w-])`).MatchString(text) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
