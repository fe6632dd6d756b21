package app

import (
	"context"
	"fmt"

	"azubi/adapters/llm"
	"azubi/skills"
)

// The results of a check. Only a failure changes the exit status.
const (
	checkOK      = "ok"
	checkWarning = "warning"
	checkFailed  = "failed"
)

// Diagnosis is the result of one check.
type Diagnosis struct {
	Check  string `json:"check"`
	Result string `json:"result"`
	Advice string `json:"advice"`
}

// Failed reports whether something has to be put right. A warning is no failure.
func (d Diagnosis) Failed() bool { return d.Result == checkFailed }

// Doctor checks all that the bot depends on. With quick, it sends the model no long prompt.
func (c *Client) Doctor(ctx context.Context, quick bool) []Diagnosis {
	found := checkup{{Check: "config", Result: checkOK}} // or the command wouldn't have started
	data, err := checkData.Call(ctx, c, None{})
	found.add("database", err)
	found = append(found, data...)
	found.model(ctx, c.Config.Model, c.Config.Learning, quick)
	found.platforms(ctx, &app{config: c.Config, dataDir: c.DataDir, log: c.Log})
	found.tools(ctx, c, quick)
	return found
}

// A checkup collects diagnoses.
type checkup []Diagnosis

func (c *checkup) add(check string, fault error) {
	if fault == nil {
		*c = append(*c, Diagnosis{check, checkOK, ""})
	} else {
		*c = append(*c, Diagnosis{check, checkFailed, skills.Redact(llm.Explain(fault))})
	}
}

func (c *checkup) warn(check, format string, args ...any) {
	*c = append(*c, Diagnosis{check, checkWarning, fmt.Sprintf(format, args...)})
}
