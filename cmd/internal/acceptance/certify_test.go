//go:build acceptance

package acceptance

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/steps/suite"
)

func TestTheSpecificationsFeaturesPassUnchanged(t *testing.T) {
	t.Parallel()
	args := []string{"certify", "--json", "--features", shared(t, "spec")}
	direct := skilltck(t, t.TempDir(), args...)
	require.Zero(t, direct.code, direct.stdout+direct.stderr)
	var report conformance.Report
	require.NoError(t, json.Unmarshal([]byte(direct.stdout), &report))
	require.Len(t, report.Scenarios, 70)
	for _, s := range report.Scenarios {
		assert.Equal(t, conformance.Passed, s.Status, s.ID)
	}
	assert.Equal(t, direct, skilltck(t, t.TempDir(), append(args, "--", repo(t, "build/skilltck"), "adapter")...))
}

func TestTheKitUsesEveryPhraseOfTheSpecification(t *testing.T) {
	// Stricter than matching a definition, of which one may stand for several phrases.
	values := regexp.MustCompile(`(?s)"[^"]*"|\d+(\.\d+)?`)
	phrases := func(location string) map[string]bool {
		s, err := suite.Load(location, false)
		require.NoError(t, err)
		all := map[string]bool{}
		for _, scenario := range s.Scenarios {
			for _, step := range scenario.Steps {
				all[values.ReplaceAllString(step.Text, "…")] = true
			}
		}
		return all
	}
	ours := phrases("")
	for phrase := range phrases(shared(t, "spec")) {
		assert.True(t, ours[phrase], "features/ does not use: %s", phrase)
	}
}
