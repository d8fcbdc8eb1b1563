package load

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge/scenario"
)

func git(t *testing.T, args ...string) {
	t.Helper()
	out, err := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// commitIn enters a checkout whose branch main has these files.
func commitIn(t *testing.T, files tree) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("this needs git; the acceptance tests fail without it")
	}
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} { // as a hook sets them
		t.Setenv(name, "")
		require.NoError(t, os.Unsetenv(name))
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	testdir.Enter(t, files)
	git(t, "init", "-b", "main")
	git(t, "add", ".")
	git(t, "commit", "-m", "First")
}

// edit writes files, and removes those whose text is "".
func edit(t *testing.T, files tree) {
	t.Helper()
	for name, text := range files {
		require.NoError(t, os.RemoveAll(name))
		if text != "" {
			require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
			require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
		}
	}
}

func TestOnlyWhatChangedIsKept(t *testing.T) {
	commitIn(t, tree{
		".gitignore": "*.log\nlocal/\n", "skills/ferry/SKILL.md": skill("ferry"), "skills/ferry/references/é.md": "a", "skills/ferry-two/SKILL.md": skill("ferry-two"),
		"skills/ferry/tests/test-a.md": test, "skills/ferry/tests/test-b.md": test, "skills/ferry/evals/q.json": oneQuery,
		"tests/ferry-two/evals.json": `[{"prompt":"p","files":["in.txt"],"assertions":["a"]}]`, "tests/ferry-two/in.txt": "1",
		"tests/test-ferry-two.md": "Skill: ferry-two\n" + test, "tests/test-broken.md": "\xff",
	})
	const query, ferry, two = "ferry/q/ship-it", "a/deploy b/deploy", "ferry-two/evals/1 ferry-two/deploy"
	for _, c := range []struct {
		why   string
		files tree
		want  string
	}{
		{"nothing of theirs", tree{"README.md": "a", "skills/ferry/run.log": "a", "skills/ferry/tests/test-results.md": "a"}, ""},
		{"a reference", tree{"skills/ferry/references/é.md": "b"}, query + " " + ferry},
		{"a new file", tree{"skills/ferry-two/new.md": "b"}, two},
		{"a body", tree{"skills/ferry-two/SKILL.md": skill("ferry-two") + "More."}, two},
		{"a description", tree{"skills/ferry-two/SKILL.md": strings.Replace(skill("ferry-two"), ": d", ": e", 1)}, query + " " + two},
		{"a new skill", tree{"skills/bus/SKILL.md": skill("bus")}, query},
		{"a skill that is gone", tree{"skills/ferry-two": ""}, query + " ferry-two/evals/1 ferry-two/deploy"},
		{"one test of a skill", tree{"skills/ferry/tests/test-b.md": test + "- more"}, "b/deploy"},
		{"an input", tree{"tests/ferry-two/in.txt": "2"}, "ferry-two/evals/1"},
		{"an input that is gone", tree{"tests/ferry-two/in.txt": ""}, "ferry-two/evals/1"},
		{"what git ignores cannot be compared", tree{"local/test-x.md": "Skill: ferry\n" + test}, "x/deploy"},
	} {
		edit(t, c.files)
		suite, err := Load([]string{"."}, scenario.LoadOptions{Changed: "main"})
		require.NoError(t, err)
		var ids []string
		for _, s := range suite.Scenarios {
			ids = append(ids, s.ID)
		}
		assert.Equal(t, c.want, strings.Join(ids, " "), c.why)
		assert.Equal(t, []any{"main", true, 0}, []any{suite.Changed, suite.Filtered, len(suite.Warnings)}, c.why)
		git(t, "clean", "-fdxq")
		git(t, "checkout", ".")
	}
}

func TestTheBaselineGetsTheWholeFolderOfARef(t *testing.T) {
	commitIn(t, tree{
		".gitattributes": "skills export-ignore\n", "skills/ferry/SKILL.md": skill("ferry"), "skills/ferry/references/old.md": "OLD", "skills/ferry/link": "-> SKILL.md",
		"skills/ferry/sail": "", "skills/ferry/evals/a": "", "skills/bus/SKILL.md": skill("bus"), "tests/test-bus.md": test,
		"tests/test-ferry.md": "Include: references\n" + test + test,
	})
	git(t, "update-index", "--chmod=+x", "skills/ferry/sail")
	git(t, "commit", "-m", "Second")
	edit(t, tree{"skills/ferry/references/old.md": "", "skills/ferry/references/new.md": "NEW", "skills/tram/SKILL.md": skill("tram"), "tests/test-tram.md": test})
	t.Chdir("tests")
	suite, err := Load([]string{"."}, scenario.LoadOptions{Agent: true, BaselineRef: "main"})
	require.NoError(t, err)
	ferry, tram := suite.Scenarios[2], suite.Scenarios[3]
	assert.Equal(t, []any{"main:skills/ferry/SKILL.md", []string{"references/old.md"}}, []any{ferry.BaselineSkill.Path, ferry.BaselineSkill.Included})
	assert.Contains(t, ferry.BaselineSkill.Attached, "OLD")
	assert.Equal(t, []any{(*scenario.Skill)(nil), 0}, []any{tram.BaselineSkill, len(tram.Setup.Earlier)})
	require.Len(t, suite.Warnings, 2)
	assert.Regexp(t, "none at main: tram.*as it was at main: bus$", suite.Warnings[0].Message+suite.Warnings[1].Message)

	earlier := ferry.Setup.Earlier[0]
	assert.Contains(t, earlier.Leave, "evals")
	assert.FileExists(t, filepath.Join(earlier.Dir, "link"))
	script, err := os.Stat(filepath.Join(earlier.Dir, "sail"))
	require.NoError(t, err)
	assert.NotZero(t, script.Mode()&0o100)
	suite.Close()
	assert.NoDirExists(t, earlier.Dir)
}

func TestRefsThatCannotBeUsed(t *testing.T) {
	commitIn(t, tree{"SKILL.md": skill("ferry"), "test-a.md": test})
	outside := t.TempDir()
	edit(t, tree{filepath.Join(outside, "SKILL.md"): skill("far"), "SKILL.md": skill("ferry") + "More."})
	git(t, "commit", "-am", "Second")
	for want, opts := range map[string]scenario.LoadOptions{
		`git knows no commit "mian"`:       {Changed: "mian"},
		`git knows no commit "--output=x"`: {BaselineRef: "--output=x"},
		"lies outside the checkout":        {BaselineRef: "main", Skill: outside},
		"give only one":                    {BaselineRef: "main", BaselineSkill: "."},
	} {
		_, err := Load([]string{"test-a.md"}, opts)
		assert.ErrorContains(t, err, want)
	}
	_, err := Load([]string{outside}, scenario.LoadOptions{Changed: "main"})
	assert.ErrorContains(t, err, "cannot compare")

	here, err := os.Getwd()
	require.NoError(t, err)
	git(t, "branch", "base", "HEAD~")
	git(t, "clone", "--depth=1", "file://"+filepath.ToSlash(here), filepath.Join(outside, "clone"))
	t.Chdir(filepath.Join(outside, "clone"))
	for _, ref := range []string{"base", "origin/base", "HEAD~1"} {
		_, err := Load([]string{"."}, scenario.LoadOptions{Changed: ref})
		require.ErrorContains(t, err, "this shallow clone")
		_, advice, _ := strings.Cut(err.Error(), ": run git ")
		git(t, strings.Fields(advice)...)
		suite, err := Load([]string{"."}, scenario.LoadOptions{Changed: ref})
		require.NoError(t, err, "after the fetch that it asked for")
		assert.Len(t, suite.Scenarios, 1)
	}
}

func TestASkillThatGitIgnoresDoesNotCompete(t *testing.T) {
	const query = "# Test: When\n## MUST Trigger\n- Ship it\n"
	commitIn(t, tree{
		".gitignore": ".venv\nwork\n", "skills/ferry/SKILL.md": skill("ferry"), "skills/bus/SKILL.md": skill("bus"), "tests/test-ferry.md": query,
		".venv/lib/tram/SKILL.md": skill("tram"), "work/skills/ferry/SKILL.md": skill("ferry"), "work/skills/tug/SKILL.md": skill("tug"),
		"work/tests/test-ferry.md": query,
	})
	for path, want := range map[string][]string{"tests": {"bus"}, "work/tests": {"bus", "tug"}} {
		suite, err := Load([]string{path}, inAgent)
		require.NoError(t, err)
		var names []string
		for _, rival := range only(t, suite).Setup.Others {
			names = append(names, rival.Name)
		}
		assert.Equal(t, want, names, path)
	}
}
