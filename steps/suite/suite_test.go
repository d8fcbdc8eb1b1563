package suite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/steps"
)

const sample = `@should @outer
Feature: Sample
  When people write prose, it stays prose.

  Scenario: Hello, wörld!
    When the skills are loaded

  @inner
  Rule: A rule
    Background:
      Given a valid skill "a"

    @ID:own @Must
    Scenario Outline: Rows
      When the skills are loaded
      Examples:
        | x | Case  |
        | 1 | First |
      Examples:
        | x | y |
        | 2 | b |
`

func loadFile(t *testing.T, name string, data []byte) (*Suite, error) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o644))
	t.Chdir(dir)
	return Load(".", false)
}

func TestLinkedFoldersAreRead(t *testing.T) {
	testdir.Enter(t, map[string]string{"mine/a.feature": "Feature: A\nScenario: B\nWhen the skills are loaded\n", "theirs/b.feature": sample, "mine/more": "-> ../theirs"})
	s, err := Load("mine", false)
	require.NoError(t, err)
	assert.Len(t, s.Scenarios, 4)
}

func TestIdentityOfScenarios(t *testing.T) {
	s, err := loadFile(t, "my_file.feature", []byte(sample))
	require.NoError(t, err)
	var got [][]any
	for _, s := range s.Scenarios {
		got = append(got, []any{s.ID, s.Name, s.Level == "should", s.Requirement, s.Line, len(s.Steps)})
	}
	assert.Equal(t, [][]any{
		{"my-file.hello-wörld", "Hello, wörld!", true, "outer", 5, 1},
		{"own.first", "Rows (First)", false, "inner", 18, 2},
		{"own.2-b", "Rows (2, b)", false, "inner", 21, 2},
	}, got)
}

func TestAFileAsPeopleSaveItReadsTheSame(t *testing.T) {
	clean, err := loadFile(t, "a.feature", []byte(sample))
	require.NoError(t, err)
	for _, encoding := range []textfile.Encoding{textfile.UTF8BOM, textfile.UTF16LE} {
		saved, err := loadFile(t, "a.feature", textfile.Encode(strings.ReplaceAll(sample, "\n", "\r\n"), encoding))
		require.NoError(t, err)
		assert.Equal(t, clean, saved)
	}
	upper, err := loadFile(t, "A.FEATURE", []byte(sample))
	require.NoError(t, err)
	assert.Len(t, upper.Scenarios, 3)
	assert.NotEqual(t, clean.Digest, upper.Digest)
}

func TestWhatGherkinWouldDropIsRefused(t *testing.T) {
	const good, names = "Scenario: A\nWhen the skills are loaded\n", "Examples:\n| name |\n| a |\n"
	for text, want := range map[string]string{
		"Feature: F\nScenario: A\n\n  given a typo\nWhen the skills are loaded":     `a.feature:4: "given a typo" would be read as a description`,
		"Feature: F\nscenario: Lost\n" + good:                                       `a.feature:2: "scenario: Lost" would be read`,
		"Feature: F\nScenaro: Lost\nWhen the skills are loaded\n" + good:            `a.feature:3: "When the skills are loaded" would be read`,
		"Feature: F\n" + good + "Examples:\n| case |\n":                             "a.feature:4: these examples have no rows",
		"Feature: F\n" + good + "then it fails\n":                                   `a.feature:4: not Gherkin: "then it fails" cannot stand here`,
		"Feature: F\n" + good + "\"\"\"\nopen\n":                                    "the file ends inside a doc string",
		"Feature: F\nScenario Outline: A\nGiven a valid skill \"<name>\"\n":         "a.feature:2: this outline has no examples",
		"Feature: F\nScenario Outline: A\nGiven a valid skill \"<Name>\"\n" + names: "a.feature:3: <Name> is no column of the examples, and would stay as it is (fix: did you mean <name>?)",
		"Feature: F\nScenario Outline: A\nGiven the filter:\n| <nme> |\n" + names:   "a.feature:3: <nme> is no column",
		"Feature: F\n" + good + good:                                                `a.feature:4: the id "a.a" is taken by a.feature:2`,
		"Feature: \xff":                                                             "not valid UTF-8",
		"# only a comment":                                                          "holds no scenarios",
	} {
		_, err := loadFile(t, "a.feature", []byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestAFaultyStepSaysWhatToWrite(t *testing.T) {
	const doc, table = "\n\"\"\"\ntext\n\"\"\"", "\n| a |"
	for step, want := range map[string]string{
		"it rains":                    "undefined step; certify --steps lists the phrases",
		"the skills  are loded":       `did you mean "the skills are loaded"?`,
		`The skill "long" is loaded.`: `did you mean "the skill {name} is loaded"?`,
		"the skill “a” is not loaded": `did you mean "the skill {name} is not loaded", with straight double quotes?`,
		`the file "a":`:               "needs a doc string under it",
		`the file "a":` + table:       "needs a doc string under it",
		"the filter:" + doc:           "needs a table under it",
		"nothing is skipped" + table:  "takes no table, and would ignore it",
	} {
		s, err := loadFile(t, "a.feature", []byte("Feature: F\nScenario: A\nGiven "+step))
		require.NoError(t, err)
		assert.Contains(t, s.Scenarios[0].Fault, want)
	}
}

func TestTheKitsOwnScenarios(t *testing.T) {
	own, err := Load("", false)
	require.NoError(t, err)
	used := map[string]bool{}
	for _, s := range own.Scenarios {
		assert.Empty(t, s.Fault, s.ID)
		assert.True(t, strings.HasPrefix(s.File, "features/"+string(s.Profile)+"/"), "%s is in the folder of its profile", s.ID)
		assert.Regexp(t, `^`+string(s.Profile)+`(\.[a-z0-9-]+){1,2}$`, s.ID)
		assert.NotEmpty(t, s.Requirement, "%s names its requirement", s.ID)
		for _, step := range s.Steps {
			used[step.Phrase] = true
		}
	}
	for _, d := range steps.Definitions() {
		assert.True(t, used[d.Phrase] || d.Profile == "", "no scenario uses the phrase: %s", d.Phrase)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("Feature: F\nScenario: A\n given x\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = textfile.LF(text)
		scenarios := (&file{name: "f.feature", text: text}).parse()
		for _, s := range scenarios {
			assert.True(t, s.Fault != "" || len(s.Steps) > 0, "a scenario with no steps has a fault")
			assert.LessOrEqual(t, s.Line, strings.Count(text, "\n")+1)
		}
	})
}
