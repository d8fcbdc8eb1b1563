package judge_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

// chooses activates the skill that a planted word in the query names.
func chooses(s agenttest.Scene) []llm.Reply {
	switch {
	case s.Sees("SHIP"):
		return []llm.Reply{s.Activate("ferry-cli"), s.Say("Shipped.")}
	case s.Sees("TRAIN"):
		return []llm.Reply{s.Activate("rail"), s.Say("By rail.")}
	case s.Sees("WANDER"):
		return []llm.Reply{s.Run("true")}
	case s.Sees("BREAK"):
		return []llm.Reply{{Text: "I", Stop: llm.StopTruncated}}
	case s.Sees("HANG"):
		return []llm.Reply{s.Run("sleep 600")}
	}
	return []llm.Reply{s.Say("No skill needed.")}
}

func queries(must, mustNot string) tree {
	files := harbour("# Test: When it is used\n## MUST Trigger\n" + must + "## MUST NOT Trigger\n" + mustNot)
	files["skills/rail/SKILL.md"] = "---\nname: rail\ndescription: Sends by rail.\n---\nGo.\n"
	return files
}

func TestTriggerCountsAndTheThief(t *testing.T) {
	inEachRunner(t, func(t *testing.T, name string) {
		th := stage(t, name, chooses)
		report := th.run(t, loadForAgent(t, queries("- SHIP a\n- SHIP b\n- TRAIN c\n- say d\n", "- SHIP e\n- TRAIN f\n- WANDER g\n- BREAK h\n")))
		got := report.Triggers[0]
		assert.Equal(t, judge.Estimate{Value: 0.5, Low: 0.15, High: 0.85}, *got.HitRate)
		got.HitRate, got.FalseRate = nil, nil
		assert.Equal(t, judge.TriggerSummary{Skill: "ferry-cli", Should: 4, Hit: 2, ShouldNot: 3, False: 1, Errors: 1, Cut: 1, TakenBy: map[string]int{"rail": 1}}, got)
		var calls []int
		var advice []string
		for _, result := range report.Scenarios {
			require.Len(t, result.Runs, 1)
			calls, advice = append(calls, result.Runs[0].Calls), append(advice, strings.Join(strings.Fields(result.Advice() + " - -")[:2], " "))
		}
		assert.Equal(t, []int{1, 1, 2, 1, 1, 2, 6, 1}, calls)
		assert.Equal(t, []string{"- -", "- -", "rail took", "no skill", "narrow the", "- -", "- -", "mend the"}, advice)
		assert.Empty(t, th.grader.Requests())
		decision := report.Check(judge.Gate{})
		assert.Equal(t, []string{"GREEN does not pass in 3 trigger queries", "1 run ended in ERROR"}, append(decision.Failures, decision.Incomplete...))
	})
}

func TestAQueryThatRunsOutOfTimeIsNoCorrectSilence(t *testing.T) {
	th := stage(t, "builtin", chooses)
	th.Timeout = time.Second
	report := th.run(t, loadForAgent(t, queries("- HANG a\n", "- HANG b\n")))
	assert.Equal(t, []int{0, 0, 2}, []int{report.Triggers[0].Should, report.Triggers[0].ShouldNot, report.Triggers[0].Errors})
}

func TestAPlanCountsTheQueries(t *testing.T) {
	plan, err := judge.Plan(loadForAgent(t, queries("- a\n- b\n", "- c\n")), judge.Options{Agent: "pi"})
	require.NoError(t, err)
	assert.Equal(t, []judge.TriggerSummary{{Skill: "ferry-cli", Should: 2, ShouldNot: 1, TakenBy: map[string]int{}}}, plan.Triggers)
	assert.Equal(t, "pi", plan.Agent.Name)
}
