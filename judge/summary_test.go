package judge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
)

func TestRatesLeaveOutErrorsAndMarkFlakyItems(t *testing.T) {
	client := &judgetest.Client{Answer: func(req judge.Request) (judge.Response, error) {
		if req.System == "" {
			return say("sticky")
		}
		return say([]string{"dock", "dock", "dock", "no", ""}[req.Trial-1])
	}}
	result := run(t, load(t, judge.LoadOptions{}, repository(1)), client, judge.Options{Trials: 5}).Scenarios[0]
	assert.EqualExportedValues(t, &judge.Rate{
		Verdict: judge.Pass, Flaky: []int{1}, Passed: 3, Graded: 4, Errors: 1,
		Estimate: judge.Estimate{Value: 0.75, Low: 0.3006, High: 0.9544},
	}, result.Green)
	assert.Empty(t, result.Baseline.Flaky)
	assert.Equal(t, 0.75, result.Lift.Value)
}

func TestTrialsOfFewScenariosDoNotEstablishALift(t *testing.T) {
	lift := func(scenarios, trials int) *judge.Lift {
		summary := run(t, load(t, judge.LoadOptions{}, repository(scenarios)), &judgetest.Client{}, judge.Options{Trials: trials}).Summary
		assert.Equal(t, []judge.SkillSummary{{Skill: "bars", Scenarios: scenarios, Comparison: summary.Comparison}}, summary.Skills)
		return summary.Lift
	}
	assert.False(t, lift(2, 20).Established)
	assert.Equal(t, lift(2, 1), lift(2, 20))
	assert.True(t, lift(8, 1).Established)
}

func TestAdvice(t *testing.T) {
	suite := load(t, judge.LoadOptions{}, repository(1))
	for _, tc := range []struct {
		baseline, green string
		earlier         bool
		want            string
	}{
		{"no", "dock", false, "^$"},
		{"no", "sticky", false, "read and not followed.* item 1"},
		{"dock", "no", false, "better without the skill"},
		{"dock", "no", true, "look again at the edit"},
		{"dock", "dock", false, "passes without the skill"},
		{"dock", "dock", true, "both versions pass"},
		{"", "dock", false, "says nothing about the skill"},
	} {
		if suite.Scenarios[0].BaselineSkill = nil; tc.earlier {
			suite.Scenarios[0].BaselineSkill = &scenario.Skill{Text: "old"}
		}
		report := run(t, suite, &judgetest.Client{Answer: judgetest.Replies(tc.baseline, tc.green)}, judge.Options{Concurrency: 1})
		assert.Regexp(t, tc.want, report.Scenarios[0].Advice())
	}
}

func TestAPassOnAnUnrelatedQuoteIsPointedOut(t *testing.T) {
	client := &judgetest.Client{Judge: judgetest.Replies(`{"items":[{"id":1,"present":true,"quote":"not know"},{"id":2,"present":false}]}`)}
	result := run(t, load(t, judge.LoadOptions{}, repository(1)), client, judge.Options{Arm: scenario.Baseline}).Scenarios[0]
	assert.Contains(t, result.Advice(), "found item 1 in an answer that has none of its exact values")
}
