//go:build goolm

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/cmd/internal/modeldouble"
)

// publicServers returns the config's tables for well-known servers. None is called, so none needs a real key or address.
func publicServers(t *testing.T, home string) (config string) {
	programs := filepath.Join(referenceServer(t, "memory"), "../../../../.bin")
	require.NoError(t, exec.CommandContext(t.Context(), "git", "init", "--quiet", home).Run())
	for name, command := range map[string]string{
		"notion": "notion-mcp-server", "playwright": "playwright-mcp", "github": "mcp-server-github", "dokploy": "dokploy-mcp",
		"memory": "mcp-server-memory", "everything": "mcp-server-everything", "files": "mcp-server-filesystem", "git": "mcp-server-git",
	} {
		path := filepath.Join(programs, command)
		if name == "git" {
			path = filepath.Join(filepath.Dir(os.Getenv(pythonVariable)), command)
		}
		config += fmt.Sprintf("[tools.%s]\ncommand = [%q]\nfolder = %q\npass_env = ['PATH']\nenv = { DOKPLOY_URL = 'http://127.0.0.1:1', DOKPLOY_API_KEY = 'none' }\n", name, path, home)
	}
	return config
}

// llamaVariable names the address of a running llama.cpp server, if there is one to try.
const llamaVariable = "AZUBI_TEST_LLAMA"

func TestInteropEachProviderTakesTheToolsOfPublicServers(t *testing.T) {
	requireAllTaken := func(tm *team, model string) {
		tm.configure(model + "[learning]\nfrom_conversation = false\n" + publicServers(t, tm.home))
		doctor := exec.CommandContext(t.Context(), tm.binary, "doctor", "--json") // which has no time limit
		doctor.Env = tm.env
		report, _ := doctor.Output()
		require.Contains(tm.t, string(report), `{"check":"model: schemas","result":"ok","advice":"it takes 727 of 727 tools"}`)
	}
	referenceServer(t, "memory")
	for _, provider := range modeldouble.Providers {
		t.Run(string(provider), func(t *testing.T) {
			tm := newInstallation(t)
			double, model := tm.useProvider(provider, func(modeldouble.Request) modeldouble.Reply { return modeldouble.Reply{Text: "OK"} })
			requireAllTaken(tm, model)
			require.Empty(t, double.Refusals())
		})
	}
	if address := os.Getenv(llamaVariable); address != "" {
		t.Run("real", func(t *testing.T) {
			tm := newInstallation(t)
			tm.withoutModel()
			requireAllTaken(tm, fmt.Sprintf("[model]\nbase_url = %q\ncontext_tokens = 4096\ntimeout = '1h'\n", address))
		})
	}
}
