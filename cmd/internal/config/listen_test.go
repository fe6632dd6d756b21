package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheConsolesAddresses(t *testing.T) {
	load := func(table string) (Console, error) {
		path := filepath.Join(t.TempDir(), "config.toml")
		require.NoError(t, os.WriteFile(path, []byte("[console]\n"+table), 0o600))
		config, err := Load(path)
		return config.Console, err
	}
	for table, want := range map[string]Console{
		``:                 {},
		`listen = 8420`:    {Listen: "127.0.0.1:8420"},
		`listen = ":8420"`: {Listen: "127.0.0.1:8420"},
		"listen = '0.0.0.0:80'\nurl = 'https://Azubi.example.org:443/'": {Listen: "0.0.0.0:80", URL: "https://azubi.example.org"},
	} {
		got, err := load(table)
		require.NoError(t, err, table)
		require.Equal(t, want, got)
	}
	for table, cause := range map[string]string{
		`listen = 70000`:                              "has to be a port",
		`listen = "0.0.0.0:8420"`:                     "needs console.url",
		`url = "https://a.test"`:                      "needs console.listen",
		"listen = 8420\nurl = 'https://a.test/azubi'": "no path",
		"listen = 8420\nurl = 'a.test'":               "has to be an address",
	} {
		_, err := load(table)
		require.ErrorContains(t, err, cause, table)
	}
}
