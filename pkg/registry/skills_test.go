package registry

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/skillconfig"
)

// servers answers by the server's name alone.
type servers map[string][]string

func (s servers) ServerTools(_, server string) (tools []Tool, err error) {
	if server == "dead" {
		return nil, errors.New("it died")
	}
	if s[server] == nil {
		return nil, ErrNotConnected
	}
	for _, name := range s[server] {
		tools = append(tools, Tool{Name: server + "/" + name, Writes: new(true)})
	}
	return tools, nil
}

func parse(t testing.TB, documents ...string) (configs []*skillconfig.Config) {
	t.Helper()
	for _, document := range documents {
		config, _, err := skillconfig.Parse([]byte("{"+document+"}"), nil)
		require.NoError(t, err)
		config.Dir = "../../examples/skills"
		configs = append(configs, config)
	}
	return configs
}

func server(name string, more ...string) string {
	return "mcp_servers: [{transport: stdio, command: c, name: " + strings.Join(append([]string{name}, more...), ", ") + "}]"
}

func TestRefreshWorksOutAToolSet(t *testing.T) {
	for _, tc := range []struct {
		reason   string
		skills   []string // the first is x/a
		status   Status
		tools    []string
		problems []string
		warnings []string
	}{
		{
			reason: "each part brings tools, which come sorted",
			skills: []string{"name: x/a, tools: [{name: t/rake}], inline_tools: [{name: count, source: custom, code: c}], " +
				"agent_skill_folders: [{path: hello-world}, {path: ./hello-world/, name: greet}], " + server("shed")},
			status: Refreshed,
			tools: []string{"count inline x/a writes=false", "greet folder x/a writes=false", "hello-world folder x/a writes=false",
				"shed/saw mcp x/a writes=true", "t/rake reference x/a writes=true"},
		},
		{
			reason: "includes are transitive, and keep the nearest override",
			skills: []string{"name: x/a, includes: [{name: x/b}], tools: [{name: t/rake}]",
				"name: x/b, includes: [{name: x/c}], tools: [{name: t/rake, writes: false}]", "name: x/c, tools: [{name: t/rake}, {name: t/hoe}]"},
			status: Refreshed,
			tools:  []string{"t/hoe reference x/c", "t/rake reference x/b writes=false"},
		},
		{
			reason: "an override in an includer does not reach the included skill",
			skills: []string{"name: x/a, tools: [{name: t/rake}]", "name: x/0, includes: [{name: x/a}], tools: [{name: t/rake, writes: false}]"},
			status: Refreshed,
			tools:  []string{"t/rake reference x/a writes=true"},
		},
		{
			reason: "a reference overrides a server's tool",
			skills: []string{"name: x/a, tools: [{name: shed/saw, writes: false, checkpointable: true, description: d}], " + server("shed")},
			status: Refreshed,
			tools:  []string{"shed/saw mcp x/a writes=false"},
		},
		{
			reason: "of two includes that disagree, the later wins",
			skills: []string{"name: x/a, includes: [{name: x/b}, {name: x/c}]",
				"name: x/b, tools: [{name: t/rake, writes: false}, {name: t/hoe}]", "name: x/c, tools: [{name: t/rake}, {name: t/hoe}]"},
			status:   Refreshed,
			tools:    []string{"t/hoe reference x/c", "t/rake reference x/c writes=true"},
			warnings: []string{"t/rake is defined twice: the reference tool of x/c replaces the reference tool of x/b"},
		},
		{
			reason:   "a filter may name a tool that is not there",
			skills:   []string{"name: x/a, " + server("shed", "tool_filter: {include: [saw, axe, awl], exclude: [awl]}")},
			status:   Refreshed,
			tools:    []string{"shed/saw mcp x/a writes=true"},
			warnings: []string{"tool_filter includes axe, which MCP server shed does not offer"},
		},
		{
			reason:   "every missing part is named",
			skills:   []string{"name: x/a, includes: [{name: x/gone}], tools: [{name: t/axe}, {name: t/hoe}, {name: t/awl}], " + server("dead")},
			status:   Failed,
			problems: []string{"includes x/gone, which is not registered", "MCP server dead: it died", "missing 2 tools: t/axe, t/awl"},
		},
		{
			reason:   "a server's namespace is its own",
			skills:   []string{"name: x/a, tools: [{name: t/rake}], " + server("t")},
			status:   Failed,
			problems: []string{"missing 1 tool: t/rake"},
		},
		{
			reason:   "a failure deep down is given once",
			skills:   []string{"name: x/a, includes: [{name: x/b}]", "name: x/b, includes: [{name: x/c}]", "name: x/c, tools: [{name: t/axe}]"},
			status:   Failed,
			problems: []string{"includes x/b (x/c: missing 1 tool: t/axe)"},
		},
		{
			reason:   "a skill that includes itself",
			skills:   []string{"name: x/a, includes: [{name: x/a}]"},
			status:   Failed,
			problems: []string{"includes form a cycle: x/a -> x/a"},
		},
		{
			reason:   "a cycle is named without the way into it",
			skills:   []string{"name: x/a, includes: [{name: x/b}]", "name: x/b, includes: [{name: x/c}]", "name: x/c, includes: [{name: x/b}]"},
			status:   Failed,
			problems: []string{"includes x/b (includes form a cycle: x/b -> x/c -> x/b)"},
		},
		{
			reason:   "a skip spreads to includers, which keep what is known",
			skills:   []string{"name: x/a, includes: [{name: x/b}], tools: [{name: t/hoe}, {name: far/saw}]", "name: x/b, " + server("far")},
			status:   Skipped,
			tools:    []string{"t/hoe reference x/a"},
			problems: []string{"includes x/b (x/b: MCP server far: not connected)", "needs a server that is not connected for far/saw"},
		},
		{
			reason:   "a skip does not hide a failure",
			skills:   []string{"name: x/a, tools: [{name: t/axe}], " + server("far")},
			status:   Failed,
			problems: []string{"MCP server far: not connected", "missing 1 tool: t/axe"},
		},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			var tools Tools
			tools.Register(Tool{Name: "t/rake", Writes: new(true)}, Tool{Name: "t/hoe"})
			skills := NewSkills(Options{Tools: &tools, Servers: servers{"shed": {"saw"}, "t": {"saw"}}})
			skills.Register(parse(t, tc.skills...)...)
			skills.RefreshAll()
			set, _ := skills.ToolSet("x/a")
			var got []string
			for _, tool := range set.Tools {
				line := fmt.Sprint(tool.Name, " ", tool.Source, " ", tool.Skill)
				if tool.Writes != nil {
					line += fmt.Sprint(" writes=", *tool.Writes)
				}
				got = append(got, line)
			}
			assert.Equal(t, tc.status, set.Status)
			assert.Equal(t, tc.tools, got)
			assert.ElementsMatch(t, tc.problems, set.Problems)
			assert.ElementsMatch(t, tc.warnings, set.Warnings)

			one, err := skills.Refresh("x/a")
			require.NoError(t, err)
			assert.Equal(t, []ToolSet{set}, one.Sets, "one skill's refresh agrees with that of all")
			assert.Empty(t, one.Changes)
		})
	}
}

func TestRefreshReportsChanges(t *testing.T) {
	dir := t.TempDir()
	describe := func(description string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("---\nname: prune\ndescription: "+description+"\n---\n"), 0o644))
	}
	live := servers{"shed": {"axe", "saw", "spade"}}
	configs := parse(t, "name: x/a, "+server("shed"), "name: x/b")
	configs[0].AgentSkillFolders = []skillconfig.SkillFolder{{Path: dir}}
	skills := NewSkills(Options{Servers: live})
	skills.Register(configs...)
	describe("Old.")
	assert.Len(t, skills.RefreshAll().Changes, 2, "at first all is new")

	live["shed"] = []string{"awl", "saw", "trowel"}
	describe("New.")
	assert.Equal(t, []Change{{
		Skill: "x/a", Status: Refreshed, Problems: []string{},
		Added: []string{"shed/awl", "shed/trowel"}, Removed: []string{"shed/axe", "shed/spade"}, Changed: []string{"prune"},
	}}, skills.RefreshAll().Changes)

	require.NoError(t, os.Remove(filepath.Join(dir, "SKILL.md")))
	result := skills.RefreshAll()
	assert.Equal(t, Counts{Refreshed: 1, Failed: 1}, result.Counts)
	assert.Len(t, result.Changes[0].Removed, 4, "a failed skill keeps no stale tools")
	assert.ErrorContains(t, result.Failures[0], "skill x/a: skill folder "+dir)
}

func TestUnknownAndRemovedSkills(t *testing.T) {
	skills := NewSkills(Options{})
	skills.Register(parse(t, "name: x/a, "+server("shed"))...)
	assert.Equal(t, Counts{Skipped: 1}, skills.RefreshAll().Counts)
	skills.Remove("x/a")
	_, known := skills.ToolSet("x/a")
	assert.False(t, known)

	_, err := skills.Refresh("x/a")
	var raised *SkillExecutionError
	require.ErrorAs(t, err, &raised)
	assert.Equal(t, "x/a", raised.Skill)
	assert.ErrorContains(t, err, "not registered")
}

func TestAnInputSchemaMustBeJSON(t *testing.T) {
	skills := NewSkills(Options{})
	skills.Register(&skillconfig.Config{Name: "x/a", InlineTools: []skillconfig.InlineTool{{Name: "t", InputSchema: map[string]any{"maximum": math.Inf(1)}}}})
	assert.ErrorContains(t, skills.RefreshAll().Failures[0], "inline tool t: input_schema is not JSON")
}

func TestALongCycleGivesShortMessages(t *testing.T) {
	const n = 10_000
	skills := NewSkills(Options{})
	for i := range n {
		skills.Register(&skillconfig.Config{Name: fmt.Sprint("x/", i), Includes: []skillconfig.Include{{Name: fmt.Sprint("x/", (i+1)%n)}}})
	}
	failures := skills.RefreshAll().Failures
	require.Len(t, failures, n)
	assert.ErrorContains(t, failures[0], "x/8 -> x/9 -> (9980 more) -> x/9990 -> ")
	assert.Less(t, len(failures[0].Error()), 400)
}

func TestConcurrentUse(t *testing.T) {
	var tools Tools
	skills := NewSkills(Options{})
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			name := fmt.Sprint("x/", i)
			tools.Register(Tool{Name: name})
			skills.SetTools(&tools)
			skills.Register(&skillconfig.Config{Name: name, Tools: []skillconfig.ToolRef{{Name: name}}})
			assert.Zero(t, skills.RefreshAll().Failed)
			set, _ := skills.ToolSet(name)
			assert.Len(t, set.Tools, 1)
		})
	}
	all.Wait()
}
