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

// topDown lists the top-level folders. Each imports only from those after it, so
// no two import each other, even by way of a third.
var topDown = []string{"cmd", ".", "steps", "features", "examples", "judge", "pkg", "internal", "llm", "diag"}

func placeOf(t *testing.T, name string) int {
	t.Helper()
	folder, _, _ := strings.Cut(strings.TrimPrefix(name, "./"), "/")
	place := slices.Index(topDown, folder)
	require.GreaterOrEqual(t, place, 0, "add the folder of %s to topDown, and to docs/architecture.md", name)
	return place
}

func TestNoTwoTopLevelFoldersImportEachOther(t *testing.T) {
	for name, imports := range goList(t, "Imports") {
		for _, other := range imports {
			if strings.HasPrefix(other, ".") {
				assert.LessOrEqual(t, placeOf(t, name), placeOf(t, other), "%s imports %s, which is above it", name, other)
			}
		}
	}
}

// Some packages must stay further apart, so that a program links only what it
// uses, and a runner cannot show a checklist to a model.
func TestSomePackagesStayApart(t *testing.T) {
	var (
		godog  = "github.com/cucumber/godog"
		kit    = []string{"./pkg/contract", "./pkg/reference", "./pkg/adapter", godog}
		domain = []string{"./pkg/skillmd", "./pkg/skills", "./pkg/skillconfig", "./pkg/skillpack", "./pkg/registry", "./pkg/mcp"}
	)
	forbidden := map[string][]string{
		".":                       slices.Concat(domain, []string{"./pkg/reference"}),
		"./steps":                 slices.Concat(domain, []string{"./pkg/reference"}),
		"./pkg/adapter":           slices.Concat(domain, []string{"./pkg/reference", godog}),
		"./pkg/reference":         {godog},
		"./judge":                 kit,
		"./judge/internal/runner": {"./judge/scenario"},
		"./pkg/registry":          {"./pkg/mcp"},
		"./pkg/skillpack":         {"./pkg/skills"},
		"./pkg/skillmd":           {"./pkg/skills", "./pkg/skillpack"},
	}
	for _, name := range domain {
		forbidden[name] = slices.Concat(forbidden[name], kit)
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
