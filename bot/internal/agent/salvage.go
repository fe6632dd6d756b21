package agent

import (
	"context"
	"slices"

	"azubi/adapters/llm"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
)

// tryWithoutImages is for a refusal that names no reason. The images may be it, but they stay in the conversation, since they may not.
func (a *Agent) tryWithoutImages(ctx context.Context, p *progress, request llm.Request, refusal error) (llm.Response, error) {
	hadImages := false
	for i := range request.Messages {
		if message := &request.Messages[i]; len(message.Images) > 0 {
			hadImages, message.Images, message.Text = true, nil, wording.Paragraphs(message.Text, prompt.Unseen)
		}
	}
	if !hadImages {
		return llm.Response{}, refusal
	}
	response, err := a.chat(ctx, p, request)
	if remark := p.from.Say(wording.ImagesUnseen); err == nil && !slices.Contains(p.remarks, remark) {
		p.remarks = append(p.remarks, remark)
	}
	return response, err
}

// longestRamble is how much of a small model's endless reply is shown, in bytes. That is usually a loop.
const longestRamble = 3000

// keepCut takes an answer that has run into the length limit for one that is marked as cut. The person can ask for the rest.
func (a *Agent) keepCut(p *progress, message llm.Message, err error) (llm.Message, error) {
	if p.cut = llm.CauseOf(err) == llm.Rambled && len(message.Calls) == 0 && message.Text != ""; !p.cut {
		return message, err
	}
	if a.Careful {
		message.Text = wording.Pages(message.Text, longestRamble)[0]
	}
	return message, nil
}
