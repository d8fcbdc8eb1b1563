package load

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

type tree = map[string]string

const (
	test     = "# Test: Deploy\n## Prompt\nDeploy it.\n## MUST Contain\n- THE-CHECKLIST\n"
	oneEval  = `[{"prompt":"Deploy it.","assertions":["THE-CHECKLIST"]}]`
	oneQuery = `[{"query":"Ship it","should_trigger":true}]`
)

var inAgent = scenario.LoadOptions{Agent: true}

func skill(name string) string {
	return "---\nname: " + name + "\ndescription: d\n---\nTHE-SKILL. See rules/ and guide.md.\n"
}

// loadIn loads paths, or ".", in a checkout that has these files and the skill "ferry".
func loadIn(t *testing.T, opts scenario.LoadOptions, files tree, paths ...string) *scenario.Suite {
	t.Helper()
	all := tree{".git/HEAD": "", "skills/ferry/SKILL.md": skill("ferry")}
	maps.Copy(all, files)
	testdir.Enter(t, all)
	if paths == nil {
		paths = []string{"."}
	}
	suite, err := Load(paths, opts)
	require.NoError(t, err)
	return suite
}

// only returns the one scenario of a suite, which has to be able to run.
func only(t *testing.T, suite *scenario.Suite) scenario.Scenario {
	t.Helper()
	require.Len(t, suite.Scenarios, 1)
	require.Nil(t, suite.Scenarios[0].NotRun)
	return suite.Scenarios[0]
}

// standing gives each scenario's id, with its reason and detail if it is not run.
func standing(suite *scenario.Suite) (lines []string) {
	for _, s := range suite.Scenarios {
		line := s.ID
		if s.NotRun != nil {
			line += " " + string(s.NotRun.Reason) + ": " + s.NotRun.Detail
		}
		lines = append(lines, line)
	}
	return lines
}

func names(skills []episode.SkillFolder) (all []string) {
	for _, s := range skills {
		all = append(all, s.Name)
	}
	return all
}

func TestASkillsFolderStandsForItsTestsEverywhere(t *testing.T) {
	files := tree{
		"skills/ferry/benchmark/evals.json": oneEval, "tests/test-ferry.md": test, "tests/ferry/evals.json": oneEval,
		"skills/bus/SKILL.md": skill("bus"), "tests/test-bus.md": test, "tests/bus/evals.json": "{", "tests/test-notes.md": "# Notes",
		"tests/test-both.md": "# Test: A\nSkill: bus\n## Prompt\nA\n# Test: B\nSkill: ferry\n## Prompt\nB\n## MUST\n- b", "tests/test-ferry-old.md": "\xff",
	}
	for _, path := range []string{"skills/ferry", "skills/ferry/SKILL.md"} {
		suite := loadIn(t, scenario.LoadOptions{}, files, path)
		assert.Equal(t, []string{"ferry/evals/1", "ferry/evals/1-2", "both/b", "ferry/deploy"}, standing(suite))
		require.Len(t, suite.Warnings, 1)
		assert.Equal(t, "test-ferry-old.md", filepath.Base(suite.Warnings[0].Location))
		assert.True(t, suite.Filtered, "a part of one file is left out")
	}
}

func TestWithoutACheckout(t *testing.T) {
	testdir.Enter(t, tree{"r/skills/ferry/SKILL.md": skill("ferry"), "r/tests/test-ferry.md": test, "r/misc/evals/ferry/t.json": oneQuery})
	t.Chdir("r/skills/ferry")
	suite, err := Load([]string{"."}, inAgent)
	require.NoError(t, err)
	assert.Contains(t, standing(suite), "ferry/deploy")
	t.Chdir("../..")
	suite, err = Load([]string{"misc/evals"}, inAgent)
	require.NoError(t, err)
	assert.Equal(t, "ferry", only(t, suite).Name)
}

func TestSkip(t *testing.T) {
	opts := scenario.LoadOptions{Agent: true, Skip: func(path string) bool { return filepath.Base(path) == "vendor" || strings.HasSuffix(path, "old.md") }}
	files := tree{"vendor/x/SKILL.md": skill("x"), "vendor/x/test-x.md": test, "tests/test-ferry-old.md": test, "tests/ferry.json": oneQuery}
	assert.Empty(t, only(t, loadIn(t, opts, files)).Setup.Others)
	assert.Equal(t, []string{"x/deploy", "ferry-old/deploy"}, standing(loadIn(t, opts, files, "vendor", "tests/test-ferry-old.md")))
}

func TestNoArmGetsTheTests(t *testing.T) {
	files := tree{}
	for name, text := range (tree{
		"evals/evals.json": oneEval, "evals/files/a.csv": "1", "benchmark/evals.json": oneEval, "benchmark/expected.txt": "THE-CHECKLIST",
		"test-more.md": "Check files: check.py\n" + test, "check.py": "THE-CHECKLIST", "qa/triggers.yaml": "should_trigger: [THE-CHECKLIST]",
		"runs/grading.json": "THE-CHECKLIST", "cases/c/prompt.md": "p", "cases/c/graders/g.md": "THE-CHECKLIST", "alias.md": "-> test-more.md",
		"references/test-doubles.md": "# Doubles", "assets/package.json": `{"trigger":1}`, "tests/test_script.py": "pass",
	}) {
		files["skills/ferry/"+name] = text
	}
	s := only(t, loadIn(t, scenario.LoadOptions{Agent: true, Include: []string{".", "evals/files/a.csv"}}, files, "skills/ferry/evals"))
	assert.Equal(t, []string{"assets/package.json", "references/test-doubles.md", "tests/test_script.py", "evals/files/a.csv"}, s.Included)
	assert.NotContains(t, s.Text, "THE-CHECKLIST")
	assert.Equal(t, []string{"alias.md", "benchmark", "cases/c", "cases/c/prompt.md", "check.py", "evals", "qa/triggers.yaml", "runs/grading.json", "test-more.md"}, s.Setup.Skills[0].Leave)
	_, err := Load([]string{"."}, scenario.LoadOptions{Include: []string{"evals/evals.json"}})
	assert.ErrorContains(t, err, "tests are never sent")
}

func TestTheBaselineNeverGetsTheSkill(t *testing.T) {
	files := tree{"skills/ferry/evals/copy.md": skill("ferry"), "skills/ferry/data.csv": "THE-DATA"}
	for _, name := range []string{"references/a.txt", "scripts/b.sh", "rules/c.md", "guide.md"} {
		files["skills/ferry/"+name] = "THE-SKILL"
	}
	for _, inputs := range []string{
		`"SKILL.md","../SKILL.md","skills/ferry/SKILL.md","copy.md","references/a.txt","scripts","rules/c.md","guide.md","data.csv"`,
		`"."`, `"data.csv",{"path":"SKILL.md","content":"` + strings.ReplaceAll(skill("ferry"), "\n", `\n`) + `"}`,
	} {
		files["skills/ferry/evals/evals.json"] = `[{"prompt":"p","assertions":["THE-CHECKLIST"],"files":[` + inputs + `]}]`
		s := only(t, loadIn(t, scenario.LoadOptions{}, files))
		assert.Contains(t, s.Prompt, "THE-DATA")
		assert.NotRegexp(t, "THE-SKILL|THE-CHECKLIST", s.Prompt)
		assert.Equal(t, !strings.Contains(inputs, "content"), len(s.Included) == 4, "GREEN gets what is withheld")
		staged := only(t, loadIn(t, inAgent, files)).Setup.Files
		require.Len(t, staged, 1)
		assert.Equal(t, "data.csv", filepath.Base(staged[0].From))
	}
}

func TestAnEvalsInputsGoWhereItsPromptSays(t *testing.T) {
	files := tree{"tests/ferry/evals.json": `[{"assertions":["a"],
		"prompt":"Read files/a.png and src/b.py, then files/app/, files/note-<N>.txt and tests/ferry/evals.json. Not /tmp/c.txt.",
		"files":["files/a.png","files/b.py","files/c.txt","files/app/lib/d.js","x/e","y/e","files/dir",{"path":"./f/g","content":"G"}]}]`}
	for _, name := range []string{"files/a.png", "files/b.py", "files/c.txt", "files/app/lib/d.js", "x/e", "y/e", "files/dir/h", "files/note-1.txt"} {
		files["tests/ferry/"+name] = "\x00"
	}
	s := only(t, loadIn(t, inAgent, files))
	var places []string
	for _, f := range s.Setup.Files {
		places = append(places, f.To+f.Content)
	}
	assert.Equal(t, []string{"files/a.png", "src/b.py", "files/c.txt", "files/app/lib/d.js", "x/e", "y/e", "files/dir", "f/gG", "files/note-1.txt"}, places)
	assert.NotContains(t, s.Prompt, "The file")
	assert.Contains(t, standing(loadIn(t, scenario.LoadOptions{}, files))[0], "needs-agent: the input file files/a.png: it is not text, so it cannot stand in a prompt: run it with --agent")
}

func TestABaselineSkill(t *testing.T) {
	files := tree{"tests/test-ferry.md": "Skill: skills/ferry\n" + test, "old/SKILL.md": skill("ferry") + "Old.", "old/evals/a": "", "bus/SKILL.md": skill("bus"), "old.md": "Old."}
	suite := loadIn(t, scenario.LoadOptions{Agent: true, BaselineSkill: "old"}, files, "tests")
	assert.Equal(t, []episode.SkillFolder{{Name: "ferry", Dir: "old", Leave: []string{"evals"}}}, only(t, suite).Setup.Earlier)
	assert.Empty(t, suite.Warnings)
	assert.Equal(t, "other-skill", loadIn(t, scenario.LoadOptions{BaselineSkill: "bus"}, files, "tests").Warnings[0].Rule)
	lone := only(t, loadIn(t, scenario.LoadOptions{Agent: true, BaselineSkill: "old.md"}, files, "tests")).Setup.Earlier[0]
	assert.Equal(t, episode.SkillFolder{Name: "ferry", Dir: ".", File: "old.md", Bare: true}, lone)
}
