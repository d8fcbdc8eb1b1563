package load

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

func placesOf(files []episode.Input) (all []string) {
	for _, file := range files {
		all = append(all, file.To)
	}
	return all
}

// said gives a suite's warnings, one a line.
func said(suite *scenario.Suite) string {
	var lines []string
	for _, d := range suite.Warnings {
		lines = append(lines, filepath.ToSlash(fmt.Sprintf("%s %s: %s", d.Rule, d.Location, d.Message)))
	}
	return strings.Join(lines, "\n")
}

func TestASkillArrivesWithWhatItLinksTo(t *testing.T) {
	suite := loadIn(t, inAgent, tree{
		"skills/ferry/SKILL.md": skill("ferry") + "[a](../common/rules.md#dawn), [b](<../common/tide table.md>), `{baseDir}/../../lib/`, " +
			"../bus/references/stops.md, ../bus/SKILL.md, ../bus/evals/in.csv, ../../tests/shop/a, ../../.secrets, ../gone.md, [up](../..)",
		"skills/ferry/references/a.md": "[c](../../common/flags%20all.md) [d](https://example.com/a.md)", "skills/ferry/shared": "-> ../../assets",
		"skills/common/rules.md": "[more](more.md) [back](../ferry/SKILL.md) [far](../bus/SKILL.md)", "skills/common/more.md": "[again](rules.md)",
		"skills/common/tide table.md": "", "skills/common/flags all.md": "", "skills/common/unnamed.md": "",
		"lib/run.py": "", "lib/.key": "", "lib/test-x.md": "Skill: bus\n" + test, "assets/logo.svg": "", ".secrets": "", "tests/shop/a": "",
		"skills/bus/SKILL.md": skill("bus"), "skills/bus/references/stops.md": "", "skills/bus/evals/in.csv": "",
		"tests/test-ferry.md": test + "## MUST Do\n- reads `common/rules.md`\n",
	}, "tests")
	s := only(t, suite)
	assert.ElementsMatch(t, []string{
		"shared/logo.svg", "../common/rules.md", "../common/more.md", "../common/tide table.md", "../common/flags all.md",
		"../../lib/run.py", "../bus/references/stops.md",
	}, placesOf(s.Setup.Skills[0].Beside))
	assert.Equal(t, []string{"shared"}, s.Setup.Skills[0].Leave)
	assert.Equal(t, "answer reads*", rules(s), "no baseline can read a linked file")
	assert.Equal(t, "left-out skills/ferry/SKILL.md: the skill is installed without ../../lib/test-x.md (it is among tests), "+
		"../bus/SKILL.md (it is another skill), ../bus/evals/in.csv (it is among tests), ../../tests/shop/a (it is among tests), "+
		"../../.secrets (it is hidden)", said(suite))
}

func TestWhatHasNoRoomIsNamed(t *testing.T) {
	files := tree{"a/b/c/SKILL.md": skill("c") + "../../../README.md ../many", "README.md": "", "a/b/c/tests/test-c.md": test}
	for i := range maxLinked + 5 {
		files[fmt.Sprintf("a/b/many/%04d", i)] = ""
	}
	suite := loadIn(t, inAgent, files)
	assert.Len(t, only(t, suite).Setup.Skills[0].Beside, maxLinked)
	assert.Regexp(t, `without ../../../README.md \(it is more than two folders up\), ../many/1000 \(it is past the limit of 1000 files\)`, said(suite))
}

func TestAPluginsSharedFolderKeepsItsTestsAndSecrets(t *testing.T) {
	s := only(t, loadIn(t, inAgent, tree{
		"plugin.json": "{}", "skills/ferry/SKILL.md": skill("ferry") + "../../lib/a.md", "lib/a.md": "", "lib/.key": "", "lib/grading.json": "",
		"evals/a/prompt.md": "p", "evals/a/graders/g.md": "---\ntype: llm\n---\nGood.",
	}))
	assert.Equal(t, []episode.Input{{To: "../../lib", From: "lib", Leave: []string{"grading.json", ".key"}}}, s.Setup.Skills[0].Beside)
}

func TestNoLinkLeadsOutOfTheRepository(t *testing.T) {
	const private = "ONLY-AT-HOME"
	grader := "---\ntype: llm\n---\n"
	for why, files := range map[string]tree{
		"a SKILL.md":         {"r/skills/bus/SKILL.md": "-> ../../../home/SKILL.md", "r/tests/test-bus.md": test},
		"a skill's folder":   {"r/skills/bus": "-> ../../home", "r/tests/test-bus.md": test},
		"a Skill: line":      {"r/tests/test-bus.md": "Skill: ../../home/SKILL.md\n" + test},
		"git's own files":    {"r/skills/bus/SKILL.md": "-> ../../.git/config", "r/.git/config": private, "r/tests/test-bus.md": test},
		"a test":             {"r/tests/test-ferry.md": "-> ../../home/test.txt"},
		"a trigger set":      {"r/skills/ferry/q.json": "-> ../../../home/q.txt"},
		"a prompt":           {"r/evals/a/prompt.md": "-> ../../../home/SKILL.md", "r/evals/a/graders/g.md": grader + "Good."},
		"a grader":           {"r/evals/a/prompt.md": "p", "r/evals/a/graders/g.md": "-> ../../../../home/grader.txt"},
		"a plugin's skill":   {"r/evals/a/prompt.md": "p", "r/evals/a/graders/g.md": grader + "Good.", "r/skills/tug": "-> ../../home"},
		"a world":            {"r/tests/test-ferry.md": test, "r/tests/world.yaml": "-> ../../home/SKILL.md"},
		"a skill in a world": {"r/tests/test-ferry.md": test + "## World\n```\nskills: [bus]\n```\n", "r/skills/bus": "-> ../../home"},
	} {
		files["r/.git/HEAD"], files["r/skills/ferry/SKILL.md"] = "", skill("ferry")
		files["home/SKILL.md"], files["home/test.txt"] = skill("bus")+private, test+"- "+private
		files["home/grader.txt"], files["home/q.txt"] = grader+private, `[{"query":"`+private+`","should_trigger":true}]`
		testdir.Enter(t, files)
		suite, err := Load([]string{"r"}, inAgent)
		require.NoError(t, err)
		assert.NotContains(t, fmt.Sprintf("%+v", suite), private, why)
		assert.Contains(t, said(suite)+strings.Join(standing(suite), ""), "leads out of the repository", why)
	}
}

func TestALinkThatTheUserNamedIsFollowed(t *testing.T) {
	testdir.Enter(t, tree{
		"r/.git/HEAD": "", "r/skills/ferry/SKILL.md": skill("ferry"), "r/skills/ferry/q.json": oneQuery, "r/skills/bus": "-> ../../home",
		"home/SKILL.md": skill("bus"), "home/tests/test-bus.md": test, "home/data.json": "{}",
	})
	t.Chdir("r")
	suite, err := Load([]string{"skills/bus"}, inAgent)
	require.NoError(t, err)
	assert.Equal(t, "bus", only(t, suite).Name)
	suite, err = Load([]string{"."}, inAgent)
	require.NoError(t, err)
	assert.Empty(t, only(t, suite).Setup.Others, "a skill from outside does not compete")
	assert.Len(t, suite.Warnings, 1)
	suite, err = Load([]string{"skills/ferry/q.json"}, scenario.LoadOptions{Agent: true, Skill: "skills/bus"})
	require.NoError(t, err)
	assert.Equal(t, "bus", only(t, suite).Name)
}

func TestWhatGitIgnoresIsNotInstalled(t *testing.T) {
	commitIn(t, tree{
		".gitignore": ".env*\n.venv\ndist\n/local\n", "skills/ferry/SKILL.md": skill("ferry") + "[the tool](dist/cli.js) ../../local/notes.md",
		"skills/ferry/evals/evals.json": `[{"prompt":"p","files":["."],"assertions":["a"]}]`, "skills/ferry/data.csv": "",
		"skills/ferry/.env.production": "", "skills/ferry/.venv/bin/python": "-> /usr/bin/python3", "skills/ferry/dist/cli.js": "",
		"local/notes.md": "", "local/bus/SKILL.md": skill("bus"), "local/bus/dist/cli.js": "", "local/bus/test-bus.md": test,
	})
	suite, err := Load([]string{"skills/ferry"}, inAgent)
	require.NoError(t, err)
	assert.Equal(t, []string{".env.production", ".venv", "dist", "evals"}, only(t, suite).Setup.Skills[0].Leave)
	assert.Equal(t, []string{"ferry/data.csv"}, placesOf(only(t, suite).Setup.Files))
	assert.Contains(t, said(suite), "without ../../local/notes.md (git ignores it), dist/cli.js (git ignores it)")

	suite, err = Load([]string{"local/bus"}, inAgent)
	require.NoError(t, err)
	assert.Equal(t, []string{"test-bus.md"}, only(t, suite).Setup.Skills[0].Leave, "a skill that is ignored as a whole is installed")
}

func TestABackupOfATestIsATest(t *testing.T) {
	left := []string{"#test-a.md#", ".test-a.md.swp", "evals.json.bak", "q.json", "q.json.orig", "test-a.md", "test-a.md.~1~", "test-a.md~"}
	files := tree{"skills/ferry/notes.md~": ""}
	for _, name := range left {
		files["skills/ferry/"+name] = test
	}
	files["skills/ferry/q.json"] = oneQuery
	assert.Equal(t, left, only(t, loadIn(t, inAgent, files, "skills/ferry/test-a.md")).Setup.Skills[0].Leave)
}

func TestAGuideToTestingIsNoTest(t *testing.T) {
	const rules = "# Test Writing Rules\n\n## Must-Do\n\n1. Name each test.\n\n## Prompts\n\nKeep them short.\n"
	suite := loadIn(t, inAgent, tree{
		".claude/rules/test-writing.md": rules, "test-plan.md": "# Plan", "docs/test-format.md": "## Prompt\nWrite it here.", "tests/docs/test-ferry.md": test,
		"skills/ferry/references/testing/test-doubles.md": rules, "skills/ferry/references/testing/other.md": "", "skills/ferry/assets/test-x.md": "\xff",
	})
	assert.Empty(t, only(t, suite).Setup.Skills[0].Leave)
	assert.Empty(t, said(suite))

	suite = loadIn(t, inAgent, tree{"test-a.md": "# Test: A\n## Question\nq", "tests/test-b.md": "# Notes", "test-ferry.md": "## Prompt\np\n## MUST\n- a"})
	assert.Len(t, suite.Warnings, 2, "what is meant as a test is still named")
	assert.Contains(t, standing(suite)[0], "invalid")
}

func TestAnEvalsInputsKeepTheirFolders(t *testing.T) {
	const app = `"evals/files/app/src/a.py","evals/files/app/tests/b.py"`
	for _, c := range []struct{ prompt, files, want string }{
		{"Fix it.", app, "src/a.py tests/b.py"},
		{"Fix a.py.", app, "src/a.py tests/b.py"},
		{"Fix app/src/a.py.", app, "app/src/a.py app/tests/b.py"},
		{"Compare a.py and b.py.", app, "a.py b.py"},
		{"Fix it.", `"evals/files/app/src/a.py","SKILL.md"`, "a.py"},
		{"Fix it.", `"evals/files/app/src/a.py","assets/c.txt"`, "app/src/a.py assets/c.txt"},
	} {
		s := only(t, loadIn(t, inAgent, tree{
			"skills/ferry/evals/evals.json":         `[{"prompt":"` + c.prompt + `","assertions":["a"],"files":[` + c.files + `]}]`,
			"skills/ferry/evals/files/app/src/a.py": "", "skills/ferry/evals/files/app/tests/b.py": "", "skills/ferry/assets/c.txt": "",
		}))
		assert.Equal(t, c.want, strings.Join(placesOf(s.Setup.Files), " "), c)
	}
}

func TestASkillOfTheWorldBringsNothingOfTheOneUnderTest(t *testing.T) {
	suite := loadIn(t, inAgent, tree{
		"tests/test-ferry.md": test + "## World\n```\nskills: [bus]\n```\n", "skills/ferry/references/a.md": "", "skills/common/b.md": "",
		"skills/ferry/SKILL.md": skill("ferry") + "../bus/SKILL.md", "skills/bus/SKILL.md": skill("bus") + "../ferry/references/a.md ../common/b.md",
	})
	assert.Equal(t, []string{"../common/b.md"}, placesOf(only(t, suite).Setup.Others[0].Beside))
	assert.Empty(t, said(suite), "the other skill is not left out")
}

func TestAnOlderCopyBorrowsTheLinkedFiles(t *testing.T) {
	files := tree{"tests/test-ferry.md": test, "skills/ferry/SKILL.md": skill("ferry") + "../common/a.md", "skills/common/a.md": ""}
	old := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(old, "SKILL.md"), []byte(skill("ferry")), 0o644))
	s := only(t, loadIn(t, scenario.LoadOptions{Agent: true, BaselineSkill: old}, files))
	assert.Equal(t, []string{"../common/a.md"}, placesOf(s.Setup.Earlier[0].Beside))
}

func TestNoTestCanNameTheUsersKeys(t *testing.T) {
	eval := func(name string) string { return `[{"prompt":"p","assertions":["a"],"files":["` + name + `"]}]` }
	for why, files := range map[string]tree{
		"an include":           {"tests/test-ferry.md": "Include: .env\n" + test},
		"a file":               {"skills/ferry/test-a.md": "Files: .env\n" + test},
		"an input":             {"skills/ferry/evals/evals.json": eval(".env")},
		"the repository's own": {"evals/evals.json": `{"skill":"ferry","evals":` + eval(".env.local") + "}"},
		"a link":               {"skills/ferry/evals/evals.json": eval("a.txt"), "skills/ferry/a.txt": "-> .env"},
	} {
		files[".env.local"], files["skills/ferry/.env"] = "KEY=1", "KEY=1"
		for _, opts := range []scenario.LoadOptions{{}, inAgent} {
			s := loadIn(t, opts, files).Scenarios[0]
			require.NotNil(t, s.NotRun, why)
			assert.NotEqual(t, scenario.SkillNotFound, s.NotRun.Reason, why)
			assert.NotContains(t, s.Prompt+s.Attached, "KEY=1", why)
		}
	}
	fixture := tree{"skills/ferry/evals/evals.json": eval("files/.env"), "skills/ferry/evals/files/.env": "A=1"}
	assert.Contains(t, only(t, loadIn(t, scenario.LoadOptions{}, fixture)).Prompt, "A=1")
}
