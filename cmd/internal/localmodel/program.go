package localmodel

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
)

const serverProgram = "llama-server"

// findProgram takes llama.cpp from PATH or the cache, or else finds an installer.
// Conda comes last, since its build for x86 does without AVX and is slow.
func (c Config) findProgram() (step, error) {
	prefix := filepath.Join(c.Cache, "llama.cpp")
	cached := filepath.Join(prefix, "bin", serverProgram)
	for _, name := range []string{serverProgram, cached} {
		if path, err := exec.LookPath(name); err == nil {
			return present(path), nil
		}
	}
	if _, err := exec.LookPath("brew"); err == nil {
		return c.installWith(serverProgram, "brew", "install", "llama.cpp"), nil
	}
	for _, conda := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(conda); err == nil {
			return c.installWith(cached, conda, "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "llama.cpp"), nil
		}
	}
	return nil, errors.New("llama-server isn't on PATH, and neither is brew, micromamba, mamba or conda to install it")
}

func (c Config) installWith(result, installer string, args ...string) step {
	return func(ctx context.Context) (string, error) {
		c.say("Installing llama.cpp with %s …", installer)
		install := exec.CommandContext(ctx, installer, args...)
		install.Stdout, install.Stderr = c.Progress, c.Progress
		if err := install.Run(); err != nil {
			return "", fmt.Errorf("%s couldn't install llama.cpp: %w", installer, err)
		}
		return exec.LookPath(result)
	}
}
