package doctor

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/internal/base/textfile"
)

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestFixKeepsModeAndLinks(t *testing.T) {
	testdir.Enter(t, map[string]string{"store/text.md": "\ufeff" + skillText("a", "x: y"), "a/SKILL.md": "-> ../store/text.md"})
	require.NoError(t, os.Chmod("store/text.md", 0o600))
	report := mustCheck(t, ".")
	assert.Equal(t, 2, report.Fixable())

	after, err := report.Fix()
	require.NoError(t, err)
	assert.Empty(t, after.Findings)
	assert.Equal(t, []string{"a/SKILL.md:1 file-bom", "a/SKILL.md:3 frontmatter-yaml"}, briefs(after.Fixed))
	assert.Equal(t, skillText("a", `"x: y"`), content(t, "store/text.md"))
	info, err := os.Stat("store/text.md")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	_, err = os.Readlink("a/SKILL.md")
	assert.NoError(t, err, "the link is still a link")
}

func TestFixLeavesIgnoredRules(t *testing.T) {
	testdir.Enter(t, map[string]string{"a/skill.md": "\ufeff" + skillText("a", "x: y")})
	report, err := Check(Options{Paths: []string{"."}, Ignore: []string{"file-bom", "file-name-case"}})
	require.NoError(t, err)
	_, err = report.Fix()
	require.NoError(t, err)
	assert.Equal(t, "\ufeff"+skillText("a", `"x: y"`), content(t, "a/skill.md"))
}

func TestOnlyASkillWithoutARivalIsRenamed(t *testing.T) {
	testdir.Enter(t, map[string]string{
		"a/skill.md":       skillText("a", "x: y"),
		"b/SKILL.md":       skillText("b", "Upper."),
		"b/notes/skill.md": "# A page\n",
		"notes/skill.md":   "# A page\n",
	})
	want := []string{"notes/skill.md:1 file-name-case"}
	if _, err := os.Stat("b/skill.md"); err != nil { // the file system tells letter case apart
		require.NoError(t, os.WriteFile("b/skill.md", []byte(skillText("b", "Lower.")), 0o644))
		require.NoError(t, os.Symlink("SKILL.md", "b/Skill.md"))
		want = append([]string{"b/skill.md:1 file-name-case"}, want...)
	}
	after, err := mustCheck(t, "./a/skill.md", "b", "notes").Fix()
	require.NoError(t, err)
	assert.Equal(t, want, briefs(after.Findings), "the path that was named follows its file")
	assert.Equal(t, skillText("a", `"x: y"`), content(t, "a/SKILL.md"))
	assert.Equal(t, skillText("b", "Upper."), content(t, "b/SKILL.md"))
	assert.FileExists(t, "notes/skill.md")
}

func TestARenameBreaksNothingThatWorks(t *testing.T) {
	testdir.Enter(t, map[string]string{
		"maker/SKILL.md":           skillText("maker", "Makes skills."),
		"maker/templates/skill.md": skillText("my-skill", "x: y"),
		"maker/inner/skill.md":     skillText("inner", "A skill in a skill."),
		"store/skill.md":           skillText("store", "Linked to."),
		"z/store/SKILL.md":         "-> ../../store/skill.md",
	})
	named := mustCheck(t, "maker/templates/skill.md")
	assert.Empty(t, named.Findings, "a hook names the template by itself")
	assert.True(t, named.Complete())

	after, err := mustCheck(t, ".").Fix()
	require.NoError(t, err)
	assert.Equal(t, []string{"maker/inner/skill.md:1 file-name-case"}, briefs(after.Fixed))
	assert.Equal(t, []string{"maker/inner/SKILL.md:1 skill-nested"}, briefs(after.Findings))
	assert.Equal(t, skillText("my-skill", "x: y"), content(t, "maker/templates/skill.md"))
}

func TestDiffEndsANameWithSpacesAsGitDoes(t *testing.T) {
	testdir.Enter(t, map[string]string{"my a/SKILL.md": skillText("a", "x: y")})
	patch, err := mustCheck(t, ".").Diff()
	require.NoError(t, err)
	assert.Contains(t, patch, "--- a/my a/SKILL.md\t\n+++ b/my a/SKILL.md\t\n")
}

func TestOneFailureDoesNotStopTheOtherRepairs(t *testing.T) {
	testdir.Enter(t, map[string]string{"a/SKILL.md": skillText("a", "x: y"), "b/skill.md": skillText("b", "B."), "c/SKILL.md": skillText("c", "x: y")})
	report := mustCheck(t, ".")
	require.NoError(t, os.Remove("a/SKILL.md"))
	require.NoError(t, os.WriteFile("b/SKILL.md", []byte(skillText("b", "New.")), 0o644))
	after, err := report.Fix()
	assert.ErrorContains(t, err, "a/SKILL.md")
	assert.Contains(t, briefs(after.Fixed), "c/SKILL.md:3 frontmatter-yaml")
	assert.Equal(t, skillText("b", "New."), content(t, "b/SKILL.md"), "a file that appeared meanwhile is not overwritten")
}

func TestDiff(t *testing.T) {
	testdir.Enter(t, map[string]string{
		"a/SKILL.md": skillText("a", "x: y"),
		"b/skill.md": skillText("b", "B."),
		"c/SKILL.md": string(textfile.Encode(skillText("c", "C."), textfile.UTF16LE)),
	})
	root, err := filepath.Abs(".")
	require.NoError(t, err)
	patch, err := mustCheck(t, root).Diff()
	require.NoError(t, err)
	assert.Equal(t, `diff --git a/a/SKILL.md b/a/SKILL.md
--- a/a/SKILL.md
+++ b/a/SKILL.md
@@ -1,5 +1,5 @@
 ---
 name: a
-description: x: y
+description: "x: y"
 ---
 Body.
diff --git a/b/skill.md b/b/SKILL.md
rename from b/skill.md
rename to b/SKILL.md
# c/SKILL.md is saved again as UTF-8, which a patch cannot show
`, patch)
	assert.Equal(t, skillText("a", "x: y"), content(t, "a/SKILL.md"))
}
