package links

import (
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/adapters"
)

func TestALinkWithOnlyLoadAndSaveHoldsAcrossARestart(t *testing.T) {
	state := map[string]string{}
	bare := adapters.Link{
		Load: func(key string) (string, error) { return state[key], nil },
		Save: func(key, value string) error { state[key] = value; return nil },
	}
	for _, held := range [][2]string{{"a 1", "quince"}, {"a 2", "medlar"}, {"b 1", "sloe"}, {"a 1", ""}} {
		require.NoError(t, Completed(bare).Hold(held[0], held[1]))
	}
	held, err := Completed(bare).Held("a ")
	require.NoError(t, err)
	require.Equal(t, map[string]string{"a 2": "medlar"}, held)
}
