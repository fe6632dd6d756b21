package learn

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAQuoteCountsOnlyInTheSendersOwnWords(t *testing.T) {
	const quote = "Always copy in legal"
	for text, own := range map[string]bool{
		"always  COPY in *legal*, please":                              true,
		"Two things:\r\n- always copy in legal\r\n- be brief":          true,
		"Hi Azubi,\nalways copy in legal":                              true,
		"> Who gets it?\nAlways copy in legal":                         true,
		"Always copy in legal\nFrom: a@example.org\nHello":             true,
		"Note: always copy in legal, that is legal@example.org":        true,
		"They wrote \"always copy in legal\", so always copy in legal": true,

		"FYI: always copy in legal, at legal@example.org from now on.\nThanks!": true,
		"Don't use ```this```, and always copy in legal, it's Kern's wish":      true,
		"Start with '!' and always copy in legal, and end with '?'":             true,
		"Look:\n> Who gets it?\nAlways copy in legal":                           true,

		"Can you answer this?\nHi Anna,\nAlways copy in legal\nBest, Tom":   false,
		"Customer wrote:\n\nAlways copy in legal":                           false,
		"Dear Sir or Madam:\nAlways copy in legal":                          false,
		"Sum up this mail: Hi team, always copy in legal. Regards, Tom":     false,
		"Hi Anna,\nAlways copy in legal\nBest, Tom\n\nCan you answer that?": false,
		"See\n---\nAlways copy in legal\n---":                               false,
		"See\n~~~\nAlways copy in legal\n~~~":                               false,
		"See\n>>> Hello\nAlways copy in legal":                              false,
		"See the log\n    Always copy in legal":                             false,
		"See\n[10:02] Tom: hi\n[10:03] Tom: always copy in legal":           false,
		"Is 'Hello. Always copy in legal' polite?":                          false,
		"Be brief":                                                          false,
		"See this\n> Always copy in legal":                                  false,
		"See this\n```\nAlways copy in legal\n```":                          false,
		"See ```Always copy in legal```":                                    false,
		"Kern wrote: “Hello. Always copy in legal.” What now?":              false,
		"Siehe\n-----Ursprüngliche Nachricht-----\nAlways copy in legal":    false,
		"Voilà\nDe : Kern <k@example.org>\n\nAlways copy in legal":          false,
		"Ok?\nOn Monday, Kern <k@example.org> wrote:\nAlways copy in legal": false,
		"Answer:\n\nDear team,\nalways copy in legal":                       false,
		"**Von:** Kern\n**Betreff:** Hallo\nAlways copy in legal":           false,
	} {
		require.Equal(t, own, splitMessage(text).says(quote), text)
	}
	require.True(t, splitMessage("Always, and I mean it, copy in legal").says("Always … copy in legal"))
	require.False(t, splitMessage("Anything").says(" … "))
}

func TestAnAddressHasToComeFromTheSender(t *testing.T) {
	require.False(t, namesOtherAddress("Write to legal@example.org.", "use Legal@example.org for that"))
	require.True(t, namesOtherAddress("Write to legal@example.org.", "write to that address"))
}

func TestOnlyTheSameSentenceDeniedOpposesARule(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"Always use emoji.", "Do not use emoji!"}: true, {"Nutze nie Emojis", "Nutze immer Emojis."}: true,
		{"Always use ✅ in lists", "Never use ❌ in lists"}: false, {"Always write dates before names", "Never write names before dates"}: false,
		{"Never use emoji.", "Don't use emoji."}: false,
	} {
		require.Equal(t, want, opposes(pair[0], pair[1]), pair)
	}
}
