package documented_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/examples"
	"github.com/skilltck/conformance/pkg/doctor"
	"github.com/skilltck/conformance/pkg/mcp"
	"github.com/skilltck/conformance/pkg/registry"
	"github.com/skilltck/conformance/pkg/skillconfig"
	"github.com/skilltck/conformance/pkg/skillmd"
	"github.com/skilltck/conformance/pkg/skillpack"
	"github.com/skilltck/conformance/pkg/skills"
)

const unquoted = "---\nname: weeder\ndescription: Weeds beds: beans first.\n---\nUse the hoe.\n"

func TestOneFile(t *testing.T) {
	inRepository(t)
	_, err := skillmd.Read("skills/sorter/SKILL.md")
	assert.NoError(t, err)
	_, findings := skillmd.Validate("skills/sorter/SKILL.md")
	assert.Empty(t, findings)
	_, err = skillmd.Parse([]byte(unquoted))
	assert.Error(t, err)
	repaired, _ := skillmd.Repair([]byte(unquoted))
	_, err = skillmd.Parse(repaired)
	assert.NoError(t, err)
}

func TestManySkills(t *testing.T) {
	inRepository(t)
	write(t, "skills/weeder/SKILL.md", unquoted)
	opts := skills.LoadSkillsOptions{Dirs: []string{"skills"}}
	inventory := skills.ListSkills(opts)
	assert.IsType(t, &skills.SkillInventory{}, inventory)
	skip := inventory.Skipped[0]
	line := fmt.Sprintf("%s:%d: %s: %s", skip.Location, skip.Line, skip.Reason, skip.Detail)
	assert.Regexp(t, `SKILL.md:3: .+: .+`, line)

	opts.Skills = []skills.SkillDef{{Name: "waterer"}}
	opts.Filter = map[string]bool{"sorter": false}
	opts.SampleLimit, opts.Lenient, opts.NoContent, opts.Logger = -1, true, true, slog.Default()
	source := skills.LoadSkillsWith(opts)
	assert.Contains(t, source.Prompt(), "weeder")
	assert.NotContains(t, source.Prompt(), "sorter")
	assert.NotEmpty(t, source.Tool.Name)
	assert.NotEmpty(t, source.Tool.Description)
	assert.NotEmpty(t, source.Tool.InputSchema)
}

func TestWhatASkillCarries(t *testing.T) {
	inRepository(t)
	write(t, "skills/sorter/scripts/sort.sh", "sort\n")
	source := skills.LoadSkills("skills")
	assert.IsType(t, &skills.SkillSource{}, source)
	assert.True(t, source.Skills["sorter"].SafeMode)
	result := source.Tool.Execute(map[string]any{"name": "sorter"})
	assert.IsType(t, skills.ToolResult{}, result)
	assert.True(t, result.Skill.SafeMode)
	assert.Len(t, result.Skill.Files, 1)
}

func TestDoctor(t *testing.T) {
	inRepository(t)
	write(t, "skills/weeder/SKILL.md", unquoted)
	var report *doctor.Report
	report, err := doctor.Check(doctor.Options{Paths: []string{"skills"}})
	require.NoError(t, err)
	assert.Contains(t, report.GitHub(), "::error")
	sarif, err := report.SARIF()
	require.NoError(t, err)
	assert.Contains(t, string(sarif), "frontmatter-yaml")
	diff, err := report.Diff()
	require.NoError(t, err)
	assert.Contains(t, diff, "+description: ")
	report, err = report.Fix()
	require.NoError(t, err)
	assert.NotContains(t, report.GitHub(), "::error")
}

func TestPackages(t *testing.T) {
	inRepository(t)
	var pack *skillpack.Package
	pack, err := skillpack.Load("skills/sorter")
	require.NoError(t, err)
	assert.Contains(t, asJSON(t, pack), "pkg_skl_")
	_, err = skillpack.Parse([]byte("name: [sorter]\n"))
	assert.ErrorAs(t, err, new(*skillpack.ValidationError))
}

func TestSkillYAML(t *testing.T) {
	inRepository(t)
	text, err := examples.Skills.ReadFile("skills/composed.yaml")
	require.NoError(t, err)
	parsed, _, err := skillconfig.Parse(text, map[string]string{})
	require.NoError(t, err)
	text, err = parsed.Dump()
	require.NoError(t, err)
	write(t, "dumped.yaml", string(text))
	loaded, _, err := skillconfig.Load("dumped.yaml", nil)
	require.NoError(t, err)
	assert.Equal(t, parsed.Name, loaded.Name)
}

// The manual links to the example in pkg/mcp, which has these names.
func TestToolsFromAServer(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "shed"}, nil)
	addTool := func(name string) {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, nil)
	}
	addTool("spade")
	web := httptest.NewServer(sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return server }, nil))
	defer web.Close()

	skill := &skillconfig.Config{
		Name:       "garden/digging",
		MCPServers: []skillconfig.MCPServer{{Name: "shed", Transport: skillconfig.SSE, URL: web.URL}},
	}
	adapter := mcp.NewAdapter(mcp.Options{})
	assert.IsType(t, &mcp.Adapter{}, adapter)
	defer adapter.Close()
	require.NoError(t, adapter.Connect(t.Context(), skill))
	registered := registry.NewSkills(registry.Options{Servers: adapter})
	registered.Register(skill)
	assert.Equal(t, []string{"shed/spade"}, registered.RefreshAll().Changes[0].Added)
	_, err := registered.Refresh(skill.Name)
	assert.NoError(t, err)

	changes := make(chan []registry.Change, 10)
	hook := mcp.NewHook(adapter, registered, mcp.HookOptions{
		Debounce:  time.Millisecond,
		OnRefresh: func(result registry.Result) { changes <- result.Changes },
	})
	assert.IsType(t, &mcp.Hook{}, hook)
	defer hook.Cancel()
	addTool("fork")
	assert.Equal(t, []string{"shed/fork"}, (<-changes)[0].Added)
}
