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
	require.False(t, borrows("Write to legal@example.org.", "use Legal@example.org for that", ""))
	require.True(t, borrows("Write to legal@example.org.", "write to that address", ""))
}
