package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// Probe connects to a server once, and returns its tools. If that is a program and
// fails, the error has the last that it printed, which can include its secrets.
func Probe(ctx context.Context, server Server) ([]Tool, error) {
	l, printed := newLink(server, nil, nil), &tail{}
	l.stderr = printed
	tools, err := l.listOnce(ctx)
	if err == nil || errors.Is(err, ErrLoginNeeded) {
		return tools, err
	}
	if printed.String() == "" && len(server.Command) > 0 {
		// The SDK keeps to itself what a program prints to standard output.
		ctx, cancel := context.WithTimeout(ctx, probePatience)
		defer cancel()
		command := server.program(ctx)
		command.Stdout = printed
		_ = command.Run()
	}
	if printed.String() != "" {
		return nil, fmt.Errorf("%w; it printed: %s", err, printed)
	}
	return nil, err
}

func (l *link) listOnce(ctx context.Context) ([]Tool, error) {
	session, err := l.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = session.Close() }()
	return l.listTools(ctx, session)
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	last []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const longest = 1500
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = append(t.last, data...)
	t.last = t.last[max(0, len(t.last)-longest):]
	return len(data), nil
}

// String is one line.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Join(strings.Fields(strings.ToValidUTF8(string(t.last), "")), " ")
}
