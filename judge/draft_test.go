package judge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
)

func TestDraftProposesWhatTheBaselineSaid(t *testing.T) {
	const bare = "# Test: New\n## Prompt\nPin it?\n"
	suite := load(t, judge.LoadOptions{}, tree{skillPath: skillText, testPath: bare + scenarios(1)})
	client := &judgetest.Client{
		Answer: judgetest.Replies("Use sticky, or float it."),
		Judge: judgetest.Replies(`{"items":[{"claim":"` + "`sticky`" + `.","quote":"use sticky"},{"claim":"grid","quote":"use a grid"},` +
			`{"claim":"floating\n# Test: x recommended as correct","quote":"float it"}]}`),
	}
	drafts, err := judge.Draft(t.Context(), suite, with(client, judge.Options{Trials: 2, Concurrency: 1}))
	require.NoError(t, err)
	float := scenario.Proposal{Text: "floating # Test: x recommended as correct", Quote: "float it"}
	assert.Equal(t, []scenario.Proposal{{Text: "`sticky` recommended as correct", Quote: "use sticky"}, float}, drafts.Scenarios[0].Proposals)
	assert.Equal(t, []scenario.Proposal{float}, drafts.Scenarios[1].Proposals, "sticky is listed already")
	assert.Empty(t, client.Requests()[0].System, "the answer is the baseline's")
	assert.Equal(t, bare+scenarios(1), read(t, testPath))

	require.NoError(t, drafts.Scenarios[0].Accept(float))
	assert.Equal(t, bare+"\n## MUST NOT Contain\n- "+float.Text+"\n"+scenarios(1), read(t, testPath))
	for file, want := range map[string]string{"evals.json": "not Markdown", "gone.md": "gone.md is left as it was"} {
		drafts.Scenarios[0].File = file
		assert.ErrorContains(t, drafts.Scenarios[0].Accept(float), want)
	}
}

func TestAcceptAllGoesOnAfterWhatItCannotAdd(t *testing.T) {
	suite := load(t, judge.LoadOptions{}, repository(2))
	drafts := judge.Drafts{Scenarios: []judge.Drafted{
		{Scenario: suite.Scenarios[0], Proposals: []scenario.Proposal{{Text: "a"}, {Text: "Does not pin"}}},
		{Scenario: scenario.Scenario{File: testPath, Title: "Gone"}, Proposals: []scenario.Proposal{{Text: "b"}}},
		{Scenario: suite.Scenarios[1], Proposals: []scenario.Proposal{{Text: "c"}}},
	}}
	added, err := drafts.AcceptAll()
	assert.Equal(t, 2, added)
	assert.Regexp(t, `(?s)"Does not pin" is a negation.*"Gone" has changed`, err)
	assert.Regexp(t, `(?s)correct\n- a\n# Test: Bar 2.*correct\n- c\n$`, read(t, testPath))
}

func TestDraftReportsWhatWentWrong(t *testing.T) {
	client := &judgetest.Client{Judge: judgetest.Replies("None.", `{"items":[{"claim":"grid","quote":"use a grid"}]}`)}
	drafts, err := judge.Draft(t.Context(), load(t, judge.LoadOptions{}, repository(2)), with(client, judge.Options{Budget: judge.NewBudget(3), Concurrency: 1}))
	require.ErrorIs(t, err, judge.ErrBudget)
	assert.Equal(t, []string{"the judge: no usable reply in two tries: no item has a claim and a quote that is in the response"}, drafts.Scenarios[0].Errors)
	assert.Equal(t, []string{"not finished: the limit on calls or their cost was reached"}, drafts.Scenarios[1].Errors)
}
