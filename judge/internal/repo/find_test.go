package repo

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func enterRepository(t *testing.T) {
	t.Helper()
	files := fstest.MapFS{".git/HEAD": {}, "tests/plugins/web/x": {}, "skills/renamed/SKILL.md": {Data: []byte("---\nname: real-name\n---\n")}}
	for _, dir := range []string{
		"plugins/web/skills/css", "plugins/web/skills/css-grid", "plugins/other/skills/sql", "packages/solo",
		".claude/skills/hidden", "skills/twin", "plugins/other/skills/twin", "src/a/b/deep", "tests/fixtures/css",
	} {
		files[dir+"/SKILL.md"] = &fstest.MapFile{Data: []byte("no frontmatter in " + dir)}
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	t.Chdir(dir)
}

func TestForScenarios(t *testing.T) {
	enterRepository(t)
	for _, tc := range []struct{ why, file, declared, want string }{
		{"the mirrored tree", "tests/plugins/web/test-css.md", "", "plugins/web/skills/css"},
		{"a suffix", "tests/plugins/web/Test-CSS-colours.md", "", "plugins/web/skills/css"},
		{"the longest name", "tests/plugins/web/test-css-grid-gaps.md", "", "plugins/web/skills/css-grid"},
		{"a package", "tests/packages/solo/test-anything.md", "", "packages/solo"},
		{"a flat tree", "tests/test-hidden.md", "", ".claude/skills/hidden"},
		{"a folder named for the skill", "tests/hidden/test-basics.md", "", ".claude/skills/hidden"},
		{"the frontmatter's name", "tests/test-real-name.md", "", "skills/renamed"},
		{"tests inside the skill", "skills/twin/tests/test-anything.md", "", "skills/twin"},
		{"a name from another plugin", "tests/plugins/web/test-x.md", "sql", "plugins/other/skills/sql"},
		{"a path from the root", "tests/test-x.md", `skills\twin`, "skills/twin"},
		{"a path from the file", "tests/test-x.md", "../skills/twin/SKILL.md", "skills/twin"},
		{"an absolute path", "tests/test-x.md", absolute("skills/twin"), absolute("skills/twin")},
	} {
		file, err := new(Finder).ForScenarios(tc.file, tc.declared)
		require.NoError(t, err, tc.why)
		assert.Equal(t, filepath.Join(tc.want, "SKILL.md"), file, tc.why)
	}
	for _, tc := range []struct{ why, file, declared, want string }{
		{"no likeness", "tests/plugins/web/test-modern-css.md", "", "(candidates: css, css-grid)"},
		{"no part of a word", "tests/plugins/web/test-css3.md", "", `no skill named "css3"`},
		{"not another plugin's", "tests/plugins/web/test-sql.md", "", `no skill named "sql"`},
		{"a declared name is exact", "tests/test-css.md", "css-colours", `no skill named "css-colours"`},
		{"two of one name", "tests/test-twin.md", "", "could be any of"},
		{"a wrong path", "tests/test-css.md", "skills/gone", "leads to no skill"},
	} {
		_, err := new(Finder).ForScenarios(tc.file, tc.declared)
		assert.ErrorContains(t, err, tc.want, tc.why)
	}
}

func TestFromInsideTheTree(t *testing.T) {
	enterRepository(t)
	t.Chdir("tests/plugins/web")
	file, err := new(Finder).ForScenarios("test-css.md", "")
	require.NoError(t, err)
	assert.Equal(t, filepath.FromSlash("../../../plugins/web/skills/css/SKILL.md"), file)
}

func TestForEvals(t *testing.T) {
	enterRepository(t)
	var finder Finder
	for _, tc := range [][3]string{
		{"skills/twin/evals/evals.json", "other", "skills/twin"},
		{"skills/twin/evals.json", "", "skills/twin"},
		{"skills/twin/benchmark/evals.json", "", "skills/twin"},
		{"skills/twin/benchmark/evals.json", "its-old-name", "skills/twin"},
		{"tests/css/evals.json", "", "plugins/web/skills/css"},
		{"tests/deep/evals.json", "", "src/a/b/deep"},
		{"testing/anywhere/evals/evals.json", "sql", "plugins/other/skills/sql"},
		{"testing/css/evals/evals.json", "", "plugins/web/skills/css"},
	} {
		file, err := finder.ForEvals(tc[0], tc[1])
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(tc[2], "SKILL.md"), file)
	}
}
