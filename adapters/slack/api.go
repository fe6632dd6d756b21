package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/slack-go/slack"

	"azubi/adapters"
)

// call makes a Web API call, and waits for as long as a 429 asks.
func call[T any](ctx context.Context, a *Adapter, method func() (T, error)) (T, error) {
	return backoff.Retry(ctx, func() (T, error) {
		result, err := method()
		if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
			return result, errors.Join(err, &backoff.RetryAfterError{Duration: limited.RetryAfter})
		}
		if deadToken(err) {
			select {
			case a.fatal <- botTokenError(err):
			default:
			}
		}
		return result, backoff.Permanent(err)
	}, backoff.WithMaxElapsedTime(5*time.Minute))
}

// do is call for a method without a result.
func (a *Adapter) do(ctx context.Context, method func() error) error {
	_, err := call(ctx, a, func() (struct{}, error) { return struct{}{}, method() })
	return err
}

// pages collects what a method lists, until it returns no cursor.
func pages[T any](ctx context.Context, a *Adapter, page func(cursor string) (items []T, next string, err error)) (all []T, err error) {
	for cursor := ""; ; {
		err := a.do(ctx, func() error {
			items, next, err := page(cursor)
			if err == nil {
				all, cursor = append(all, items...), next
			}
			return err
		})
		if err != nil || cursor == "" {
			return all, err
		}
	}
}

// get calls a method that returns messages or files. The library would fail a
// whole page for one block that it doesn't know, and drops fields that people can see.
func (a *Adapter) get(ctx context.Context, method string, args url.Values, result any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.config.APIURL+method, strings.NewReader(args.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+a.config.BotToken)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := a.http.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	a.noteHeaders(method, response.Header)
	if response.StatusCode == http.StatusTooManyRequests {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return &slack.RateLimitedError{RetryAfter: time.Duration(max(seconds, 1)) * time.Second}
	}
	if response.StatusCode != http.StatusOK {
		return slack.StatusCodeError{Code: response.StatusCode, Status: response.Status}
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	var verdict slack.SlackResponse
	if err := decode(body, &verdict); err != nil {
		return err
	}
	return errors.Join(verdict.Err(), decode(body, result))
}

// decode skips a field of an unexpected type, since Slack changes its shapes without notice.
func decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, skipped := errors.AsType[*json.UnmarshalTypeError](err); skipped {
		return nil
	}
	return err
}

// noteHeaders takes the time and the token's scopes from a response.
func (a *Adapter) noteHeaders(method string, headers http.Header) {
	a.clock.Observe(headers)
	if granted := headers.Get("X-OAuth-Scopes"); granted != "" && !strings.HasSuffix(method, "apps.connections.open") { // which has the other token
		a.scopes.Store(new(strings.FieldsFunc(granted, func(r rune) bool { return r == ',' || r == ' ' })))
	}
}

// lacks reports whether the app is known to be without a scope.
func (a *Adapter) lacks(scope string) bool {
	granted := a.scopes.Load()
	return granted != nil && !slices.Contains(*granted, scope)
}

// refusedAs reports whether Slack answered with one of these errors.
func refusedAs(err error, codes ...string) bool {
	refusal, ok := errors.AsType[slack.SlackErrorResponse](err)
	return ok && slices.Contains(codes, refusal.Err)
}

// final reports whether a call would be refused again. Slack has hundreds of errors, and only a few of them pass.
func final(err error) bool {
	_, refused := errors.AsType[slack.SlackErrorResponse](err)
	return refused && !deadToken(err) && !refusedAs(err,
		"internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited", "rate_limited",
		"fetch_members_failed", "update_failed", "team_added_to_org", "org_login_required")
}

// absent reports whether the bot isn't in a channel.
func absent(err error) bool { return refusedAs(err, "not_in_channel", "channel_not_found") }

func deadToken(err error) bool {
	return refusedAs(err, "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "not_allowed_token_type")
}

// forOutbox turns an error on the way to a channel into one that says whether to try again.
func forOutbox(err error, channel string) error {
	switch {
	case deadToken(err):
		return adapters.ErrOffline
	case absent(err): // an invitation mends that
		return fmt.Errorf("is the bot in the channel %s? %w", channel, err)
	case final(err):
		return fmt.Errorf("%w: %w", adapters.ErrUndeliverable, err)
	}
	return err
}

func botTokenError(err error) error {
	return fmt.Errorf("the bot token was refused; slack.bot_token needs the one that starts with xoxb-, from the app's OAuth page: %w", err)
}

func appTokenError(err error) error {
	return fmt.Errorf("the app token was refused; slack.app_token needs one that starts with xapp- and has the scope connections:write: %w", err)
}
