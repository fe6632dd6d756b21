package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

var (
	// errStale means that a call was turned away with its session, so that a new one may take it.
	errStale  = fmt.Errorf("%w", ErrUnavailable)
	errLapsed = fmt.Errorf("%w: %w", ErrUnavailable, ErrLoginNeeded)

	undelivered = map[outcome]error{
		unsent:       errStale,
		sessionLost:  errStale,
		unauthorized: fmt.Errorf("%w: it has refused the bot's key", ErrUnavailable),
		forbidden:    fmt.Errorf("%w: it doesn't allow this with the bot's rights", ErrUnavailable),
		throttled:    fmt.Errorf("%w: it has had too many requests", ErrUnavailable),
	}
)

func (l *link) call(ctx context.Context, tool string, arguments json.RawMessage) (result Result, err error) {
	for range 2 {
		var session *sdk.ClientSession
		if session, err = l.take(ctx); err != nil {
			break
		}
		if result, err = l.callIn(ctx, session, tool, arguments); !errors.Is(err, errStale) || ctx.Err() != nil {
			break
		}
		l.discard(session)
	}
	return result, err
}

// take waits a moment for a session, unless there can be none before someone logs in.
func (l *link) take(ctx context.Context) (*sdk.ClientSession, error) {
	ctx, cancel := context.WithTimeout(ctx, waitPatience)
	defer cancel()
	for looks := time.Tick(probePatience / 10); !l.needsLogin(); {
		select {
		case session := <-l.sessions:
			return session, nil
		case <-looks:
		case <-ctx.Done():
			return nil, ErrUnavailable
		}
	}
	return nil, errLapsed
}

func (l *link) callIn(ctx context.Context, session *sdk.ClientSession, tool string, arguments json.RawMessage) (Result, error) {
	timed, cancel := context.WithTimeout(ctx, l.Timeout)
	defer cancel()
	var sent delivery
	login := l.storedLogin().ID
	answer, err := session.CallTool(sent.watch(timed), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err == nil {
		result := resultOf(tool, answer)
		for i, file := range result.Files {
			result.Files[i].Name, result.Files[i].Data = l.withoutSecrets(file.Name), []byte(l.withoutSecrets(string(file.Data)))
		}
		if result.Text = l.withoutSecrets(result.Text); answer.IsError {
			return Result{}, toolError{text: result.Text}
		}
		return result, nil
	}
	refusal, _ := errors.AsType[*jsonrpc.Error](err)
	refusal = cmp.Or(sent.answer.Load(), refusal)
	refused := refusal != nil && refusal.Code != codeNotDelivered
	turnedDown := refused && (refusal.Code == jsonrpc.CodeInvalidParams || refusal.Code == jsonrpc.CodeMethodNotFound)
	if l.URL != "" && !turnedDown && sent.outcome() != delivered {
		if errors.Is(l.orLapse(err, sent.outcome()), ErrLoginNeeded) {
			l.noteLapse(login)
			return Result{}, errLapsed
		}
		return Result{}, undelivered[sent.outcome()]
	}
	if refused {
		return Result{}, toolError{text: l.withoutSecrets(refusal.Message + " " + string(refusal.Data)), internal: !turnedDown}
	}
	if ctx.Err() == nil {
		l.log.Warn("a tool call got no result", "server", l.Name, "tool", tool, "timed_out", timed.Err() != nil)
		l.reconnectIfDead(ctx, session)
	}
	return Result{}, ErrUnknownOutcome
}

// codeNotDelivered is the code that the SDK gives to a failure of its own transport. No server has said that.
const codeNotDelivered = -32005

func (l *link) reconnectIfDead(ctx context.Context, session *sdk.ClientSession) {
	probe, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	err := session.Ping(probe, nil)
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	knowsNoPing := refused && refusal.Code == jsonrpc.CodeMethodNotFound
	if err != nil && !knowsNoPing {
		l.discard(session)
	}
}

func (l *link) discard(session *sdk.ClientSession) {
	select {
	case l.broken <- session:
	case <-time.After(probePatience / 10): // it is being replaced already
	}
}

// A toolError is a failure in the server's own words.
type toolError struct {
	text string
	// internal says that the server has reported it as a fault of its own. Many do so for bad arguments too.
	internal bool
}

func (e toolError) Error() string { return strings.TrimSpace(e.text) }

// The protocol has no code for an outage behind a server, so its words have to tell.
var (
	aboutOutage = regexp.MustCompile(`(?i)(^|status|code|http|error)\W{0,4}(429|50[0234])\b|unavailable|timed out|\btimeout (exceeded|of|after)|deadline exceeded|rate.?limit|too many requests|` +
		`try again (later|in)|temporar|overloaded|maintenance|bad gateway|gateway time|internal (server )?error|connection (refused|reset|error|closed)|\bE(CONN|TIMEDOUT|NOTFOUND)|fetch failed`)
	aboutArguments = regexp.MustCompile(`(?i)invalid|required|missing|expected|\bmust\b|unknown|unrecognized`)
)

func (e toolError) Is(target error) bool {
	ownFault := e.internal && !aboutArguments.MatchString(e.text)
	return target == ErrOutage && (ownFault || aboutOutage.MatchString(e.text))
}
