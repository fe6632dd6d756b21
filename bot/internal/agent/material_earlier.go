package agent

import (
	"context"
	"slices"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/storage"
)

// historyPatience bounds the wait for a platform that is throttling the bot.
const historyPatience = 30 * time.Second

// unheard returns the earlier messages that the conversation doesn't have yet.
// A plain follow-up costs no call: the bot has heard all that came before it.
func (mr *MaterialReader) unheard(ctx context.Context, adapter adapters.Adapter, from origin.Origin, message adapters.Event) (earlier []adapters.Event, whole bool, err error) {
	historian, ok := adapter.(adapters.Historian)
	calledIntoThread := message.Thread != "" && message.Addressed
	buildsOnOthers := message.Target != "" || len(message.Linked) > 0 || calledIntoThread
	if !ok || !buildsOnOthers {
		return nil, true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, historyPatience)
	defer cancel()
	if earlier, whole, err = historian.Earlier(ctx, message); err != nil {
		return nil, false, err
	}
	err = mr.DB.View(func(tx *storage.Tx) error {
		here, going := conversation.Ongoing(tx, from.Place)
		going = going && slices.Equal(here.Audience, from.Actor.Audience.Scopes)
		opened := origin.Opened(tx, from.Place)
		earlier = slices.DeleteFunc(earlier, func(said adapters.Event) bool {
			if said.Sent.Before(opened) { // it was said for the channel alone
				whole = false
				return true
			}
			if !going {
				return false
			}
			post, _ := chat.PostOf(tx, from.Platform, said.ID)
			return here.Shows(said.ID) || post.Conversation == here.ID
		})
		return nil
	})
	return earlier, whole, err
}

// fit keeps the first message, which says what a thread is about, and as many
// of the latest as fit into size bytes.
func fit(earlier []adapters.Event, size int) (kept []adapters.Event, all bool) {
	all = true
	if len(earlier) == 0 {
		return nil, all
	}
	longest := max(size/min(len(earlier), 2)-200, 100)
	for i := range earlier {
		if pages := wording.Pages(earlier[i].Text, longest); len(pages) > 1 {
			earlier[i].Text, all = pages[0]+" […]", false
		}
	}
	size -= len(presentEarlier(earlier[0]))
	from := len(earlier)
	for ; from > 1; from-- {
		if size -= len(presentEarlier(earlier[from-1])); size < 0 {
			break
		}
	}
	return append(earlier[:1], earlier[from:]...), all && from == 1
}
