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

func TestImportsRunOneWay(t *testing.T) {
	var (
		godog   = "github.com/cucumber/godog"
		sdks    = []string{"github.com/anthropics/anthropic-sdk-go/v2", "github.com/sashabaranov/go-openai"}
		kit     = []string{".", "./steps", "./pkg/contract", "./pkg/reference", "./pkg/adapter", godog}
		domain  = []string{"./pkg/skillmd", "./pkg/skills", "./pkg/skillconfig", "./pkg/skillpack", "./pkg/registry", "./pkg/mcp"}
		clients = []string{"./judge/anthropic", "./judge/openai", "./judge/command", "./judge/replay"}
	)
	forbidden := map[string][]string{
		".":               slices.Concat(domain, sdks, []string{"./pkg/reference"}),
		"./steps":         slices.Concat(domain, []string{".", "./pkg/reference"}),
		"./pkg/adapter":   slices.Concat(domain, []string{".", "./pkg/reference", godog}),
		"./pkg/reference": slices.Concat(sdks, []string{".", "./steps", godog}),
		"./judge":         slices.Concat(kit, sdks, clients),
		"./pkg/registry":  {"./pkg/mcp"},
		"./pkg/skillpack": {"./pkg/skills"},
		"./pkg/skillmd":   {"./pkg/skills", "./pkg/skillpack"},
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
