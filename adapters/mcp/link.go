package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// connectPatience leaves time for a server that is downloaded at its start.
	connectPatience = 2 * time.Minute
	// waitPatience is how long a person waits for a server to come up.
	waitPatience = 15 * time.Second
	// probePatience tells a slow tool from a server that hangs.
	probePatience = 2 * time.Second
	mostTools     = 5000
)

// A link is the connection to one server.
type link struct {
	Server
	log    *slog.Logger
	listed func(server string, tools []Tool)
	// tried closes after the first attempt to connect, or when that takes too long.
	tried chan struct{}
	// A call takes the session from sessions, which has it only while it is thought to work.
	sessions chan *sdk.ClientSession
	broken   chan *sdk.ClientSession
	changed  chan struct{}
	// login is nil for a server that gets its key from the config, or needs none.
	login auth.OAuthHandler
	// lapsed is the id of the login that the server has refused, until it next lists its tools. It is nil otherwise.
	lapsed atomic.Pointer[string]
	// stderr may be nil.
	stderr io.Writer
}

func newLink(server Server, log *slog.Logger, listed func(string, []Tool)) *link {
	l := &link{
		Server: server, log: log, listed: listed, tried: make(chan struct{}),
		sessions: make(chan *sdk.ClientSession), broken: make(chan *sdk.ClientSession), changed: make(chan struct{}, 1),
	}
	if server.logsIn() {
		l.login = keeper{server}
	}
	return l
}

func (l *link) run(ctx context.Context) {
	tried := sync.OnceFunc(func() { close(l.tried) })
	defer time.AfterFunc(waitPatience, tried).Stop()
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 100*time.Millisecond, time.Minute
	for {
		began := time.Now()
		login := l.storedLogin().ID
		session, err := l.connect(ctx)
		if err == nil {
			err = l.serve(ctx, session, tried)
			_ = session.Close()
		}
		if tried(); ctx.Err() != nil {
			return
		}
		if time.Since(began) > pauses.MaxInterval {
			pauses.Reset()
		}
		if errors.Is(err, ErrLoginNeeded) {
			l.noteLapse(login)
		} else {
			l.log.Warn("a tool server is down, and will be connected again", "server", l.Name, "error", l.withoutSecrets(err.Error()))
		}
		if l.pause(ctx, pauses.NextBackOff(), login); ctx.Err() != nil {
			return
		}
	}
}

// noteLapse reports that the server has refused a login, unless that is known.
func (l *link) noteLapse(login string) {
	if known := l.lapsed.Swap(&login); known != nil && *known == login {
		return
	}
	l.log.Warn("a tool server needs `azubi tools login`", "server", l.Name)
	if l.OnLoginNeeded != nil {
		l.OnLoginNeeded(login)
	}
}

func (l *link) needsLogin() bool {
	lapsed := l.lapsed.Load()
	return lapsed != nil && *lapsed == l.storedLogin().ID
}

// pause ends early once there is another login than the one that was tried.
func (l *link) pause(ctx context.Context, length time.Duration, login string) {
	ctx, cancel := context.WithTimeout(ctx, length)
	defer cancel()
	for looks := time.Tick(time.Second); ctx.Err() == nil && l.storedLogin().ID == login; {
		select {
		case <-looks:
		case <-ctx.Done():
		}
	}
}

func (l *link) connect(ctx context.Context) (*sdk.ClientSession, error) {
	transport := l.transport(ctx)
	client := sdk.NewClient(&sdk.Implementation{Name: "azubi"}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) {
			select {
			case l.changed <- struct{}{}:
			default:
			}
		},
	})
	// The session may go on using the context, so only a slow start ends it.
	ctx, cancel := context.WithCancel(ctx)
	defer time.AfterFunc(connectPatience, cancel).Stop()
	sent := delivery{repeated: true}
	session, err := client.Connect(sent.watch(ctx), transport, nil)
	return session, l.orLapse(err, sent.outcome())
}

// orLapse returns [ErrLoginNeeded] for a failure that a new login would mend.
func (l *link) orLapse(err error, request outcome) error {
	refused := err != nil && request == unauthorized
	if refused && l.login != nil && !errors.Is(err, errNoRefresh) {
		return ErrLoginNeeded
	}
	return err
}

func (l *link) transport(ctx context.Context) sdk.Transport {
	if len(l.Command) > 0 {
		command := l.program(context.WithoutCancel(ctx)) // closing the session ends it, gently at first
		command.Stderr = l.stderr
		return &sdk.CommandTransport{Command: command, TerminateDuration: probePatience}
	}
	return &sdk.StreamableClientTransport{Endpoint: l.URL, HTTPClient: l.httpClient(), OAuthHandler: l.login}
}

func (s Server) program(ctx context.Context) *exec.Cmd {
	command := exec.CommandContext(ctx, s.Command[0], s.Command[1:]...)
	command.Env, command.Dir, command.WaitDelay = append([]string{}, s.Env...), s.Folder, probePatience
	return command
}

// serve lends the session out for as long as it works.
func (l *link) serve(ctx context.Context, session *sdk.ClientSession, listedOnce func()) error {
	ended := make(chan error, 1)
	go func() { ended <- session.Wait() }()
	for stale := true; ; {
		if stale {
			tools, err := l.listTools(ctx, session)
			if err != nil {
				return err
			}
			l.lapsed.Store(nil)
			l.listed(l.Name, tools)
			listedOnce()
			stale = false
		}
		select {
		case l.sessions <- session:
		case <-l.changed:
			stale = true
		case broken := <-l.broken:
			if broken == session {
				return errors.New("it has stopped answering")
			}
		case err := <-ended:
			return cmp.Or(err, errors.New("it has closed the connection"))
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *link) listTools(ctx context.Context, session *sdk.ClientSession) (tools []Tool, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	sent := delivery{repeated: true}
	for tool, err := range session.Tools(sent.watch(ctx), nil) {
		if err != nil {
			return nil, l.orLapse(err, sent.outcome())
		}
		if len(tools) == mostTools {
			return nil, fmt.Errorf("it lists more than %d tools", mostTools)
		}
		schema, _ := json.Marshal(tool.InputSchema) // it was JSON a moment ago
		tools = append(tools, Tool{
			Name: nameOf(l.Name, tool.Name), Server: l.Name, Own: tool.Name, Description: cmp.Or(tool.Description, tool.Title),
			Schema: schema, ReadOnly: tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
			Instructions: session.InitializeResult().Instructions,
		})
	}
	return tools, nil
}
