package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"azubi/adapters/mcp"
	"azubi/bot"
	"azubi/cmd/internal/config"
	"azubi/skills"
	"azubi/storage"
)

// ServerRow is a tool server as it answers now.
type ServerRow struct {
	Name string `json:"name"`
	// Failure says why it has no tools.
	Failure string    `json:"failure,omitempty"`
	Tools   []ToolRow `json:"tools"`
}

// ToolRow is one of its tools.
type ToolRow struct {
	Name string `json:"name"`
	bot.ToolUse
}

// ListTools connects to each tool server.
func (c *Client) ListTools(ctx context.Context) (rows []ServerRow, _ error) {
	for _, server := range c.probeTools(ctx) {
		row := ServerRow{Name: server.name}
		if server.fault != nil {
			row.Failure = server.fault.Error()
		}
		var err error
		if row.Tools, err = describeTools.Call(ctx, c, server.tools); err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

var describeTools = Operation[[]mcp.Tool, []ToolRow]{"tools.describe", func(a *app, _ context.Context, tools []mcp.Tool) ([]ToolRow, error) {
	running := a.offline()
	return storage.Read(a.db, func(tx *storage.Tx) []ToolRow {
		rows := []ToolRow{}
		for _, tool := range tools {
			rows = append(rows, ToolRow{tool.Own, running.UseOf(tx, operator.Audience, tool)})
		}
		return rows
	})
}}

// A probe is what a server has answered.
type probe struct {
	name  string
	tools []mcp.Tool
	fault error
}

// probeTools asks all servers at once, and returns their answers by name.
func (c *Client) probeTools(ctx context.Context) []probe {
	probes := make([]probe, len(c.Config.Tools))
	var asking sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(c.Config.Tools)) {
		asking.Go(func() {
			server, err := c.toolServer(name)
			if probes[i].name = name; err == nil {
				probes[i].tools, err = mcp.Probe(ctx, server)
			}
			probes[i].fault = explainServer(name, c.Config.Tools[name], err)
		})
	}
	asking.Wait()
	return probes
}

func (c *Client) toolServer(name string) (mcp.Server, error) {
	own, ok := c.Config.Tools[name]
	if !ok {
		return mcp.Server{}, fmt.Errorf("the config has no table [tools.%s]; its servers are %q", name, slices.Sorted(maps.Keys(c.Config.Tools)))
	}
	servers, err := toolServers(map[string]config.ToolServer{name: own}, c.DataDir)
	return servers[0], err
}

// explainServer takes the server's secrets out of its failure, which can have what it printed.
func explainServer(name string, own config.ToolServer, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, mcp.ErrLoginNeeded) {
		return fmt.Errorf("it needs a login; run `azubi tools login %s`", name)
	}
	text := err.Error()
	for _, secret := range slices.Concat(slices.Collect(maps.Values(own.Secrets)), slices.Collect(maps.Values(own.Headers)), []config.Secret{own.Token}) {
		if value, _ := secret.Read(); value != "" {
			text = strings.ReplaceAll(text, value, "[secret]")
		}
	}
	if len(own.Command) > 0 {
		text += "; note that a program gets only the variables in pass_env, env and secrets"
	}
	return errors.New(skills.Redact(text))
}

// LogIn logs in to a tool server, and returns how many tools that has. A running bot takes the login up by itself.
func (c *Client) LogIn(ctx context.Context, name string, how mcp.Login) (tools int, _ error) {
	server, err := c.toolServer(name)
	if err != nil {
		return 0, err
	}
	own := c.Config.Tools[name]
	how.ClientID, how.Scopes = own.ClientID, own.Scopes
	if how.ClientSecret, err = own.ClientSecret.Read(); err != nil {
		return 0, fmt.Errorf("tools.%s.client_secret: %w", name, err)
	}
	listed, err := mcp.LogIn(ctx, server, how)
	if err != nil && own.ClientID == "" && strings.Contains(err.Error(), "regist") {
		err = fmt.Errorf("%w; if this server uses OAuth, register Azubi there, and set client_id in [tools.%s]", err, name)
	}
	return len(listed), err
}
