package judge_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

func ids(suite *judge.Suite) (all []string) {
	for _, s := range suite.Scenarios {
		all = append(all, s.ID)
	}
	return all
}

func TestLoadReadsFilesAsTheyAreSaved(t *testing.T) {
	want := load(t, judge.LoadOptions{}, repository(2))
	require.Equal(t, []string{"ui/bars/bar-1", "ui/bars/bar-2"}, ids(want))
	for _, encoding := range []textfile.Encoding{textfile.UTF8BOM, textfile.UTF16LE} {
		files := repository(2)
		for path, text := range files {
			files[path] = string(textfile.Encode(strings.ReplaceAll(text, "\n", "\r\n"), encoding))
		}
		assert.Equal(t, want, load(t, judge.LoadOptions{}, files))
	}
}

func TestOneBadFileStopsNoOther(t *testing.T) {
	suite := load(t, judge.LoadOptions{Exclude: regexp.MustCompile("aside")}, tree{
		skillPath: skillText, testPath: scenarios(1) + scenarios(1),
		"tests/test-results.md": scenarios(1), "node_modules/test-x.md": scenarios(1),
		"tests/test-a-notes.md": "# Notes", "tests/test-b-latin1.md": "caf\xe9", "tests/test-aside.md": "caf\xe9",
		"tests/test-c-huge.md": strings.Repeat("x", 4<<20+1), "tests/test-d-deep.md": strings.Repeat(">", 200),
		"x/evals.json": "[\n{]", "y/evals.json": "[]",
	})
	assert.Equal(t, []string{"ui/bars/bar-1", "ui/bars/bar-1-2"}, ids(suite))
	var warnings []string
	for _, w := range suite.Warnings {
		warnings = append(warnings, string(w.Severity)+" "+filepath.Base(w.Location)+": "+w.Message)
	}
	assert.Equal(t, []string{
		`warning test-a-notes.md: not run: it has no "# Test:" heading and no "## Prompt" section and no "## MUST Contain" section`,
		"error test-b-latin1.md: line 1, column 4 is not valid UTF-8; save the file as UTF-8",
		"error test-c-huge.md: too large: the limit is 4 MiB",
		"error test-d-deep.md: lists or quotes are nested more than 100 deep",
		"error evals.json: not valid JSON: invalid character ']' looking for beginning of object key string",
		"warning evals.json: it holds no cases",
	}, warnings)
}

func TestLoadTakesEachFileOnce(t *testing.T) {
	testdir.Enter(t, repository(1))
	require.NoError(t, os.Symlink("tests", "link"))
	suite, err := judge.Load([]string{"link", testPath, "."}, judge.LoadOptions{Skill: filepath.Dir(skillPath)})
	require.NoError(t, err)
	require.Len(t, suite.Scenarios, 1)
	assert.Equal(t, skillText, suite.Scenarios[0].Text)
}

func TestLoadEntersLinkedFolders(t *testing.T) {
	files := repository(1)
	files["shared/test-bars-more.md"] = scenarios(1)
	files["tests/plugins/ui/more"] = "-> ../../../shared"
	files["tests/alias"] = "-> plugins/ui"
	testdir.Enter(t, files)
	suite, err := judge.Load([]string{"tests"}, judge.LoadOptions{})
	require.NoError(t, err)
	assert.Equal(t, []string{"ui/bars/bar-1", "ui/bars-more/bar-1"}, ids(suite))
}

func TestFilters(t *testing.T) {
	suite := load(t, judge.LoadOptions{Run: regexp.MustCompile("Bar [12]"), Exclude: regexp.MustCompile("bars/bar-1$")}, repository(3))
	assert.Equal(t, []string{"ui/bars/bar-2"}, ids(suite))
	assert.True(t, suite.Filtered)
}

func TestScenariosThatCannotRun(t *testing.T) {
	for want, files := range map[string]tree{
		"skill-not-found: no skill named": {testPath: scenarios(1)},
		"line 1: it has no prompt":        {skillPath: skillText, testPath: "# Test: x\n## MUST\n- a"},
		"invalid: it has 201 items":       {skillPath: skillText, testPath: scenarios(1) + strings.Repeat("- a\n", 199)},
		"SKILL.md is empty":               {skillPath: "\n", testPath: scenarios(1)},
		"not valid UTF-8":                 {skillPath: "\xff", testPath: scenarios(1)},
		`there is no "gone.md"`:           {skillPath: skillText, testPath: "Include: gone.md\n" + scenarios(1)},
		`there is no "../../key"`:         {skillPath: skillText, testPath: "Include: ../../key\n" + scenarios(1), "plugins/ui/key": "x"},
		"a.png: it is not text":           {skillPath: skillText, testPath: "Include: a.png\n" + scenarios(1), "plugins/ui/skills/bars/a.png": "\x00"},
		"over 4 MiB":                      {skillPath: skillText, testPath: "Include: a\n" + scenarios(1), "plugins/ui/skills/bars/a": strings.Repeat("x", 4<<20)},
	} {
		notRun := load(t, judge.LoadOptions{}, files).Scenarios[0].NotRun
		require.NotNil(t, notRun, want)
		assert.Contains(t, string(notRun.Reason)+": "+notRun.Detail, want)
	}
}

func TestIncludes(t *testing.T) {
	const text = "See [a](references/a.md), {base}/forms.md, ./references/gone.md, main.go and https://x.test/b.md."
	skill := load(t, judge.LoadOptions{Include: []string{"ref*/a.md", "*.txt"}}, tree{
		"SKILL.md": text, "test-x.md": "Include: references\n" + scenarios(1), "forms.md": "F", "notes.txt": "N",
		"references/a.md": "AAA", "references/.env": "secret", "references/.cache/x": "x",
	}).Scenarios[0].Skill
	assert.Equal(t, []string{"references/a.md", "notes.txt"}, skill.Included)
	assert.Equal(t, []string{"forms.md", "references/gone.md"}, skill.NotSent)
	assert.True(t, strings.HasPrefix(skill.Text, text))
	assert.Equal(t, 1, strings.Count(skill.Attached, "AAA"))
}

func TestBaselineSkill(t *testing.T) {
	files := tree{"new/SKILL.md": "new", "new/a.md": "new a", "new/test-x.md": "Include: a.md\n" + scenarios(2) + "# Test: empty\n## Prompt\n", "old/SKILL.md": "old", "old/a.md": "old a"}
	suite := load(t, judge.LoadOptions{BaselineSkill: "old"}, files)
	assert.Regexp(t, `(?s)^old\n.*old a`, suite.Scenarios[1].System(scenario.Baseline))
	assert.Empty(t, suite.Warnings)
	assert.Equal(t, "same-skill", load(t, judge.LoadOptions{BaselineSkill: "new"}, files).Warnings[0].Rule)
}

func TestWrongOptions(t *testing.T) {
	testdir.Enter(t, tree{"a/SKILL.md": "a", "a/test-x.md": scenarios(1), "b/SKILL.md": "b", "b/test-x.md": scenarios(1), "empty.md": ""})
	for want, opts := range map[string]judge.LoadOptions{
		"no skill at gone":         {Skill: "gone"},
		"no skill at SKILL.md":     {BaselineSkill: "."},
		"empty.md is empty":        {BaselineSkill: "empty.md"},
		"stands in for one skill":  {BaselineSkill: "a"},
		`no skill has a file "zz"`: {Include: []string{"zz"}},
	} {
		_, err := judge.Load([]string{"."}, opts)
		assert.ErrorContains(t, err, want)
	}
	_, err := judge.Load([]string{"gone"}, judge.LoadOptions{})
	assert.ErrorContains(t, err, "cannot read gone")
}
