package agent

import (
	"maps"
	"slices"
	"strings"
)

// Served is where an agent finds its gateway, and what else is served there.
type Served struct {
	URL     string
	Env     []string          // variables, as NAME=VALUE
	Path    []string          // folders to put first on PATH
	Servers map[string]string // the URL of each MCP server, by its name
}

// withServers returns the agent with the settings that give it some MCP servers.
func (a *Agent) withServers(servers map[string]string) *Agent {
	if len(servers) == 0 || a.MCP == nil {
		return a
	}
	each := func(form string) (all []string) {
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			all = append(all, strings.NewReplacer("{server}", name, "{server_url}", servers[name]).Replace(form))
		}
		return all
	}
	fill := strings.NewReplacer("{servers}", strings.Join(each(a.MCP.Server), ",")).Replace
	merged := func(own, added map[string]string) map[string]string {
		all := map[string]string{}
		maps.Copy(all, own)
		for name, text := range added {
			all[name] = fill(text)
		}
		return all
	}
	agent, preset := *a, *a.Preset
	agent.Preset, preset.TestArgs = &preset, slices.Clone(a.TestArgs)
	preset.Env, preset.Files = merged(a.Env, a.MCP.Env), merged(a.Files, a.MCP.Files)
	for _, arg := range a.MCP.Args {
		if strings.Contains(arg, "{server}") {
			preset.TestArgs = append(preset.TestArgs, each(arg)...)
		} else {
			preset.TestArgs = append(preset.TestArgs, fill(arg))
		}
	}
	return &agent
}
