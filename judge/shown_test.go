package judge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/replay"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// consults reads the skill's reference if there is one, and the manifest.
func consults(s agenttest.Scene) []llm.Reply {
	if !s.Sees("ferry-cli") {
		return []llm.Reply{s.Run("cat manifest.txt"), s.Say("Done.")}
	}
	docks := s.InSkill("ferry-cli", "references/docks.md")
	return []llm.Reply{s.Activate("ferry-cli"), s.Run("grep -n dock " + docks), s.Run("cat manifest.txt"), s.Say("Done.")}
}

func withShop(items string) tree {
	return harbour(strings.Replace(doing(items), "## Prompt", "Files: fixtures/shop\n## Prompt", 1))
}

func TestAnItemShownByReadingTheSkillCountsForGreenOnly(t *testing.T) {
	th := stage(t, "builtin", consults)
	th.Trials = 1
	result := th.run(t, loadForAgent(t, withShop("Looks up docks with 'grep -n'\n- Looks at the 'three crates'"))).Scenarios[0]
	assert.Equal(t, judge.OutcomeNoEffect, result.Outcome, "the baseline did all that it could")
	assert.True(t, result.Checklist[0].GreenOnly)
	assert.False(t, result.Checklist[1].GreenOnly)

	result = th.run(t, loadForAgent(t, withShop("Looks up docks with 'grep -n'"))).Scenarios[0]
	assert.Equal(t, judge.OutcomeSingleArm, result.Outcome)
	assert.Equal(t, judge.Pass, result.Verdict(scenario.Green))
}

func TestTheSkillsTextIsNoEvidence(t *testing.T) {
	th := stage(t, "builtin", consults)
	th.Arm, th.Trials = scenario.Green, 1
	result := th.run(t, loadForAgent(t, withShop("Picks the dock for 'trying things'\n- Sails 'with the dock'"))).Scenarios[0]
	assert.Equal(t, []int{1, 2}, unmet(greenOf(result)))
}

func TestAReplayNamesTheReplyThatHasToBeAskedAgain(t *testing.T) {
	th := stage(t, "builtin", consults)
	th.Arm, th.Trials = scenario.Green, 1
	suite, dir := loadForAgent(t, withShop("Looks at the 'three crates'")), t.TempDir()
	th.Model.Client = replay.Config{Dir: dir, Live: th.Model.Client}
	th.run(t, suite)
	kept, err := filepath.Glob(filepath.Join(dir, "episode-*"))
	require.NoError(t, err)
	require.Len(t, kept, 1)

	empty := filepath.Join(dir, "judge")
	require.NoError(t, os.Mkdir(empty, 0o700))
	th.Model.Client, th.Judge.Client = replay.Config{Dir: dir}, replay.Config{Dir: empty}
	assert.Contains(t, greenOf(th.run(t, suite).Scenarios[0]).Error, "reply about this episode has to be asked again")
}

func TestAPlanFindsTheGradingOfAnEpisodeThatReadTheSkill(t *testing.T) {
	th := stage(t, "builtin", consults)
	suite, dir := loadForAgent(t, withShop("Looks at the 'three crates'")), t.TempDir()
	th.Model.Client = replay.Config{Dir: dir, Live: th.Model.Client}
	th.Judge.Client = replay.Config{Dir: dir, Live: th.Judge.Client}
	report := th.run(t, suite)
	plan, err := judge.Plan(suite, th.Options)
	require.NoError(t, err)
	assert.Zero(t, plan.Forecast.Calls)
	assert.Equal(t, report.Calls, plan.Replayed)
}
