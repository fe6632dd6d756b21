// Package links lets an adapter rely on every function of its link to the bot.
package links

import (
	"encoding/json"
	"maps"
	"strings"
	"sync"

	"azubi/adapters"
)

// Completed stands in for the functions that a program's own link may lack. It needs Receive, Online, Load and Save.
func Completed(bot adapters.Link) adapters.Link {
	if bot.Hold == nil || bot.Held == nil {
		h := &holder{bot: bot}
		bot.Hold, bot.Held = h.hold, h.held
	}
	if bot.Recent == nil {
		bot.Recent = func() ([]adapters.Thread, error) { return nil, nil }
	}
	if bot.Home == nil {
		bot.Home = func(adapters.Person) (adapters.Home, error) { return adapters.Home{}, nil }
	}
	if bot.Forms == nil {
		bot.Forms = func(string) adapters.Forms { return adapters.Forms{} }
	}
	return bot
}

// A holder saves all that is held as one value.
type holder struct {
	bot adapters.Link
	mu  sync.Mutex
}

const heldKey = "held"

func (h *holder) hold(key, value string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	all, err := h.held("")
	if err != nil || all[key] == value {
		return err
	}
	if all[key] = value; value == "" {
		delete(all, key)
	}
	encoded, _ := json.Marshal(all) // strings can't fail
	return h.bot.Save(heldKey, string(encoded))
}

func (h *holder) held(prefix string) (map[string]string, error) {
	saved, err := h.bot.Load(heldKey)
	all := map[string]string{}
	_ = json.Unmarshal([]byte(saved), &all) // anything else means that nothing is held
	maps.DeleteFunc(all, func(key, _ string) bool { return !strings.HasPrefix(key, prefix) })
	return all, err
}
