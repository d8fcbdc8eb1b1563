package judge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
)

func TestCheck(t *testing.T) {
	files := repository(4)
	files["tests/test-lost.md"] = strings.Replace(scenarios(1), "Bar 1", "Lost", 1)
	suite := load(t, judge.LoadOptions{}, files)
	report := run(t, suite, &judgetest.Client{Answer: func(req judge.Request) (judge.Response, error) {
		if req.Prompt == "Pin bar 2?" {
			return say("no")
		}
		return say("so: " + req.System)
	}}, judge.Options{})
	known := func(more ...string) []string { return append(more, "ui/bars/bar-2", "LOST") }
	for _, tc := range []struct {
		why                  string
		gate                 judge.Gate
		failures, incomplete string
	}{
		{"no gate", judge.Gate{}, "GREEN does not pass in 1 scenario", "1 scenario could not run"},
		{"known by id and by title", judge.Gate{KnownFailures: known()}, "", ""},
		{"an entry that passes", judge.Gate{KnownFailures: known("ui/bars/bar-1")}, `the known failure "ui/bars/bar-1" passes or names no scenario, so remove it`, ""},
		{"an entry that is gone", judge.Gate{KnownFailures: known("ui/bars/old")}, `the known failure "ui/bars/old" passes or names no scenario, so remove it`, ""},
		{"an entry of a file not run", judge.Gate{KnownFailures: known("ui/other/x")}, "", ""},
		{"a rate that is met", judge.Gate{KnownFailures: []string{"lost/lost"}, MinPassRate: new(0.75)}, "", ""},
		{"a rate that is not", judge.Gate{KnownFailures: []string{"lost/lost"}, MinPassRate: new(0.8)}, "GREEN's pass rate of 75% is below the minimum of 80%", ""},
		{"a rate without the known", judge.Gate{KnownFailures: known(), MinPassRate: new(1.0)}, "", ""},
	} {
		d := report.Check(tc.gate)
		assert.Equal(t, []string{tc.failures, tc.incomplete}, []string{strings.Join(d.Failures, "\n"), strings.Join(d.Incomplete, "\n")}, tc.why)
	}
}

func TestNoGateExcusesAnError(t *testing.T) {
	files := repository(1)
	files["tests/test-bad.md"] = "\xff"
	report := run(t, load(t, judge.LoadOptions{}, files), &judgetest.Client{Judge: judgetest.Replies("PASS")}, judge.Options{})
	assert.Equal(t, judge.Decision{Incomplete: []string{
		"GREEN has no pass rate to hold against the minimum", "1 file could not be read", "2 runs ended in ERROR", "nothing was graded",
	}}, report.Check(judge.Gate{KnownFailures: []string{"Bar 1"}, MinPassRate: new(0.0)}))
}

func TestAFailingBaselineIsNoFinding(t *testing.T) {
	report := run(t, load(t, judge.LoadOptions{}, repository(1)), &judgetest.Client{}, judge.Options{Arm: scenario.Baseline})
	assert.Zero(t, report.Check(judge.Gate{}))
	assert.Contains(t, report.Scenarios[0].Advice(), "run both arms")
}
