package evals

import (
	"errors"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestShapes(t *testing.T) {
	for _, text := range []string{
		`{"id":7,"prompt":"Why?","assertions":["a"],"files":["f"],"expected_output":"x"}`,
		`[{"id":"7","question":"Why?","expected_behavior":"a","files":"f","ground_truth":"x"}]`,
		`{"evals":[{"id":7,"task":" Why? ","expectations":[{"text":"a"}],"files":[{"path":"f"}],"expected_output":"x"}]}`,
		`{"cases":[{"id":7,"prompt":"","question":"Why?","assertions":[{"type":"semantic","description":"a"}],"files":["f"],"ground_truth":"x"}]}`,
	} {
		f, err := Parse([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, []Case{{ID: "7", Line: 1, Prompt: "Why?", Files: []string{"f"}, Checks: []Check{{Text: "a"}}, Expected: "x"}}, f.Cases, text)
	}
}

func TestCasesKnowTheirLinesAndFaults(t *testing.T) {
	f, err := Parse([]byte("{\"skill_name\":\"s\",\"evals\":[\n{\"prompt\":\n\"p\",\"expected_skill\":null},\n\n3,\n{}]}"))
	require.NoError(t, err)
	assert.Equal(t, &File{Skill: "s", Cases: []Case{
		{Line: 2, Prompt: "p", NoSkill: true},
		{Line: 5, Fault: "the case is not a JSON object"},
		{Line: 6, Fault: `it has no "prompt", "question" or "task" with a text`},
	}}, f)
}

func TestFilesThatAreRefused(t *testing.T) {
	for text, line := range map[string]int{"": 1, "[\n{},\n]": 3, `{"tests":[]}`: 1, `{"evals":3}`: 1, `"x"`: 1} {
		_, err := Parse([]byte(text))
		syntax, ok := errors.AsType[*SyntaxError](err)
		require.True(t, ok, text)
		assert.Equal(t, line, syntax.Line, "%s: %v", text, err)
	}
}

func TestChecks(t *testing.T) {
	for raw, want := range map[string]Check{
		`{"type":"contains_phrase","phrase":"a.b","text":"t"}`: {Text: "t", Pattern: `a\.b`},
		`{"type":"not-icontains","value":"a"}`:                 {Text: "not_icontains a", Pattern: "(?i)a", Negated: true},
		`{"type":"not_contains_pattern","pattern":"a|b"}`:      {Text: "not_contains_pattern a|b", Pattern: "a|b", Negated: true},
		`"contains 'a.' or contains \"b\""`:                    {Text: `contains 'a.' or contains "b"`, Pattern: `a\.|b`},
		`"does not contain 'a'"`:                               {Text: "does not contain 'a'", Pattern: "a", Negated: true},
		`"contains 'a' or does not contain 'b'"`:               {Text: "contains 'a' or does not contain 'b'"},
		`"contains\u00a0‘a’"`:                                  {Text: "contains\u00a0‘a’", Pattern: "a"},
		`"Contains a summary"`:                                 {Text: "Contains a summary"},
	} {
		assert.Equal(t, want, parseCheck([]byte(raw)))
	}
	for raw, want := range map[string]string{
		`{"type":"file_exists"}`:             `type "file_exists"`,
		`{"type":"regex","pattern":"(?=a)"}`: "not one that Go's regexp reads",
		`{"type":"contains"}`:                "no phrase",
		`{"weight":1}`:                       "no text",
	} {
		assert.Contains(t, parseCheck([]byte(raw)).Fault, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"evals":[{"id":1,"prompt":"p","files":["f"],"assertions":["contains 'a'",{"type":"regex","pattern":"a+"}]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := Parse(data)
		if err != nil {
			require.IsType(t, &SyntaxError{}, err)
			return
		}
		for _, c := range parsed.Cases {
			require.True(t, c.Prompt != "" || c.Fault != "")
			for _, check := range c.Checks {
				_, err := regexp.Compile(check.Pattern)
				require.True(t, err == nil || check.Fault != "")
			}
		}
	})
}
