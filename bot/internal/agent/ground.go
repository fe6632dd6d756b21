package agent

import (
	"context"
	_ "embed"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"azubi/adapters/llm"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/storage"
)

//go:embed ground.md
var groundPrompt string

// ground puts "I don't know" in the place of an answer about the team that rests on nothing. A small model would
// rather guess, and confirms its guess if it is asked. So code looks for the answer's source, and the model only sorts the question.
func (a *Agent) ground(ctx context.Context, p *progress, draft llm.Message) llm.Message {
	if !a.Careful || !mayAsk(p.run.Request) || p.run.Files > 0 {
		return draft
	}
	answer, closing := prompt.SplitAnswer(draft.Text)
	if closing.Unknown || answer == "" {
		return draft
	}
	answer = prompt.Labels.ReplaceAllString(answer, "")
	material, err := storage.Read(a.DB, func(tx *storage.Tx) []string { return a.material(tx, p) })
	rests := func(text string) bool { return restsOn(answer, p.run.Request, text) }
	if err != nil || slices.ContainsFunc(material, rests) || !a.isAboutTeam(ctx, p) {
		return draft
	}
	draft.Text = prompt.JoinAnswer(p.from.Say(wording.DontKnow), prompt.Closing{Unknown: true, Skills: []string{}})
	return draft
}

// mayAsk also takes a single line that has no closing mark, since people in a chat often leave the question mark out.
func mayAsk(request string) bool {
	last, _ := utf8.DecodeLastRuneInString(request)
	return isQuestion(request) || !strings.Contains(request, "\n") && !unicode.IsPunct(last)
}

// material has each passage by itself, and then all else that the model was given or has said before, as one text.
func (a *Agent) material(tx *storage.Tx, p *progress) (texts []string) {
	for _, passage := range p.given(tx) {
		texts = append(texts, passage.words())
	}
	rest := []string{p.from.Settings.Instructions, p.conversation.Opening}
	for _, use := range p.run.Notes {
		note, _ := a.Library.Get(tx, p.from.Actor.Audience, use.ID)
		rest = append(rest, note.Body)
	}
	for _, entry := range p.conversation.Entries {
		if text := entry.Message.Text; len(entry.Quotes.Passages) == 0 && text != prompt.InOwnWords {
			rest = append(rest, text)
		}
	}
	return append(texts, strings.Join(rest, "\n"))
}

// restsOn reports whether a text has all of an answer's figures and addresses, and enough of its words. A translation can't have those.
func restsOn(answer, request, text string) bool {
	const leastSupplied = 0.45
	if skills.Invented(answer, request+"\n"+text) != nil {
		return false
	}
	ours, oursTells := wording.Detect(answer)
	theirs, theirsTells := wording.Detect(text)
	translatedFigure := oursTells && theirsTells && ours != theirs && skills.Invented(answer, request) != nil
	opensWithFigure := skills.Invented(opening(answer), request) != nil && supplied(opening(answer), request)(text) >= leastSupplied
	return translatedFigure || opensWithFigure || supplied(answer, request)(text) >= leastSupplied
}

// isAboutTeam is false if the model fails, so that the answer stands.
func (a *Agent) isAboutTeam(ctx context.Context, p *progress) bool {
	type sorting struct {
		// Form comes first, or a small model takes news about the team for a question about it.
		Form  string `json:"form"`
		Asked string `json:"asked"`
		Kind  string `json:"kind"`
	}
	request := prompt.Primed(p.from.Account("ground"), 200, groundPrompt, wording.Clip(p.run.Request, 1000))
	request.Choices, request.Once = map[string][]string{"form": {"question", "statement", "order"}, "kind": {"inside", "world", "task", "chat", "none"}}, true
	sorted, err := llm.Structured[sorting](ctx, a.Model, request, nil)
	if err != nil && ctx.Err() == nil {
		a.Log.Warn("the model couldn't sort a question", "run", p.run.ID, "error", err)
	}
	return err == nil && sorted.Kind == "inside"
}
