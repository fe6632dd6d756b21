package app

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"azubi/adapters/llm"
	"azubi/adapters/mcp"
	"azubi/skills"
)

// tools starts each server. Unless it is to be quick, it also offers their tools to the models that answer people.
func (c *checkup) tools(ctx context.Context, client *Client, quick bool) {
	var offered []llm.Tool
	for _, server := range client.probeTools(ctx) {
		table, own := "tools."+server.name, client.Config.Tools[server.name]
		c.add(table, server.fault)
		for _, pattern := range slices.Concat(own.Green, own.Yellow, own.Red, own.Deny, own.ReadOnly) {
			if server.fault == nil && !slices.ContainsFunc(server.tools, func(tool mcp.Tool) bool { return matches(pattern, tool) }) {
				c.warn(table, "%q matches none of its %d tools", pattern, len(server.tools))
			}
		}
		for _, tool := range server.tools {
			if !slices.ContainsFunc(own.Deny, func(pattern string) bool { return matches(pattern, tool) }) {
				offered = append(offered, llm.Tool{Name: tool.Name, Arguments: llm.ForeignSchema(tool.Schema)})
			}
		}
	}
	models, err := modelConfig(client.Config.Model)
	if err != nil || len(offered) == 0 { // the model's own row has that fault
		return
	}
	c.schemas(ctx, "model", llm.New(llm.Config{Main: models.Main, Patience: models.Patience}), offered, quick)
	if fallback := llm.New(llm.Config{Main: models.Fallback, Patience: models.Patience}); fallback.Configured() {
		c.schemas(ctx, "model.fallback", fallback, offered, quick)
	}
}

func matches(pattern string, tool mcp.Tool) bool {
	matched, _ := path.Match(pattern, tool.Own)
	return matched
}

// schemas names each tool that a model can't be offered.
func (c *checkup) schemas(ctx context.Context, table string, model *llm.Client, tools []llm.Tool, quick bool) {
	check := table + ": schemas"
	takesTools := slices.ContainsFunc(*c, func(earlier Diagnosis) bool { return earlier.Check == table && earlier.Result == checkOK })
	unfit, err := model.Unfit(ctx, tools, takesTools && !quick)
	for _, name := range slices.Sorted(maps.Keys(unfit)) {
		c.warn(check, "%s is left out: %s", name, skills.Redact(llm.Explain(unfit[name])))
	}
	if err != nil {
		c.add(check, err)
	} else if takesTools && !quick {
		*c = append(*c, Diagnosis{check, checkOK, fmt.Sprintf("it takes %d of %d tools", len(tools)-len(unfit), len(tools))})
	}
}
