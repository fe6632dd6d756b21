package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

// A refusal is what a service has said about a failed request.
type refusal struct {
	// status is zero within a stream.
	status              int
	code, kind, message string
	// wait is what Retry-After asks for.
	wait time.Duration
}

// newRefusal reads an error's body. Gemini puts that into a list, xAI has only a text, and OpenRouter nests its provider's.
func newRefusal(status int, body []byte) refusal {
	outer := gjson.ParseBytes(body)
	if outer.IsArray() {
		outer = outer.Get("0")
	}
	inner := outer.Get("error")
	text := func(path string) string { return cmp.Or(inner.Get(path).String(), outer.Get(path).String()) }
	said := refusal{status: status, code: text("code"), kind: text("type"), message: cmp.Or(text("message"), inner.Str, text("detail"))}
	if !gjson.ValidBytes(body) || said.message == "" {
		said.message = string(body)
	}
	said.message = strings.TrimSpace(said.message + " " + text("metadata.raw"))
	return said
}

func (r refusal) Error() string {
	if r.status == 0 {
		return r.message
	}
	return fmt.Sprintf("status %d: %.2000s", r.status, r.message)
}

// refusalOf is zero for an error in which no service has spoken.
func refusalOf(err error) refusal {
	if failure, ok := errors.AsType[Failure](err); ok {
		err = failure.Detail
	}
	// The libraries read some of the errors within a stream themselves.
	if api, ok := errors.AsType[*openai.APIError](err); ok {
		return newRefusal(api.HTTPStatusCode, encode(api))
	}
	if api, ok := errors.AsType[*anthropic.Error](err); ok {
		return newRefusal(0, []byte(api.RawJSON()))
	}
	said, _ := errors.AsType[refusal](err)
	return said
}

func (r refusal) isAbout(topic *regexp.Regexp) bool {
	return topic.MatchString(r.code + "\n" + r.kind + "\n" + r.message)
}

func topic(phrases ...string) *regexp.Regexp {
	return regexp.MustCompile("(?i)" + strings.Join(phrases, "|"))
}

// Services share neither statuses nor codes for these, so their words count too.
var (
	badKey   = topic(`api.key.(not.valid|invalid|expired)`, `(incorrect|invalid).(x-)?api.key`, `authentication_error`)
	noCredit = topic(`insufficient.(quota|balance|credit|funds)`, `credit.balance`, `\bcredits\b`, `spending limit`, `api usage limits`, `billing_(error|hard_limit)`)
	overflow = topic(`context.?(length|size|window|limit)`, `(prompt|input|messages?|text)\W+(is |are )?too.long`, `^\s*too long`, `input token count .*exceeds`, `maximum prompt length`,
		`reduce the length of`, `too many (input )?tokens`, `(request|input.*is).too.large`, `batch size`, `less than \d+ tokens`)
	filtered   = topic(`content.(filter|policy|management)`)
	images     = topic(`\bimages?(_url|_parse_error)?\b`, `invalid_image`, `\bvision\b`, `multi-?modal`, `content must be a string`)
	busy       = topic(`overloaded`, `rate.limit`)
	toolFaults = topic(`schema`, `grammar`, `\btools[.\[]\d`, `function.(parameters|declarations)`)
	// noGrammar is llama.cpp's refusal of a schema, which can come with status 500.
	noGrammar = topic(`schema conversion failed`, `parse grammar`, `unrecognized schema`)
	// badCall is Groq's refusal of what its own model has written.
	badCall    = topic(`tool_use_failed`)
	signatures = topic(`signature`)
)

// classify is the one place that names the cause of a failed request. Where nothing tells, that is otherwise.
func classify(err error, request Request, otherwise Cause) Failure {
	if _, network := errors.AsType[*url.Error](err); network {
		return Failure{Cause: Unreachable, Detail: err}
	}
	said := refusalOf(err)
	number, _ := strconv.Atoi(said.code) // within a stream, OpenRouter has the status there
	status := cmp.Or(said.status, number)
	is := func(statuses ...int) bool { return slices.Contains(statuses, status) }
	aboutImages := request.hasImages() && said.isAbout(images) && !said.isAbout(toolFaults)
	outgrown := said.isAbout(overflow) && !is(http.StatusTooManyRequests)
	failure := Failure{Cause: otherwise, Detail: err}
	switch {
	case is(http.StatusUnauthorized) || said.isAbout(badKey):
		failure.Cause = Unauthorized
	case is(http.StatusPaymentRequired) || said.isAbout(noCredit):
		failure.Cause = NoCredit
	case is(http.StatusRequestEntityTooLarge) || outgrown:
		failure.Cause = TooLong
	case said.isAbout(filtered):
		failure.Cause = Filtered
	case is(http.StatusTooManyRequests, http.StatusRequestTimeout) || said.isAbout(busy):
		failure.Cause = Overloaded
	case said.isAbout(badCall):
		failure.Cause = CutOff
	case aboutImages:
		failure.Cause = Blind
	case is(http.StatusForbidden):
		failure.Cause = Unauthorized
	case is(http.StatusNotFound):
		failure.Cause = Unknown
	case status >= http.StatusInternalServerError && !said.isAbout(noGrammar):
		failure.Cause = Overloaded
	case status >= http.StatusBadRequest:
		failure.Cause = Rejected
	}
	return failure
}
