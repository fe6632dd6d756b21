package agent

import (
	"slices"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/origin"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

const (
	// mostTools leaves room for the built-in tools.
	mostTools = llm.MostTools - 20
	// sureMatches is how many of the best matches a conversation has to have on offer.
	sureMatches = 3
	// mostServerSkills is how many servers' skills a turn gets.
	mostServerSkills = 3
)

// Offer returns the tools to describe to the model, by name and within budget bytes: all, if
// they fit, and otherwise the chosen ones, of which the oldest give way.
func (st *ServerTools) Offer(from origin.Origin, chosen []string, budget int) (offered []llm.Tool, all bool) {
	tools, total := st.all(), 0
	var allowed []string
	for name, tool := range tools {
		if tool.AllowedFor(from) {
			allowed, total = append(allowed, name), total+tool.size
		}
	}
	if all = total <= budget && len(allowed) <= mostTools; all {
		chosen = allowed
	}
	for _, name := range slices.Backward(chosen) {
		if tool, ok := tools[name]; ok && tool.AllowedFor(from) && tool.size <= budget {
			offered, budget = append(offered, tool.Tool), budget-tool.size
		}
	}
	slices.SortFunc(offered, func(a, b llm.Tool) int { return strings.Compare(a.Name, b.Name) })
	return offered, all
}

// offered returns the servers' tools that a turn has, with the given ones first, from the last to the first.
func (a *Agent) offered(p *progress, favoured []string) (tools []ServerTool) {
	described, _ := a.Servers.Offer(p.from, p.conversation.Tools, a.Budget.Tools)
	for _, one := range described {
		tool, _ := a.Servers.Find(one.Name)
		tools = append(tools, tool)
	}
	slices.SortStableFunc(tools, func(x, y ServerTool) int { return slices.Index(favoured, y.Name) - slices.Index(favoured, x.Name) })
	return tools
}

// chooseRecalled leaves the offer as it is if that has the best matches, since any change to it spoils the provider's cache.
func (a *Agent) chooseRecalled(p *progress, recalled []string) {
	offered, _ := a.Servers.Offer(p.from, p.conversation.Tools, a.Budget.Tools)
	missing := func(name string) bool {
		return !slices.ContainsFunc(offered, func(tool llm.Tool) bool { return tool.Name == name })
	}
	if slices.ContainsFunc(recalled[max(0, len(recalled)-sureMatches):], missing) {
		p.choose(recalled)
	}
}

// choose adds tools to those that the conversation is offered.
func (p *progress) choose(names []string) {
	c := p.conversation
	for _, name := range names {
		c.Tools = append(slices.DeleteFunc(c.Tools, func(other string) bool { return other == name }), name)
	}
	c.Tools = c.Tools[max(0, len(c.Tools)-mostTools):]
}

// serverSkills returns the skills that say how to use the servers on offer, those of the best matches first.
func (a *Agent) serverSkills(tx *storage.Tx, p *progress, recalled []string) (ids []skills.ID) {
	seen := map[string]bool{}
	for _, tool := range a.offered(p, recalled) {
		name := skills.ServerSkill(tool.source.Server)
		if seen[name] || len(ids) >= mostServerSkills {
			continue
		}
		seen[name] = true
		for _, scope := range p.from.Actor.Audience.Scopes { // one by one, or a place's own would hide the team's
			if doc, err := a.Library.Find(tx, access.Within(scope), name); err == nil && doc.State != skills.Archived {
				ids = append(ids, doc.ID)
			}
		}
	}
	return ids
}
