package bot

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/kyokomi/emoji/v2"
)

// Emoji says what reactions mean. Each is an emoji, or its name as Slack spells
// it; skin tones make no difference. An empty list has its default.
type Emoji struct {
	// Up and Down are votes on answers. They also decide questions about what to learn.
	Up, Down []string
	// Yes and No decide questions and cards. ✅ and ❌ always do, since the bot offers them.
	Yes, No []string
}

// Clash returns an emoji that stands for two opposites, if there is one.
func (e Emoji) Clash() string {
	e = e.plain()
	for _, opposites := range [][2][]string{{e.Up, e.Down}, {e.Yes, e.No}} {
		if i := slices.IndexFunc(opposites[0], func(one string) bool { return slices.Contains(opposites[1], one) }); i >= 0 {
			return opposites[0][i]
		}
	}
	return ""
}

func (e Emoji) plain() Emoji {
	spell := func(configured []string, otherwise ...string) (plain []string) {
		if len(configured) == 0 {
			configured = otherwise
		}
		for _, one := range configured {
			plain = append(plain, plainEmoji(one))
		}
		return plain
	}
	return Emoji{
		Up: spell(e.Up, "👍"), Down: spell(e.Down, "👎"),
		Yes: append(spell(e.Yes, "✔", "☑"), "✅"), No: append(spell(e.No, "✖", "❎"), "❌"),
	}
}

// vote and choice read a plain emoji, with plain lists.
func (e Emoji) vote(one string) meaning { return either(one, e.Up, upvote, e.Down, downvote) }

func (e Emoji) choice(one string, asked asking) meaning {
	chosen := either(one, e.Yes, yes, e.No, no)
	if asked == casually {
		return cmp.Or(chosen, either(one, e.Up, yes, e.Down, no))
	}
	return chosen
}

func either(one string, these []string, this meaning, those []string, that meaning) meaning {
	switch {
	case slices.Contains(these, one):
		return this
	case slices.Contains(those, one):
		return that
	}
	return nothing
}

// plainEmoji gives all spellings of an emoji one form: its characters without
// skin tone and variation selector or, for a workspace's own, its name.
func plainEmoji(spelled string) string {
	name, _, _ := strings.Cut(strings.Trim(spelled, ": "), "::skin-tone-")
	if name != "" && name[0] < unicode.MaxASCII { // the table of names is built at its first use
		name = cmp.Or(emoji.CodeMap()[":"+name+":"], name)
	}
	return strings.Map(func(r rune) rune {
		skinTone := '🏻' <= r && r <= '🏿'
		if unicode.Is(unicode.Variation_Selector, r) || skinTone {
			return -1
		}
		return r
	}, name)
}
