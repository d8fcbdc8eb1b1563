//go:build acceptance

package acceptance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/doctor"
)

func TestDoctorOnThePitfalls(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	succeed(t, dir, "python3", shared(t, "data/pitfalls.py"), ".")
	expected, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	require.NoError(t, err)
	pitfalls := decodeJSON[map[string]struct{ Target, Mentions string }](t, string(expected))
	require.Len(t, pitfalls, 20)
	for name, want := range pitfalls {
		succeed(t, filepath.Join(dir, name), "git", "init", "--quiet")
		_, report := doctorFindings(t, filepath.Join(dir, name), "--target="+want.Target, ".")
		if want.Mentions == "" {
			assert.Empty(t, report.Findings, name)
			continue
		}
		assert.Len(t, report.Findings, 1, "%s has one fault, to be said once", name)
		assert.True(t, slices.ContainsFunc(report.Findings, func(f doctor.Finding) bool { return strings.Contains(f.Message+"\n"+f.Fix, want.Mentions) }),
			"%s: no finding mentions %q: %v", name, want.Mentions, report.Findings)
	}
}

func TestDoctorPassesByWhatGitIgnores(t *testing.T) {
	t.Parallel()
	dir, tree := t.TempDir(), map[string]string{
		".gitignore":       "/build\n/local/*\n!/local/kept\ntracked\n",
		"a/.gitignore":     "old é\n",
		"inner/.gitignore": "out\n",
	}
	for _, skill := range []string{"a/new", "a/old é", "build/x", "build/y/z", "local/kept", "local/mine", "tracked", "inner/out", "inner/in", "private"} {
		tree[skill+"/SKILL.md"] = ""
	}
	writeFilesIn(t, dir, tree)
	checked := func(from, path string) (folders []string) {
		_, report := doctorFindings(t, filepath.Join(dir, from), path)
		for _, skill := range report.Skills {
			folders = append(folders, filepath.Dir(skill.Location))
		}
		return folders
	}
	assert.Len(t, checked(".", "."), 10, "outside a work tree nothing is ignored")

	succeed(t, dir, "sh", "-c", "git init -q && git init -q inner && git add -f tracked && mkdir -p .git/info && echo private >>.git/info/exclude")
	assert.Equal(t, []string{"a/new", "inner/in", "local/kept", "tracked"}, checked(".", "."))
	assert.Equal(t, []string{"a/new"}, checked(".", "a"))
	assert.Equal(t, []string{"../a/new"}, checked("local", "../a"))
	assert.Equal(t, []string{"build/x", "build/y/z"}, checked(".", "build"))
	assert.Equal(t, []string{"build/y/z"}, checked(".", "build/y"))
	assert.Equal(t, []string{"local/mine"}, checked(".", "local/mine/SKILL.md"))
}
