package judge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/replay"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// recorded returns options whose model and judge keep recordings in dir.
func (th *theatre) recorded(t *testing.T, dir string, live bool) judge.Options {
	t.Helper()
	opts := th.Options
	for _, m := range []*judge.Model{&opts.Model, &opts.Judge} {
		config := replay.Config{Dir: dir, Name: m.Name}
		if live {
			config.Live = m.Client
		}
		var err error
		m.Client, err = replay.New(config)
		require.NoError(t, err)
	}
	return opts
}

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestEpisodesAreRecordedWhole(t *testing.T) {
	inEachRunner(t, func(t *testing.T, name string) {
		testdir.Enter(t, harbour(deployTest))
		th, dir := stage(t, name, deploys), t.TempDir()
		paid := func() int32 {
			_, err := judge.Run(t.Context(), reload(t), th.recorded(t, dir, true))
			require.NoError(t, err)
			return th.calls.Swap(0)
		}
		first, err := judge.Run(t.Context(), reload(t), th.recorded(t, dir, true))
		require.NoError(t, err)
		assert.EqualValues(t, 7, th.calls.Swap(0))
		assert.Zero(t, first.Replayed)

		offline := th.recorded(t, dir, false)
		offline.Sandbox = "no-such-wrapper" // a replay starts nothing
		again, err := judge.Run(t.Context(), reload(t), offline)
		require.NoError(t, err)
		assert.Equal(t, again.Calls, again.Replayed)
		marks := regexp.MustCompile(`"replayed\w*": \w+`)
		assert.Equal(t, marks.ReplaceAllString(asJSON(t, first), ""), marks.ReplaceAllString(asJSON(t, again), ""))

		write(t, "tests/test-ferry-cli.md", deployTest+"- Says `crates`\n")
		assert.Zero(t, paid(), "a checklist's change leaves the episodes")
		write(t, "skills/ferry-cli/references/docks.md", "The dock to use is staging.\n")
		missed, _ := judge.Run(t.Context(), reload(t), offline)
		assert.Contains(t, greenOf(missed.Scenarios[0]).Error, "not in the recordings")
		assert.EqualValues(t, 5, paid(), "a change to the skill leaves the baseline")
		write(t, "tests/check.sh", "true\n")
		assert.Zero(t, paid(), "a new checker gets the kept workspace")
		write(t, "tests/fixtures/shop/manifest.txt", "three crates of pears\n")
		assert.EqualValues(t, 7, paid())
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, file := range files {
			assert.NotContains(t, read(t, file), canaryKey)
		}
	})
}

func TestADamagedOrLaterEpisodeIsNeverUsed(t *testing.T) {
	suite := loadForAgent(t, harbour(doing("activates 'ferry-cli'")))
	th, dir := stage(t, "builtin", deploys), t.TempDir()
	_, err := judge.Run(t.Context(), suite, th.recorded(t, dir, true))
	require.NoError(t, err)
	files, _ := filepath.Glob(filepath.Join(dir, "episode-*.json"))
	require.Len(t, files, 1)
	whole := read(t, files[0])
	for want, text := range map[string]string{
		"is damaged":    strings.Replace(whole, `"result": 2`, `"result": 99`, 1),
		"of version 2;": strings.Replace(whole, `"version": 1`, `"version": 2`, 1),
	} {
		write(t, files[0], text)
		report, err := judge.Run(t.Context(), suite, th.recorded(t, dir, false))
		assert.Contains(t, fmt.Sprint(err, asJSON(t, report)), want)
	}
}

func TestABudgetCountsAnAgentsCallsAndARerunGoesOn(t *testing.T) {
	inEachRunner(t, func(t *testing.T, name string) {
		suite := loadForAgent(t, harbour(deployTest))
		th, dir := stage(t, name, deploys), t.TempDir()
		th.Concurrency, th.Budget = 1, judge.NewBudget(6) // three go to the judge
		_, err := judge.Run(t.Context(), suite, th.recorded(t, dir, true))
		require.ErrorIs(t, err, judge.ErrBudget)
		assert.EqualValues(t, 3, th.calls.Swap(0))

		th.Budget = nil
		plan, err := judge.Plan(suite, th.recorded(t, dir, true))
		require.NoError(t, err)
		assert.Equal(t, []int{5, 7, 0}, []int{plan.Replayed, plan.Forecast.Calls, int(th.calls.Load())}, "the baseline and its judge are recorded")
		report, err := judge.Run(t.Context(), suite, th.recorded(t, dir, true))
		require.NoError(t, err)
		assert.Equal(t, []any{judge.OutcomeEffective, int32(5)}, []any{report.Scenarios[0].Outcome, th.calls.Load()})
	})
}

func TestShardsOfEpisodesMergeToTheWholeRun(t *testing.T) {
	suite := loadForAgent(t, harbour(deployTest+doing("runs 'cat'")+"# Test: Chosen\n## MUST Trigger\n- Ship it\n"))
	th := stage(t, "builtin", deploys)
	th.MaxTurns = 4
	tokens := regexp.MustCompile(`"\w+_tokens": \d+`) // they follow the length of the temporary folder's name
	whole := tokens.ReplaceAllString(asJSON(t, th.run(t, suite)), "")
	var shards []*judge.Report
	for i := range 2 {
		th.Shard = judge.Shard{Index: i + 1, Count: 2}
		write(t, "shard.json", asJSON(t, th.run(t, suite)))
		shard, err := judge.ReadReport("shard.json")
		require.NoError(t, err)
		shards = append(shards, shard)
	}
	merged, err := judge.Merge(shards...)
	require.NoError(t, err)
	assert.Equal(t, whole, tokens.ReplaceAllString(asJSON(t, merged), ""))
}

func TestAReplyThatTwoArmsShareIsNotCalledReplayed(t *testing.T) {
	suite := load(t, judge.LoadOptions{}, repository(1))
	client, err := replay.New(replay.Config{Dir: t.TempDir(), Live: &judgetest.Client{Answer: judgetest.Replies("Use dock.")}})
	require.NoError(t, err)
	assert.False(t, run(t, suite, client, judge.Options{}).Scenarios[0].Replayed())
	assert.Equal(t, 4, run(t, suite, client, judge.Options{}).Replayed)
}

func TestAPlanCountsWhatTheRecordingsLack(t *testing.T) {
	suite := load(t, judge.LoadOptions{}, repository(2))
	live := &judgetest.Client{}
	client, err := replay.New(replay.Config{Dir: t.TempDir(), Live: live})
	require.NoError(t, err)
	run(t, suite, client, judge.Options{})
	suite.Scenarios[0].Text += "More."
	suite.Scenarios[1].Checklist[0].Text = "`pin`"
	made := len(live.Requests())
	plan, err := judge.Plan(suite, with(client, judge.Options{}))
	require.NoError(t, err)
	assert.Len(t, live.Requests(), made)
	assert.Equal(t, []int{10, 5, 5}, []int{plan.Calls, plan.Replayed, plan.Forecast.Calls})
	run(t, suite, client, judge.Options{})
	assert.Len(t, live.Requests(), made+plan.Forecast.Calls)
}

func TestScenariosThatShareAPromptAllReplay(t *testing.T) {
	suite := loadForAgent(t, harbour(doing("runs 'printf'")+doing("writes 'big.txt'")+doing("passes 'true'")+doing("passes 'false'")+doing("writes 'big.txt' containing '07'")))
	th, dir := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply {
		return s.Run("printf %03000000d 7 > a.txt; printf %03000000d 7 > big.txt")
	})), t.TempDir()
	th.Arm, th.Concurrency = scenario.Green, 1
	for _, live := range []bool{true, false} {
		report, err := judge.Run(t.Context(), suite, th.recorded(t, dir, live))
		require.NoError(t, err)
		assert.Equal(t, []int{4, 5}, []int{report.Summary.Green.Passed, report.Summary.Green.Graded})
		assert.Equal(t, !live, report.Replayed > 0)
	}
	assert.EqualValues(t, 2*4, th.calls.Load(), "the first two share an episode")
}

func TestAReplaySaysThatItsEpisodesWereTranslated(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a program")
	}
	th := stage(t, standIn(t, "right"), always(func(s agenttest.Scene) llm.Reply { return s.Write("a.txt", "a") }))
	suite, ours := loadForAgent(t, harbour(doing("writes 'a.txt'"))), th.Model.Client.(judge.ProviderClient)
	wrapped := judge.ProviderClient{Provider: llm.ProviderFunc(ours.Reply)}
	for translated, live := range map[bool]judge.Client{false: ours, true: wrapped} {
		dir := t.TempDir()
		for _, live := range []judge.Client{live, nil} {
			th.Model.Client = judge.Recordings{Dir: dir, Live: live}
			report := th.run(t, suite)
			assert.Equal(t, live == nil, report.Replayed > 0)
			assert.Equal(t, translated, report.Agent.Translated)
		}
	}
}
