// Package mcp keeps connections to tool servers, and calls their tools.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Server is a program to start, or an address to call.
type Server struct {
	// Name has letters, digits and hyphens.
	Name    string
	Command []string
	Folder  string
	// Env is all the variables that the program gets, as NAME=VALUE.
	Env []string

	URL     string
	Headers map[string]string
	// LoginFile keeps the OAuth login of a server whose Headers have no Authorization. Without one, it is never logged in to.
	LoginFile string
	// OnLoginNeeded, unless it is nil, hears that the server refuses to work until someone logs in.
	// It gets the id of the login that has lapsed, which is empty if there never was one.
	OnLoginNeeded func(login string)

	// Timeout is for one call. The default is a minute.
	Timeout time.Duration
}

// Tool is one of a server's.
type Tool struct {
	// Name is unique among all servers, and in the form that models take.
	Name string
	// Server and Own are the names of its server, and of the tool there.
	Server, Own string
	Description string
	Schema      json.RawMessage
	// ReadOnly is the server's own claim.
	ReadOnly bool
	// Instructions are what its server says about the use of all its tools.
	Instructions string
}

// The errors of [Pool.Call] that aren't the tool's own.
var (
	// ErrUnavailable means that the call never left.
	ErrUnavailable = errors.New("the tool's server isn't available, so nothing was done")
	// ErrUnknownOutcome means that the call left, and no result came.
	ErrUnknownOutcome = errors.New("outcome unknown: the tool's server didn't answer")
	// ErrLoginNeeded comes with ErrUnavailable, and from [Probe].
	ErrLoginNeeded = errors.New("an admin has to log in to it with `azubi tools login`")
	// ErrOutage matches a tool's own error if that lies with its server, and not with the call.
	ErrOutage = errors.New("the tool's server is failing")
)

// Pool is all tool servers. It is safe for concurrent use.
type Pool struct {
	links []*link

	mu      sync.Mutex
	tools   []Tool
	version int
}

// New returns a pool. It starts and contacts nothing yet.
func New(servers []Server, log *slog.Logger) *Pool {
	p := &Pool{}
	for _, server := range servers {
		server.Timeout = cmp.Or(server.Timeout, time.Minute)
		p.links = append(p.links, newLink(server, log, p.list))
	}
	return p
}

// Run keeps the servers connected until ctx ends, and then stops those that it started.
func (p *Pool) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, l := range p.links {
		running.Go(func() { l.run(ctx) })
	}
	running.Wait()
}

// Tools returns what the servers last offered, and a number that changes with
// that. After a start it first gives each server a moment to connect.
func (p *Pool) Tools(ctx context.Context) (tools []Tool, version int) {
	for _, l := range p.links {
		select {
		case <-l.tried:
		case <-ctx.Done():
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tools, p.version
}

func (p *Pool) list(server string, tools []Tool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(p.tools), func(tool Tool) bool { return tool.Server == server })
	p.tools = slices.SortedFunc(slices.Values(append(others, tools...)), func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	p.version++
}

// Call is [Pool.Use] for a caller that takes only text.
func (p *Pool) Call(ctx context.Context, tool Tool, arguments json.RawMessage) (string, error) {
	result, err := p.Use(ctx, tool, arguments)
	lines := []string{result.Text}
	for _, file := range result.Files {
		lines = append(lines, "(a file, which can't be shown: "+file.Name+")")
	}
	return strings.TrimPrefix(strings.Join(lines, "\n"), "\n"), err
}

// Use runs a tool at most once, whatever happens.
func (p *Pool) Use(ctx context.Context, tool Tool, arguments json.RawMessage) (Result, error) {
	for _, l := range p.links {
		if l.Name == tool.Server {
			return l.call(ctx, tool.Own, arguments)
		}
	}
	return Result{}, ErrUnavailable
}

var unfit = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// nameOf gives a name that had to be changed a hash of the original, so that it
// clashes with none and stays the same whatever else is on offer.
func nameOf(server, own string) string {
	const longest = 64
	name := server + "__" + own
	if len(name) <= longest && !unfit.MatchString(name) {
		return name
	}
	fit := unfit.ReplaceAllString(name, "_")
	return fmt.Sprintf("%.*s_%08x", longest-9, fit, crc32.ChecksumIEEE([]byte(name)))
}
