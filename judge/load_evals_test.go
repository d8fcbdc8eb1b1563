package judge_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
)

func evalsOf(cases string) tree {
	return tree{"s/SKILL.md": skillText, "s/evals/evals.json": cases, "s/a.csv": "1,2", "s/evals/b.csv": "3,4", "outside.txt": "secret"}
}

func TestEvalsBecomeScenarios(t *testing.T) {
	suite := load(t, judge.LoadOptions{Exclude: regexp.MustCompile("later")}, evalsOf(`[
		{"prompt":"Sum?","files":["a.csv","b.csv"],"expected_output":"unused","assertions":["Does not guess","Gives 10"]},
		{"id":"x","name":"Named","prompt":"Why?","expected_skill":"bars","ground_truth":"Because."},
		{"id":"later"}]`))
	require.Equal(t, []string{"bars/evals/1", "bars/evals/x"}, ids(suite))
	first, second := suite.Scenarios[0], suite.Scenarios[1]
	assert.Equal(t, []any{"Case 1: Sum?", 2, "Named"}, []any{first.Title, first.Line, second.Title})
	assert.Regexp(t, `(?s)^Sum\?\n.*a\.csv.*1,2.*evals/b\.csv.*3,4`, first.Prompt)
	assert.Equal(t, []scenario.Item{{Kind: scenario.Must, Text: "Gives 10"}, {Kind: scenario.MustNot, Text: "Does not guess", Prohibition: true}}, first.Checklist)
	assert.Equal(t, []scenario.Item{{Kind: scenario.Must, Text: "Because.", Derived: true}}, second.Checklist)
	assert.Nil(t, second.NotRun)
}

func TestTypedChecksNeedNoJudge(t *testing.T) {
	suite := load(t, judge.LoadOptions{}, evalsOf(`{"prompt":"p","assertions":["does not contain 'know'",{"type":"regex","pattern":"d.ck"}]}`))
	client := &judgetest.Client{}
	result := run(t, suite, client, judge.Options{}).Scenarios[0]
	assert.Equal(t, judge.OutcomeEffective, result.Outcome)
	assert.Equal(t, "know", result.Runs[0].Items[1].Quote)
	assert.Equal(t, "dock", result.Runs[1].Items[0].Quote)
	assert.Len(t, client.Requests(), 2)
	plan, err := judge.Plan(suite, judge.Options{Trials: 1})
	require.NoError(t, err)
	assert.Equal(t, 2, plan.Calls)
}

func TestEvalsThatAreNotRun(t *testing.T) {
	for fields, want := range map[string]string{
		`"files":["gone.csv"]`:                               "missing-input: the input file gone.csv: no such file",
		`"files":["../outside.txt"]`:                         "missing-input: the input file ../outside.txt: it lies outside",
		`"files":["link"]`:                                   "missing-input: the input file link: it lies outside",
		`"files":["/no/such/absolute"]`:                      "it lies outside",
		`"expected_skill":null`:                              "expects-silence",
		`"expected_skill":"other"`:                           "expects-silence",
		`"should_trigger":false`:                             "expects-silence",
		`"assertions":["bars stays silent"]`:                 "expects-silence",
		`"assertions":["ok",{"type":"smells_ok"}]`:           "unknown-check",
		`"assertions":["ok","Runs the tests"]`:               "agent-action",
		`"expected_script":"x.py"`:                           "agent-action",
		`"expected_repo_state":["x"]`:                        "agent-action",
		`"expected_output":"Thinks, then runs make x"`:       "agent-action",
		`"assertions":[{"type":"file_exists","path":"a"}]`:   "agent-action: \"file_exists a\" is about what an agent does, and a text can only tell of it: run it with --agent builtin",
		`"assertions":[{"type":"regex","pattern":"a(?=b)"}]`: "needs-agent",
		`"assertions":[{"type":"regex","pattern":"a("}]`:     "unknown-check",
		`"files":["evals/evals.json"]`:                       "invalid: the input file evals/evals.json holds checks",
		`"files":[{"path":"../x","content":""}]`:             "missing-input",
		`"task":"again"`:                                     "invalid: line 1: the key \"task\" is there twice",
	} {
		testdir.Enter(t, evalsOf(`{"task":"p","ground_truth":"x",`+fields+`}`))
		require.NoError(t, os.Symlink("../outside.txt", "s/link"))
		suite, err := judge.Load([]string{"."}, judge.LoadOptions{})
		require.NoError(t, err)
		s := suite.Scenarios[0]
		require.NotNil(t, s.NotRun, fields)
		assert.Contains(t, string(s.NotRun.Reason)+": "+s.NotRun.Detail, want)
		assert.NotContains(t, s.Prompt, "secret")
	}
}
