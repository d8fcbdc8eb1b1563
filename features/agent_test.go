package features_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/knownfail"
	"github.com/skilltck/conformance/pkg/contract"
)

func agentPageAndScenarios(t *testing.T) (string, []conformance.Scenario) {
	t.Helper()
	page, err := os.ReadFile("../docs/agent-profile.md")
	require.NoError(t, err)
	scenarios, err := conformance.List(conformance.Options{Profiles: []contract.Profile{contract.ProfileAgent}})
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(scenarios), 60)
	return string(page), scenarios
}

func TestEachAgentScenarioIsTracedToItsSource(t *testing.T) {
	page, scenarios := agentPageAndScenarios(t)
	for _, s := range scenarios {
		row := regexp.MustCompile("(?m)^\\| `" + s.Requirement + "` \\|.*(spec|guide): .*$").FindString(page)
		cells := strings.Split(row, "|")
		require.Len(t, cells, 7, "the page has no row for the requirement of %s", s.ID)
		assert.Regexp(t, "spec: |guide: ", cells[3], s.ID)
		should, may, _ := strings.Cut(cells[5], "may:")
		level := map[conformance.Level]string{conformance.Must: cells[4], conformance.Should: should, conformance.May: may}[s.Level]
		assert.Contains(t, level, "`"+strings.Split(s.ID, ".")[1]+"`", "the row of %s", s.Requirement)
	}
}

// scripts/certify-agents holds the known failures to the truth.
func TestEachMustFailureOfARealAgentIsExplained(t *testing.T) {
	page, scenarios := agentPageAndScenarios(t)
	for _, name := range agent.Names() {
		failing, err := knownfail.Read("../examples/agents/known-failures/" + name + ".txt")
		require.NoError(t, err)
		for _, s := range scenarios {
			explained := regexp.MustCompile("(?m)^\\| `" + name + "` \\|[^|]*`" + regexp.QuoteMeta(s.ID) + "`").MatchString(page)
			assert.Equal(t, s.Level == conformance.Must && slices.Contains(failing, s.ID), explained, "%s and %s", name, s.ID)
		}
	}
}
