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
}

// The errors of [Pool.Call] that aren't the tool's own.
var (
	// ErrUnavailable means that the call never left.
	ErrUnavailable = errors.New("the tool's server isn't available, so nothing was done")
	// ErrUnknownOutcome means that the call left, and no result came.
	ErrUnknownOutcome = errors.New("outcome unknown: the tool's server didn't answer")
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

// Call runs a tool once, whatever happens, and returns its result as text.
func (p *Pool) Call(ctx context.Context, tool Tool, arguments json.RawMessage) (string, error) {
	for _, l := range p.links {
		if l.Name == tool.Server {
			return l.call(ctx, tool.Own, arguments)
		}
	}
	return "", ErrUnavailable
}

// Probe connects to a server once, and returns its tools.
func Probe(ctx context.Context, server Server) ([]Tool, error) {
	l := newLink(server, nil, nil)
	session, err := l.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = session.Close() }()
	return l.listTools(ctx, session)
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
