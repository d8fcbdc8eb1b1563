package doctor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/testdir"
)

func skillText(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\nBody.\n"
}

func mustCheck(t *testing.T, paths ...string) *Report {
	t.Helper()
	report, err := Check(Options{Paths: paths})
	require.NoError(t, err)
	return report
}

func briefs(findings []Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s:%d %s", f.Location, f.Line, f.Rule))
	}
	return lines
}

func TestCheck(t *testing.T) {
	testdir.Enter(t, map[string]string{
		"a/twin/SKILL.md": skillText("twin", "First."),
		"b/twin/SKILL.md": skillText("twin", "Tray #2."),
		"c/twin/SKILL.md": skillText("twin", "Third."),
		"config.yaml":     "name: local/x\ntols: []\n",
		"notes.txt":       "",
		"workflow.yml":    "name: CI/CD\non: push\njobs: [broken\n",
	})
	report := mustCheck(t, ".")
	assert.Equal(t, []string{
		"b/twin/SKILL.md:2 name-duplicate", "b/twin/SKILL.md:3 value-cut", "c/twin/SKILL.md:2 name-duplicate", "config.yaml:2 config-unknown-key",
	}, briefs(report.Findings))
	assert.Contains(t, report.Findings[0].Message, "taken by a/twin/SKILL.md:2")
	assert.Equal(t, "name: twin", report.Findings[0].Source)
	assert.Equal(t, []int{4, 3, 1}, []int{report.Files, report.Count(diag.Error), report.Count(diag.Warning)})
	assert.True(t, report.Complete())

	var tallies []string
	for _, tally := range report.Tallies() {
		tallies = append(tallies, fmt.Sprint(tally.ID, " ", tally.Findings, " ", tally.Files))
	}
	assert.Equal(t, []string{"name-duplicate 2 2", "config-unknown-key 1 1", "value-cut 1 1"}, tallies)

	report = mustCheck(t, "gone", "notes.txt", "workflow.yml")
	assert.Equal(t, []string{"gone:0 root-missing", "notes.txt:0 root-missing", "workflow.yml:3 yaml-syntax"}, briefs(report.Findings))
	assert.False(t, report.Complete())
	assert.False(t, mustCheck(t, t.TempDir()).Complete(), "nothing was checked")
}

func TestIgnore(t *testing.T) {
	testdir.Enter(t, map[string]string{"a/SKILL.md": skillText("b", "Tray #2.")})
	report, err := Check(Options{Paths: []string{"."}, Ignore: []string{"name-folder"}})
	require.NoError(t, err)
	assert.Equal(t, []string{"a/SKILL.md:3 value-cut"}, briefs(report.Findings))

	_, err = Check(Options{Ignore: []string{"name-foldr"}})
	assert.ErrorContains(t, err, "the nearest is name-folder")
	_, err = Check(Options{Ignore: []string{"root-missing"}})
	assert.ErrorContains(t, err, "cannot be ignored")
}
