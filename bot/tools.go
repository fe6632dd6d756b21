package bot

import (
	"azubi/adapters/mcp"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/storage"
)

// ToolUse is how the bot treats a server's tool.
type ToolUse struct {
	// Light is green, yellow, red or deny.
	Light   string `json:"light"`
	Effects bool   `json:"effects"`
	Hints   []Hint `json:"hints"`
}

// Hint is what failed calls have taught about a tool.
type Hint struct {
	ID    string       `json:"id"`
	Text  string       `json:"text"`
	Scope access.Scope `json:"scope"`
	// Helped counts the runs in which a call followed it and worked.
	Helped int `json:"helped"`
}

// UseOf returns a tool's light, and those of its hints that the audience may see.
func (b *Bot) UseOf(tx *storage.Tx, audience access.Audience, source mcp.Tool) ToolUse {
	tool := b.agent.Servers.Classify(source)
	use := ToolUse{Light: string(tool.Light), Effects: tool.Effects, Hints: []Hint{}}
	if tool.Denied {
		use.Light = "deny"
	}
	for _, hint := range tool.Hints(tx, audience) {
		use.Hints = append(use.Hints, Hint{ID: hint.ID, Text: hint.Words(b.language), Scope: hint.Scope, Helped: hint.Helped})
	}
	return use
}

// AskForLogin tells the admins that a tool server needs one. It does so once for each login that lapses, and once if there never was one.
func (b *Bot) AskForLogin(server, lapsed string) error {
	format := wording.LoginLapsed
	if lapsed == "" {
		format = wording.LoginMissing
	}
	return b.db.Update(func(tx *storage.Tx) error {
		key := storage.Key("login", server)
		if last, told := warned.Get(tx, key); told && last == lapsed {
			return nil
		}
		warned.Put(tx, key, lapsed)
		for name, platform := range b.platforms {
			for _, id := range platform.Admins {
				admin := access.User(name, id)
				place, _ := origin.Direct(admin)
				language := origin.LanguageOf(tx, admin, b.language)
				b.outbox.Tell(tx, place, origin.About(access.Team, admin, language), language.Say(format, wording.Code(server), server))
			}
		}
		return nil
	})
}
