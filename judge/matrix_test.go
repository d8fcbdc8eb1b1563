package judge_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
)

func TestAMatrixPairsByScenarioAndCorrectsForItsPairs(t *testing.T) {
	suite := load(t, judge.LoadOptions{}, repository(20))
	passing := func(model string, n int) *judge.Report {
		report := run(t, suite, &judgetest.Client{Answer: func(req judge.Request) (judge.Response, error) {
			number, _ := strconv.Atoi(strings.Trim(req.Prompt, "Pin bar?"))
			return say(map[bool]string{true: "Use dock.", false: "No idea."}[number <= n])
		}}, judge.Options{Arm: scenario.Green})
		report.Model = model
		return report
	}
	weak, strong := passing("weak", 10), passing("strong", 16)
	two := judge.NewMatrix(weak, strong)
	assert.Equal(t, []any{20, 0.3, true}, []any{two.Differences[0].Scenarios, two.Differences[0].Value, two.Differences[0].Established})
	assert.Empty(t, two.Warnings)

	suite.Scenarios[0].Prompt += " "
	edited := passing("weak", 10)
	edited.Judge, edited.Stopped, edited.Agent = "other", "interrupted", &judge.Agent{Name: "pi"}
	five := judge.NewMatrix(weak, strong, weak, edited, &judge.Report{Model: "none"})
	assert.Len(t, five.Differences, 10)
	assert.False(t, five.Differences[0].Established, "the same difference is one of ten")
	assert.Equal(t, 19, five.Differences[2].Scenarios)
	assert.Nil(t, five.Differences[3].Lift)
	assert.Equal(t, []string{"text with weak (1)", "pi with weak"}, []string{five.Columns[0].Name, five.Columns[3].Name})
	assert.Len(t, five.Warnings, 3)
	assert.Equal(t, "pi", judge.NewMatrix(weak, edited).Columns[1].Name)
}
