package llm

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Cause is why a call failed, in words that are fit to show to anyone.
type Cause string

// The causes.
const (
	NotConfigured Cause = "no model is configured"
	Unreachable   Cause = "the model's server can't be reached"
	Overloaded    Cause = "the model's server is overloaded or failing"
	Silent        Cause = "the model took too long"
	Unauthorized  Cause = "the model's server refused the key"
	NoCredit      Cause = "the account at the model's provider has no credit left"
	Unknown       Cause = "the model's server doesn't know that model or address"
	Rejected      Cause = "the model's server rejected the request"
	TooLong       Cause = "this is more text than the model can take"
	Blind         Cause = "the model doesn't take images"
	CutOff        Cause = "the model's reply broke off"
	Rambled       Cause = "the model's reply ran past its length limit"
	Filtered      Cause = "the model's provider withheld the reply"
	OverBudget    Cause = "today's budget for the model is used up"
	Malformed     Cause = "the model's reply was unusable"
)

func (c Cause) passing() bool { return c == Unreachable || c == Overloaded || c == CutOff }

// Particular reports whether the cause can lie with this one request, so that
// others may well succeed.
func (c Cause) Particular() bool {
	return slices.Contains([]Cause{Silent, Rejected, TooLong, Blind, Rambled, Filtered, Malformed}, c)
}

// Failure is a failed call.
type Failure struct {
	Cause Cause
	// Detail is for the operator. It can hold addresses and the service's own words.
	Detail error
}

// Error leaves out the service's own words, which can quote a prompt or a key,
// so that a failure is safe to log and to store. [Explain] has them.
func (f Failure) Error() string {
	if network, ok := errors.AsType[*url.Error](f.Detail); ok {
		return fmt.Sprintf("%s (%v)", f.Cause, network.Err)
	}
	var facts []string
	said := refusalOf(f.Detail)
	if said.status != 0 {
		facts = append(facts, fmt.Sprint("status ", said.status))
	}
	if plainCode.MatchString(said.code) {
		facts = append(facts, "code "+said.code)
	}
	if len(facts) == 0 {
		return string(f.Cause)
	}
	return fmt.Sprintf("%s (%s)", f.Cause, strings.Join(facts, ", "))
}

// plainCode matches an error code. Some services put a sentence or an object there.
var plainCode = regexp.MustCompile(`^[\w.-]{1,40}$`)

// Explain words an error for the operator who ran a command, with all that the service said.
func Explain(err error) string {
	if failure, ok := errors.AsType[Failure](err); ok && failure.Detail != nil {
		return string(failure.Cause) + ": " + failure.Detail.Error()
	}
	return err.Error()
}

// CauseOf returns why a call failed, which is empty for an error that is no [Failure].
func CauseOf(err error) Cause {
	failure, _ := errors.AsType[Failure](err)
	return failure.Cause
}
