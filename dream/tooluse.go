package dream

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"azubi/skills"
	"azubi/skills/runs"
	"azubi/storage"
)

//go:embed tooluse.md
var toolUsePrompt string

// stumblesNeeded is in how many conversations a server has to have given trouble. One could be chance.
const stumblesNeeded = 2

type toolAdvice struct {
	Reason string `json:"reason"`
	Lesson bool   `json:"lesson"`
	Steps  string `json:"steps"`
}

// toolUses finds the tool servers with which runs keep stumbling.
func toolUses(tx *storage.Tx, s *survey) (found []candidate) {
	byID, byServer := map[runs.ID]observed{}, map[string][]remark{}
	for _, run := range s.runs {
		byID[run.ID] = run
	}
	for _, run := range s.runs {
		for earlier := byID[run.Continues]; earlier.ID != 0; earlier = byID[earlier.Continues] { // each approval begins another run
			run.Calls = slices.Concat(earlier.Calls, run.Calls)
		}
		server := run.stumbledOn()
		known := slices.ContainsFunc(byServer[server], func(r remark) bool { return r.run.Conversation == run.Conversation })
		if server != "" && !known && s.fresh(tx, run.mark()) {
			byServer[server] = append(byServer[server], remark{run: run, text: run.Request, author: run.Author})
		}
	}
	for _, server := range slices.Sorted(maps.Keys(byServer)) {
		if group := byServer[server]; len(group) >= stumblesNeeded {
			doc, _ := s.Library.Find(tx, s.audience, skills.ServerSkill(server))
			if doc.ID != 0 && doc.State != skills.Live {
				continue // somebody has taken it out of use
			}
			c := citing(fmt.Sprintf("%d runs with the tools of %s", len(group), server), group)
			c.touches, c.benefit, c.draft = []string{skills.ServerSkill(server)}, 2*float64(len(group)), s.adviseOn(server, doc, group)
			found = append(found, c)
		}
	}
	return found
}

// stumbledOn returns the server that has rejected a call and then taken one, or whose call with effects was followed by a correction.
func (o observed) stumbledOn() string {
	rejected := map[string]bool{}
	corrected := slices.ContainsFunc(o.feedback, correctsInWords)
	for _, call := range o.Calls {
		server, _, _ := strings.Cut(call.Tool, "__")
		regretted := corrected && call.Effects
		if worked := call.External && call.Ended() == runs.Succeeded; worked && (rejected[server] || regretted) {
			return server
		}
		rejected[server] = rejected[server] || call.Rejected
	}
	return ""
}

// adviseOn takes the server's skill, which is zero if there is none yet.
func (s *survey) adviseOn(server string, doc skills.Document, group []remark) func(context.Context) (string, []skills.Edit, error) {
	material := quote(group[:min(len(group), 5)], stumble)
	if doc.ID != 0 {
		material = present("The present instructions", doc) + strings.Join(doc.Rules(), "\n") + "\n\n" + material
	}
	return func(ctx context.Context) (string, []skills.Edit, error) {
		draft, err := ask(ctx, s, "dream-tool-use", toolUsePrompt, material, nil, func(draft toolAdvice) error {
			if length := len(strings.TrimSpace(draft.Steps)); draft.Lesson && (length == 0 || length > 1000) {
				return errors.New("write one to three short instructions")
			}
			return skills.Invented(draft.Steps, material)
		})
		if !draft.Lesson {
			return "", nil, err
		}
		var steps strings.Builder
		for line := range strings.Lines(draft.Steps) {
			if step := strings.Trim(line, "-* \t\r\n"); step != "" {
				steps.WriteString("- " + step + "\n")
			}
		}
		if doc.ID != 0 {
			return draft.Reason, []skills.Edit{revision(doc, "", strings.TrimRight(doc.Procedure(), "\n")+"\n"+steps.String())}, nil
		}
		content := skills.Content{Description: "How to use the tools of the server " + server + ".", Body: steps.String()}
		return draft.Reason, []skills.Edit{{Op: skills.Create, Name: skills.ServerSkill(server), Content: content}}, nil
	}
}

// stumble words a run for the model. Of a call's result it has only whether that was a failure, and why.
func stumble(r remark) string {
	const mostCalls = 8
	lines := []string{"Request: " + clip(r.text, 300)}
	calls := slices.DeleteFunc(slices.Clone(r.run.Calls), func(call runs.ToolCall) bool { return !call.External || call.Ended() == runs.Awaiting })
	for _, call := range calls[:min(len(calls), mostCalls)] {
		result := "worked"
		if call.Ended() != runs.Succeeded {
			result = "failed: " + clip(strings.Join(strings.Fields(call.Failure), " "), 200)
		}
		lines = append(lines, fmt.Sprintf("Call: %s %s %s", call.Tool, clip(call.Arguments, 300), result))
	}
	for _, f := range r.run.feedback {
		if correctsInWords(f) {
			lines = append(lines, "Correction: "+clip(f.Text, 300))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
