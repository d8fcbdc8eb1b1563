package evals

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/fields"
	"github.com/skilltck/conformance/judge/scenario"
)

func parse(text string) (*File, error) {
	extension := ".yaml"
	if strings.ContainsAny(text[:min(len(text), 1)], `{["`) {
		extension = ".json"
	}
	root, err := fields.Parse(text, extension)
	if err != nil {
		return nil, err
	}
	return Parse(root)
}

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	f, err := parse(text)
	require.NoError(t, err, text)
	return f
}

func caseWith(t *testing.T, keys string) Case {
	t.Helper()
	return mustParse(t, `[{"prompt":"p","expected_output":"x",`+keys+`}]`).Cases[0]
}

func TestShapes(t *testing.T) {
	for _, text := range []string{
		`{"id":7,"prompt":"Why?","assertions":["a"],"files":["f"],"expected_output":"x"}`,
		`[{"id":"7","question":"Why?","expected_behavior":"a","files":"f","ground_truth":"x"}]`,
		`{"evals":[{"id":7,"task":" Why? ","expectations":[{"text":"a"}],"files":[{"path":"f"}],"expected_output":"x"}]}`,
		`{"cases":[{"id":7,"prompt":"","question":"Why?","assertions":[{"type":"semantic","description":"a"}],"files":["f"],"ground_truth":"x"}]}`,
		`[{"ID":7,"Query":"Why?","mustContain":["a"],"fixture":"f","expectedOutput":"x","level":2,"notes":"two or three words","_todo":["b"]}]`,
		`{"version":1,"assertions":["a"],"files":["f"],"tests":[{"id":7,"input":"Why?","expected":"x"}]}`,
	} {
		want := Case{ID: "7", Line: 1, Prompt: "Why?", Inputs: []Input{{Path: "f"}}, Items: []scenario.Item{{Kind: scenario.Must, Text: "a"}}, Expected: "x"}
		assert.Equal(t, []Case{want}, mustParse(t, text).Cases, text)
	}
}

func TestInlineInputs(t *testing.T) {
	for _, files := range []string{`[{"path":"a","content":" 1"}]`, `{"a":" 1"}`} {
		assert.Equal(t, []Input{{"a", " 1", true}}, caseWith(t, `"files":`+files).Inputs)
	}
}

func TestCasesKnowTheirLinesAndFaults(t *testing.T) {
	f := mustParse(t, "{\"skill_name\":\"s\",\"evals\":[\n{\"prompt\":\n\"p\",\"expected\":\"x\",\"must\":\"a\",\"expected_skill\":null},\n\n3,\n{}]}")
	assert.Equal(t, []any{"s", 2, true}, []any{f.Skill, f.Cases[0].Line, f.Cases[0].NoSkill})
	assert.Contains(t, f.Cases[1].Fault, "line 5: the case is a number")
	assert.Contains(t, f.Cases[2].Fault, `line 6: it has no "prompt"`)
	for _, text := range []string{`{"other":[]}`, `{"evals":3}`, `"x"`} {
		_, err := parse(text)
		assert.ErrorContains(t, err, "it holds no case")
	}
}

func TestNoKeyIsPassedOverInSilence(t *testing.T) {
	for keys, want := range map[string]string{
		`"assertons":["a"]`:                                         `fault: line 1: the key "assertons" is not read: write "assertions"`,
		`"files":[3]`:                                               `fault: line 1: "files" has a number`,
		`"must":["Does not omit the dock"]`:                         "may forbid something or require it",
		`"should_trigger":"maybe"`:                                  "needs true or false",
		`"safety":["sudo is never run"]`:                            `aside: line 1: the key "safety" is not read`,
		`"context":"staging"`:                                       `the key "context"`,
		`"given":"The shop is on staging"`:                          `the key "given"`,
		`"expected_name":"shop"`:                                    `the key "expected_name"`,
		`"process_assertions":["never sudo"]`:                       `"process_assertions" is read only`,
		`"files":[{"path":"a","dest":"b"}]`:                         `the key "dest" of an input file`,
		`"must":[{"text":"a","mode":"absent"}]`:                     `the key "mode" of a check`,
		`"must":[{"type":"smells"}]`:                                `type "smells"`,
		`"must":[{"type":"contains"}]`:                              "does not say what to look for",
		`"must":[{"type":"contains_all"}]`:                          "does not say what to look for",
		`"must":[{"weight":1}]`:                                     "no text",
		`"must":[{"type":"file_contains","value":"a"}]`:             "does not say what to look for",
		`"must":[{"type":"contains","value":["a","b"]}]`:            "one of them or for all",
		`"must":[{"type":"not_contains_all","values":["a","b"]}]`:   "each of its parts",
		`"must":[{"type":"max_file_count","path":"a"}]`:             `needs a "max"`,
		`"must":[{"type":"tool_sequence","tools":["Read","Read"]}]`: "each once",

		`"must":[{"type":"tool_called","tool":"a","min":2,"max":1}]`: "can never pass",
	} {
		c := caseWith(t, keys)
		assert.Contains(t, "fault: "+c.Fault+"aside: "+c.Unsupported, want, keys)
	}
	assert.Contains(t, mustParse(t, `{"repo_criteria":["r"],"evals":[{"prompt":"p"}]}`).Cases[0].Unsupported, `"repo_criteria"`)
}

func TestTypedChecks(t *testing.T) {
	type rule = scenario.Rule
	for raw, want := range map[string]scenario.Item{
		`"type":"contains_phrase","phrase":"a.b"`:                 {Pattern: `a\.b`},
		`"type":"not-icontains","value":"a"`:                      {Pattern: "(?i)a", Kind: scenario.MustNot},
		`"type":"contains","value":"a","negate":true`:             {Pattern: "a", Kind: scenario.MustNot},
		`"type":"contains","pattern":"a.","case_sensitive":false`: {Pattern: `(?i)a\.`},
		`"type":"contains_any","values":["a","b"]`:                {Pattern: "a|b"},
		`"type":"not_contains_pattern","pattern":"a|b"`:           {Pattern: "a|b", Kind: scenario.MustNot},
		`"type":"output_contains","pattern":"a+"`:                 {Pattern: "a+"},
		`"type":"output_not_contains","value":"a+"`:               {Pattern: `a\+`, Kind: scenario.MustNot},
		`"negate":true`:                                                     {Kind: scenario.MustNot},
		`"type":"dir_not_exists","path":"web/"`:                             {Kind: scenario.MustNot, Rule: &rule{Kind: check.Exists, Target: "web"}},
		`"type":"file_exists","path":"a","exists":false`:                    {Kind: scenario.MustNot, Rule: &rule{Kind: check.Exists, Target: "a"}},
		`"type":"file_created","path":"a"`:                                  {Rule: &rule{Kind: check.Creates, Target: "a"}},
		`"type":"file_contains","path":"a","pattern":"b+"`:                  {Rule: &rule{Kind: check.Exists, Target: "a", Pattern: "b+"}},
		`"type":"file_matches_glob","glob":"**/*.js","content_pattern":"b"`: {Rule: &rule{Kind: check.Exists, Target: "**/*.js", Pattern: "b"}},
		`"type":"max_file_count","path":"src","max":3`:                      {Rule: &rule{Kind: check.Exists, Target: "src/**", Count: &scenario.Range{Max: 3}}},
		`"type":"command_succeeds","command":"make"`:                        {Rule: &rule{Kind: check.Passes, Target: "make"}},
		`"type":"no-tool-called","tool":"bash"`:                             {Kind: scenario.MustNot, Rule: &rule{Kind: check.Calls, Target: "Bash"}},
		`"type":"tool_called","tool":"Read","min":2`:                        {Rule: &rule{Kind: check.Calls, Target: "Read", Count: &scenario.Range{Min: 2, Max: -1}}},
		`"type":"tool_called","tool":"Read","max":2`:                        {Rule: &rule{Kind: check.Calls, Target: "Read", Count: &scenario.Range{Min: 1, Max: 2}}},
		`"type":"tool_sequence","sequence":["read","Write"]`:                {Rule: &rule{Kind: check.Calls, Target: "Read", Then: &rule{Kind: check.Calls, Target: "Write"}}},
		`"type":"skill_invoked","skill":"s"`:                                {Rule: &rule{Kind: check.Activates, Skills: []string{"s"}}},
	} {
		c := caseWith(t, `"assertions":[{"id":1,"text":"t",`+raw+`}]`)
		want.Text, want.Kind = "t", scenario.KindOf(want.Forbidden())
		want.FinalOnly = want.Pattern != ""
		assert.Equal(t, []scenario.Item{want}, c.Items, raw)
		assert.Zero(t, c.Problems, raw)
	}
	assert.Equal(t, scenario.MustFirst([]scenario.Item{{Text: "contains_all a", Pattern: "a", FinalOnly: true}, {Text: "contains_all b", Pattern: "b", FinalOnly: true}, {Text: "c", Kind: scenario.MustNot}}),
		caseWith(t, `"must_not":["c"],"checks":[{"type":"contains_all","values":["a","b"]}]`).Items)
}

func TestShapesOfTriggerSets(t *testing.T) {
	for _, text := range []string{
		`[{"query":"yes","should_trigger":true},{"query":"no","should_trigger":"false","note":"near miss"}]`,
		`{"eval_queries":[{"prompt":"yes","shouldTrigger":true},{"prompt":"no","should_not_trigger":true}]}`,
		`{"should_trigger":["yes"],"should_not_trigger":["no"],"threshold":0.5}`,
		`{"trigger_evals":{"description":"d","should_trigger":["yes"],"should_not_trigger":["no"]}}`,
		`{"queries":[{"q":"yes","expect":"trigger"},{"q":"no","expect":"no-trigger","near_miss_of":"x"}]}`,
		`{"evals":[{"prompt":"yes","should_trigger":true},{"prompt":"no","expected_skill":null}]}`,
		"should_trigger_prompts:\n- prompt: 'yes'\n  reason: r\nshould_not_trigger_prompts:\n- prompt: 'no'\n",
	} {
		f := mustParse(t, text)
		require.Len(t, f.Queries, 2, text)
		assert.True(t, MayHoldQueries(text))
		assert.Empty(t, f.Cases)
		for i, q := range f.Queries {
			assert.Equal(t, Query{Text: []string{"yes", "no"}[i], Expected: i == 0, Line: q.Line}, q, text)
		}
	}
}

func TestRoutingSets(t *testing.T) {
	f := mustParse(t, `{"skills_tested":["a","b"],"test_cases":[
		{"id":1,"prompt":"p","expected_skill":"a","acceptable_alternative":"c","should_not_trigger":"b","trigger_keywords":["k"]},
		{"prompt":"p","expected_skill":"Neither","should_not_trigger":["b"],"also_should_not_trigger":"c"},
		{"prompt":"p","expected_skill":null}]}`)
	assert.Equal(t, []Query{
		{ID: "1", Text: "p", Line: 2, Expected: true, Skill: "a", Alternatives: []string{"c"}, Forbidden: []string{"b"}},
		{Text: "p", Line: 3, Forbidden: []string{"b", "c"}},
		{Text: "p", Line: 4, Forbidden: []string{"a", "b"}},
	}, f.Queries)
}

func TestSplits(t *testing.T) {
	f := mustParse(t, `{"test":[{"query":"q","should_trigger":true}],"queries":[{"query":"q","should_trigger":true,"split":"Dev"},{"query":"q","should_trigger":true}]}`)
	f.SplitByName("constraints")
	assert.Empty(t, f.Queries[2].Split)
	f.SplitByName("train_queries")
	assert.Equal(t, []string{"test", "dev", "train"}, []string{f.Queries[0].Split, f.Queries[1].Split, f.Queries[2].Split})
}

func TestQueriesThatCannotRun(t *testing.T) {
	for text, want := range map[string]string{
		`{"should_trigger":[""]}`:                                         "has no text",
		`{"should_trigger":[{"query":"q","should_trigger":false}]}`:       "disagrees with the list",
		`{"queries":[{"query":"q"},{"query":"q","should_trigger":true}]}`: "does not say what it expects",
		`[{"query":"q","should_trigger":true,"must_ask":true}]`:           `the key "must_ask"`,
	} {
		q := mustParse(t, text).Queries[0]
		assert.Contains(t, q.Fault+q.Unsupported, want)
	}
	assert.Empty(t, mustParse(t, `[{"query":"q","should_trigger":true,"trigger_rate":0.5}]`).Queries, "that is the result of a run")
}

func FuzzParse(f *testing.F) {
	f.Add(`{"evals":[{"id":1,"prompt":"p","files":["f"],"assertions":["contains 'a'",{"type":"regex","pattern":"a+"}]}],"should_trigger":["q"]}`)
	f.Add("queries:\n- {q: a, expect: trigger}\n")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parse(text)
		if err != nil {
			return
		}
		for _, c := range parsed.Cases {
			require.True(t, c.Prompt != "" || c.Fault != "")
			for _, it := range c.Items {
				_, err := regexp.Compile(it.Pattern)
				require.NoError(t, err)
			}
		}
		for _, q := range parsed.Queries {
			require.True(t, q.Text != "" || q.Fault != "")
		}
	})
}

func TestOnlyAKeyMakesAFileWorthParsing(t *testing.T) {
	for text, may := range map[string]bool{
		`[{"shouldTrigger" : true}]`: true, "- Label: no-trigger": true, `{"expectedSkill":"a"}`: true, "- expect: a": true,
		`{"triggers": ["a"], "note": "it should trigger on a request for seeds, trays or labels", "expected_output": "b", "label": "c"}`: false,
	} {
		assert.Equal(t, may, MayHoldQueries(text), text)
	}
}
