package conformance

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/skilltck/conformance"

// goList returns, for each package, the packages in one of go list's fields.
// Our own are written as ./path.
func goList(t *testing.T, field string) map[string][]string {
	t.Helper()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...").Output()
	require.NoError(t, err)
	packages := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, ".")) {
		fields := strings.Fields(line)
		packages[fields[0]] = fields[1:]
	}
	return packages
}

// layers lists the folders from the top down. A package belongs to the longest
// folder that holds it, and imports only from its own layer and those below.
var layers = [][]string{
	{"./cmd", "./internal/cli"},
	{"./internal/render", "./internal/provider"},
	{".", "./steps", "./features", "./internal/kit", "./internal/mutants"},
	{"./judge"},
	{"./pkg/reference"}, // it serves the agent profile through the built-in loop
	{"./internal/agent"},
	{"./pkg"},
	{"./internal/base", "./pkg/diag", "./internal/agent/facts", "./examples"}, // the last two are only data
}

func layerOf(t *testing.T, name string) (layer int) {
	t.Helper()
	longest := 0
	for i, folders := range layers {
		for _, folder := range folders {
			if (name == folder || folder != "." && strings.HasPrefix(name, folder+"/")) && len(folder) > longest {
				layer, longest = i, len(folder)
			}
		}
	}
	require.NotZero(t, longest, "%s is in no layer", name)
	return layer
}

func TestImportsGoDownTheLayers(t *testing.T) {
	for name, imports := range goList(t, "Imports") {
		for _, other := range imports {
			if strings.HasPrefix(other, ".") {
				assert.LessOrEqual(t, layerOf(t, name), layerOf(t, other), "%s imports %s, which is above it", name, other)
			}
		}
	}
}

// Within a layer, too, some packages must stay apart, so that a program links
// only what it uses, and a runner cannot show a checklist to a model.
func TestSomePackagesStayApart(t *testing.T) {
	var (
		godog   = "github.com/cucumber/godog"
		sdks    = []string{"github.com/anthropics/anthropic-sdk-go/v2"}
		kit     = []string{".", "./steps", "./pkg/contract", "./pkg/reference", "./pkg/adapter", godog}
		domain  = []string{"./pkg/skillmd", "./pkg/skills", "./pkg/skillconfig", "./pkg/skillpack", "./pkg/registry", "./pkg/mcp"}
		clients = []string{"./judge/anthropic", "./judge/openai", "./judge/command", "./judge/replay"}
	)
	forbidden := map[string][]string{
		".":                    slices.Concat(domain, sdks, []string{"./pkg/reference"}),
		"./steps":              slices.Concat(domain, []string{".", "./pkg/reference"}),
		"./pkg/adapter":        slices.Concat(domain, []string{".", "./pkg/reference", godog}),
		"./pkg/reference":      slices.Concat(sdks, []string{".", "./steps", godog}),
		"./judge":              slices.Concat(kit, sdks, clients),
		"./judge/internal/run": {"./judge/internal/check", "./judge/internal/grade", "./judge/internal/load"},
		"./pkg/registry":       {"./pkg/mcp"},
		"./pkg/skillpack":      {"./pkg/skills"},
		"./pkg/skillmd":        {"./pkg/skills", "./pkg/skillpack"},
	}
	for _, name := range domain {
		forbidden[name] = slices.Concat(forbidden[name], kit, sdks)
	}
	deps := goList(t, "Deps")
	for name, others := range forbidden {
		require.NotEmpty(t, deps[name], name)
		for _, other := range others {
			assert.False(t, slices.Contains(deps[name], other), "%s must not link %s", name, other)
		}
	}
}

func TestOnePackageImportsYAML(t *testing.T) {
	var importers []string
	for name, imports := range goList(t, "Imports") {
		if slices.Contains(imports, "gopkg.in/yaml.v3") {
			importers = append(importers, name)
		}
	}
	assert.Equal(t, []string{"./internal/base/yamldoc"}, importers)
}
