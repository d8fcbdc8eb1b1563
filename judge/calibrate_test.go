package judge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
)

func TestCalibrate(t *testing.T) {
	set := []judge.Labelled{
		{ID: "a", Category: "hard", Response: "Dock it, never use sticky or fixed.", Items: []judge.Label{
			{Kind: scenario.MustNot, Text: "sticky"},       // wrongly found by both
			{Text: "dock it", Present: true},               // overlooked by the judge, for its capital
			{Text: "fixed"},                                // a false PASS of both
			{Text: "never", Present: true}, {Text: "grid"}, // right
		}},
		{ID: "b", Response: "broken", Items: []judge.Label{{Text: "broken", Present: true}}},
	}
	client := &judgetest.Client{Judge: func(req judge.Request) (judge.Response, error) {
		if strings.Contains(req.Prompt, "broken") {
			return say("PASS")
		}
		return judgetest.Literal(req)
	}}
	c, err := judge.Calibrate(t.Context(), set, with(client, judge.Options{}))
	require.NoError(t, err)
	assert.Equal(t, []any{2, 6, 1, 0.5, 5}, []any{c.Responses, c.Items, c.Errors, c.ErrorRate, c.Calls})
	assert.Equal(t, judge.Agreement{Items: 5, BalancedAccuracy: new(0.4167), Kappa: new(-0.1538), FalsePassRate: new(0.5)}, c.Agreement)
	assert.Equal(t, judge.Agreement{Items: 5, BalancedAccuracy: new(0.6667), Kappa: new(0.2857), FalsePassRate: new(0.5)}, c.Overlap)
	assert.Equal(t, 6, c.OverlapOnAll.Items)
	assert.Equal(t, []judge.Category{{Name: "hard", Items: 5, Graded: 5, JudgeRight: 2, OverlapRight: 3}}, c.Categories)
	assert.Len(t, c.Misses, 4)

	c, err = judge.Calibrate(t.Context(), set, with(client, judge.Options{Budget: judge.NewBudget(0)}))
	require.ErrorIs(t, err, judge.ErrBudget)
	assert.Zero(t, c.Errors, "what was never asked is not the judge's error")
	assert.Zero(t, c.Agreement)
}

func TestCalibrateGradesAProhibitionAsTestDoes(t *testing.T) {
	const rule = "Does not use `sticky`"
	tested := &judgetest.Client{Answer: judgetest.Replies("Use sticky.")}
	suite := load(t, judge.LoadOptions{}, tree{skillPath: skillText, testPath: "# Test: Bar\n## Prompt\nPin?\n## MUST Contain\n- " + rule + "\n"})
	run(t, suite, tested, judge.Options{Arm: scenario.Green})

	calibrated := &judgetest.Client{}
	set := []judge.Labelled{{Prompt: "Pin?", Response: "Use sticky.", Items: []judge.Label{{Text: rule, Present: false}}}}
	calibration, err := judge.Calibrate(t.Context(), set, with(calibrated, judge.Options{}))
	require.NoError(t, err)
	assert.Equal(t, tested.Requests()[1:], calibrated.Requests())
	assert.Empty(t, calibration.Misses, "the rule is broken, as the label says")
}
