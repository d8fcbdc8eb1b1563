package judge_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// tenSections is a skill whose seventh section alone teaches "dock".
func tenSections() string {
	text := "---\nname: bars\ndescription: Bars.\n---\n# Bars\n"
	for i := 1; i <= 10; i++ {
		text += fmt.Sprintf("## Part %d\n%s\n", i, map[bool]string{true: "Pin a bar with dock.", false: "Some other advice that is long enough to tell."}[i == 7])
	}
	return text
}

func needed(report *judge.Report) (titles []string) {
	for _, s := range report.Ablation {
		if len(s.NeededBy)+len(s.Unsure) > 0 {
			titles = append(titles, fmt.Sprint(s.Title, " line ", s.Line, " ", s.NeededBy))
		}
	}
	return titles
}

func TestAblationFindsThePlantedSection(t *testing.T) {
	suite := load(t, judge.LoadOptions{Include: []string{"more.md"}}, tree{
		skillPath: tenSections(), "plugins/ui/skills/bars/more.md": "# Included\nNot a section.\n",
		testPath: scenarios(2) + "# Test: Fails\n## Prompt\nHow?\n## MUST Contain\n- `nothing`\n",
	})
	opts := judge.Options{Ablate: true}
	report := run(t, suite, &judgetest.Client{}, opts)
	require.Len(t, report.Ablation, 10)
	assert.Equal(t, []string{"Part 7 line 18 [ui/bars/bar-1 ui/bars/bar-2]"}, needed(report))
	assert.Equal(t, 2, report.Ablation[0].Tried, "a scenario that fails anyway shows nothing")
	assert.Positive(t, report.Ablation[6].Tokens)

	var shards []*judge.Report
	for i := range 2 {
		opts.Shard = judge.Shard{Index: 2 - i, Count: 2}
		shards = append(shards, run(t, suite, &judgetest.Client{}, opts))
	}
	merged, err := judge.Merge(shards...)
	require.NoError(t, err)
	assert.Equal(t, asJSON(t, report), asJSON(t, merged))
	shards[0].Ablation = nil
	_, err = judge.Merge(shards...)
	assert.ErrorContains(t, err, "lacks some of its sections")

	plan, err := judge.Plan(suite, judge.Options{Ablate: true})
	require.NoError(t, err)
	assert.Equal(t, 3*(7+10*2), plan.Calls)
}

func TestAblationInAnAgent(t *testing.T) {
	th := stage(t, "builtin", func(s agenttest.Scene) []llm.Reply {
		return []llm.Reply{s.Activate("bars"), s.Say(map[bool]string{true: "Use dock.", false: "No idea."}[strings.Contains(s.Later, "dock")])}
	})
	th.Ablate = true
	report := th.run(t, loadForAgent(t, tree{skillPath: tenSections(), testPath: scenarios(1)}))
	assert.Equal(t, []string{"Part 7 line 18 [ui/bars/bar-1]"}, needed(report))
}

func TestAblationOfAModelThatPassesAtRandom(t *testing.T) {
	suite := load(t, judge.LoadOptions{}, tree{skillPath: tenSections(), testPath: scenarios(1)})
	const runs = 200
	alarms, unsure := 0, 0
	for seed := range runs {
		client := &judgetest.Client{Answer: func(req judge.Request) (judge.Response, error) {
			return say(map[bool]string{true: "Use dock.", false: "No idea."}[tagOf(fmt.Sprint(seed, req.System, req.Trial)) < "b"])
		}}
		sections := run(t, suite, client, judge.Options{Ablate: true, Arm: scenario.Green}).Ablation
		if slices.ContainsFunc(sections, func(s judge.Section) bool { return len(s.NeededBy) > 0 }) {
			alarms++
		}
		unsure += len(sections[0].Unsure)
	}
	t.Logf("some section is called needed in %d of %d runs", alarms, runs)
	assert.Less(t, alarms, runs/20)
	assert.Positive(t, unsure)
}

func TestAnErrorInAnAblationLeavesTheRunIncomplete(t *testing.T) {
	suite := load(t, judge.LoadOptions{}, tree{skillPath: tenSections(), testPath: scenarios(1)})
	report := run(t, suite, &judgetest.Client{Answer: func(req judge.Request) (judge.Response, error) {
		if !strings.Contains(req.System, "Part 3") {
			return judge.Response{}, errors.New("down")
		}
		return say("Use dock.")
	}}, judge.Options{Ablate: true, Arm: scenario.Green})
	assert.Equal(t, []any{0, 1}, []any{report.Ablation[2].Tried, len(report.Ablation[2].Errors)})
	assert.Equal(t, []string{"1 run ended in ERROR"}, report.Check(judge.Gate{}).Incomplete)
}

func TestAMinimumPassRateWarnsOfAScenarioThatFell(t *testing.T) {
	report := run(t, load(t, judge.LoadOptions{}, repository(5)), &judgetest.Client{Answer: func(req judge.Request) (judge.Response, error) {
		return say(map[bool]string{true: "No idea.", false: "Use dock."}[req.System != "" && strings.Contains(req.Prompt, "3")])
	}}, judge.Options{Trials: 2})
	decision := report.Check(judge.Gate{MinPassRate: new(0.5)})
	assert.Empty(t, decision.Failures)
	assert.Equal(t, []string{`"Bar 3" always passes in the baseline, and never in GREEN`}, decision.Warnings)
}
