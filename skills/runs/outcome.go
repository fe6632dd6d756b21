package runs

// Outcome is how a run or a call has ended. Code compares this, and never a Failure, which is for people.
type Outcome string

// The outcomes in the audit log. A call that is under way has an unknown one.
const (
	Unknown   Outcome = "unknown"
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"
	Denied    Outcome = "denied"
	// Refused calls were put to a person, who said no.
	Refused Outcome = "refused"
)

// The further outcomes of a run's calls.
const (
	// Unavailable says that the tool's server, or for a run the model, was out of reach. It may work later.
	Unavailable Outcome = "unavailable"
	// Awaiting calls were put to a person, and HeldBack ones came behind such a call.
	Awaiting Outcome = "awaiting"
	HeldBack Outcome = "held-back"
	// Repeated calls were made before in their run, and didn't run again.
	Repeated Outcome = "repeated"
	// SentBack calls broke a rule, and the model was asked for better arguments.
	SentBack Outcome = "sent-back"
)

// The further outcomes of a run.
const (
	Stopped Outcome = "stopped"
	NoModel Outcome = "no-model"
)

// Ended returns the call's outcome, also if its record has none.
func (c ToolCall) Ended() Outcome { return c.Outcome.or(c.Failure, Failed) }

// Ended returns a run's outcome, also if its record has none. That of an unfinished run is unknown.
func (r Run) Ended() Outcome {
	if r.Finished.IsZero() && r.Outcome == "" && r.Failure == "" && r.Reply == "" {
		return Unknown
	}
	return r.Outcome.or(r.Failure, Unavailable)
}

// or reads the outcome from a failure's words. They are those that stored records
// have, so they stay as they are here when the bot's own words change.
func (o Outcome) or(failure string, otherwise Outcome) Outcome {
	if o != "" {
		return o
	}
	switch failure {
	case "":
		return Succeeded
	case "stopped":
		return Stopped
	case "no model is configured":
		return NoModel
	case "you made this very call already, so answer now with what you have":
		return Repeated
	case "this call hasn't run: it waits for a person's approval, and you will be told if it gets one":
		return Awaiting
	case "this call hasn't run, since an earlier one waits for approval; make it again after that":
		return HeldBack
	}
	return otherwise
}
