package features_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/pkg/contract"
)

// The last two cells of each row in the page's table of requirements must list
// that requirement's scenarios. UPDATE=1 rewrites them.
func TestLoadingPageListsEveryScenario(t *testing.T) {
	const page = "../docs/certifying-loaders.md"
	scenarios, err := conformance.List(conformance.Options{Profiles: []contract.Profile{contract.ProfileLoading}})
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(scenarios), 100)
	byRequirement := map[string][]conformance.Scenario{}
	for _, s := range scenarios {
		tag := "`" + strings.TrimPrefix(s.Requirement, "@") + "`"
		byRequirement[tag] = append(byRequirement[tag], s)
	}

	text, err := os.ReadFile(page)
	require.NoError(t, err)
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		cells := strings.Split(line, "|")
		if len(cells) != 7 || !strings.HasPrefix(line, "| `") {
			continue
		}
		tag := strings.TrimSpace(cells[1])
		assert.NotEmpty(t, byRequirement[tag], "%s is listed twice, or has no scenario", tag)
		cells[4], cells[5] = loadingCell(byRequirement[tag], conformance.Must), loadingCell(byRequirement[tag], conformance.Should)
		lines[i] = strings.Join(cells, "|")
		delete(byRequirement, tag)
	}
	assert.Empty(t, slices.Sorted(maps.Keys(byRequirement)), "these requirements need a row in %s", page)

	if want := strings.Join(lines, "\n"); os.Getenv("UPDATE") != "" {
		require.NoError(t, os.WriteFile(page, []byte(want), 0o644))
	} else {
		assert.Equal(t, want, string(text), "run: UPDATE=1 go test ./features")
	}
}

// loadingCell names the scenarios of one level, and an outline once with its count.
func loadingCell(scenarios []conformance.Scenario, level conformance.Level) string {
	var slugs []string
	rows := map[string]int{}
	for _, s := range scenarios {
		if s.Level == level {
			slug := strings.Split(s.ID, ".")[1]
			if rows[slug]++; rows[slug] == 1 {
				slugs = append(slugs, slug)
			}
		}
	}
	for i, slug := range slugs {
		if slugs[i] = "`" + slug + "`"; rows[slug] > 1 {
			slugs[i] += fmt.Sprintf(" (%d)", rows[slug])
		}
	}
	return " " + strings.Join(slugs, ", ") + " "
}
