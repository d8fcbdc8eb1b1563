package probe_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/cmd/internal/probe"
	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/pkg/doctor"
)

// Each sample that the agents were given must get the fate that was measured for
// it. So doctor recognises every shape, and takes none for another.
func TestEverySampleHasItsMeasuredFate(t *testing.T) {
	tree, shapes := map[string]string{}, map[string]facts.Shape{}
	for i, sample := range probe.Samples() {
		path, data := sample.Fill(fmt.Sprintf("n%04dq", i), fmt.Sprintf("D%04dq.", i))
		tree[path], shapes[path] = string(data), sample.Shape
	}
	testdir.Enter(t, tree)
	report, err := doctor.Check(doctor.Options{Paths: []string{"."}, Targets: []string{"all"}})
	require.NoError(t, err)
	require.Len(t, report.Skills, len(tree)-1, "all but skill.md")
	told := map[string]string{}
	for _, f := range slices.Concat(report.Findings, report.Repeats) {
		if _, consequence, _ := strings.Cut(f.Message, "; "); f.Severity == "error" {
			told[f.Location] += consequence
		}
	}
	for _, a := range facts.All() {
		for _, skill := range report.Skills {
			shape, fate := shapes[skill.Location], skill.Agents[a.Name]
			assert.Equal(t, slices.Contains(a.Drops, shape), fate == doctor.Dropped, "%s: %s", a, shape)
			assert.Equal(t, slices.Contains(a.Undescribed, shape), fate == doctor.Undescribed, "%s: %s", a, shape)
		}
		for path, shape := range shapes {
			assert.Equal(t, slices.Contains(slices.Concat(a.Drops, a.Undescribed), shape), strings.Contains(told[path], a.String()), "%s: %s", a, shape)
		}
	}
}

func TestAnyFileHasFindingsWithinIt(t *testing.T) {
	testdir.Enter(t, nil)
	samples := probe.Samples()
	tail := rapid.StringMatching("(\\$|1|!|`|```|\n|\r|# A|é|---|\\$ARGUMENTS| ){0,12}")
	rapid.Check(t, func(rt *rapid.T) {
		_, data := rapid.SampledFrom(samples).Draw(rt, "sample").Fill("a", "Sows.")
		text := string(data[:rapid.IntRange(0, len(data)).Draw(rt, "kept")]) + tail.Draw(rt, "tail")
		require.NoError(rt, os.WriteFile("SKILL.md", []byte(text), 0o644))
		report, err := doctor.Check(doctor.Options{Paths: []string{"SKILL.md"}, Targets: doctor.Targets()})
		require.NoError(rt, err)
		for _, f := range report.Findings {
			assert.LessOrEqual(rt, f.Line, strings.Count(text, "\n")+strings.Count(text, "\r")+1, f.Message)
		}
	})
}
