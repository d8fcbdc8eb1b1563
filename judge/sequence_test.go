package judge_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// scripted makes a scenario for each script. A script is its baseline's results, a
// slash, and GREEN's: P passes, F fails and E is an error, by the trial's number.
// The last result holds for all later trials.
func scripted(against string, scripts ...string) *judge.Suite {
	suite := &judge.Suite{Against: against, Changed: against}
	for i, script := range scripts {
		sc := scenario.Scenario{
			ID: fmt.Sprint("s", i), Title: script, Prompt: script, Skill: scenario.Skill{Name: "s", Text: "now"},
			Checklist: []scenario.Item{{Kind: scenario.Must, Text: "P", Pattern: "P"}},
		}
		if against != "" {
			sc.BaselineSkill = &scenario.Skill{Name: "s", Text: "before"}
		}
		suite.Scenarios = append(suite.Scenarios, sc)
	}
	return suite
}

var followsScript = judge.ClientFunc(func(_ context.Context, req judge.Request) (judge.Response, error) {
	results, green, _ := strings.Cut(req.Prompt, "/")
	if req.System == "now" {
		results = green
	}
	result := results[min(req.Trial, len(results))-1:][:1]
	if result == "E" {
		return judge.Response{}, errors.New("down")
	}
	return judge.Response{Text: result, Usage: llm.Usage{InputTokens: 1000, CachedTokens: 600, CacheWriteTokens: 100, OutputTokens: 10}}, nil
})

func runByDefault(t *testing.T, suite *judge.Suite, client judge.Client, opts judge.Options) *judge.Report {
	t.Helper()
	report, err := judge.Run(t.Context(), suite, using(client, opts))
	require.NoError(t, err)
	return report
}

func trialsOf(r judge.Result) string {
	counts := map[scenario.Arm]int{}
	for _, trial := range r.Runs {
		counts[trial.Arm]++
	}
	return fmt.Sprintf("%d+%d", counts[scenario.Baseline], counts[scenario.Green])
}

func TestTrialsGoWhereTheVerdictIsInDoubt(t *testing.T) {
	for script, want := range map[string]string{
		"F/P":              "effective 1+2",
		"F/FP":             "effective 1+4",
		"F/FFP":            "effective 1+6",
		"F/F":              "failing 1+3",
		"F/PFPFPFPFPFPFPP": "failing 1+12",
		"P/P":              "no-effect 1+2",
		"P/F":              "made-worse 5+7",
		"PF/F":             "failing 4+6",
		"F/FE":             "error 1+2",
		"E/F":              "error 1+3",
	} {
		result := runByDefault(t, scripted("", script), followsScript, judge.Options{}).Scenarios[0]
		assert.Equal(t, want, fmt.Sprint(result.Outcome, " ", trialsOf(result)), script)
	}
}

func TestARateAllowsForStoppingEarly(t *testing.T) {
	report := runByDefault(t, scripted("", "F/FP", "F/P"), followsScript, judge.Options{})
	assert.Equal(t, []float64{0.5, 0.75, 0.75}, []float64{report.Scenarios[0].Green.Value, report.Summary.Green.Value, report.Summary.Lift.Value})
}

func TestAgainst(t *testing.T) {
	for _, tc := range []struct {
		script, want string
		isNew, known bool
		trials       int
	}{
		{script: "P/P", want: "passes 0+2"},
		{script: "P/F", want: "broke 5+7 red"},
		{script: "F/F", want: "was-failing 3+5"},
		{script: "P/FFP", want: "flaky 8+10"},
		{script: "E/F", want: "unsettled 2+4 incomplete"},
		{script: "P/E", want: "unsettled 0+2 incomplete"},
		{script: "P/F", isNew: true, want: "new-failing 0+3 red"},
		{script: "F/P", isNew: true, want: "fixed 3+2"},
		{script: "FP/P", isNew: true, want: "passes 2+2"},
		{script: "P/F", known: true, want: "was-failing 0+2"},
		{script: "F/PPPF", known: true, want: "fixed 3+4"},
		{script: "P/F", trials: 2, want: "broke 2+2 red"},
		{script: "F/F", trials: 2, want: "was-failing 2+2"},
		{script: "F/P", trials: 2, want: "fixed 2+2"},
	} {
		suite, opts := scripted("main", tc.script), judge.Options{Trials: tc.trials}
		suite.Scenarios[0].New = tc.isNew
		if tc.known {
			opts.KnownFailures = []string{"S0"}
		}
		report := runByDefault(t, suite, followsScript, opts)
		decision := report.Check(judge.Gate{KnownFailures: opts.KnownFailures})
		got := fmt.Sprint(report.Scenarios[0].Change, " ", trialsOf(report.Scenarios[0]))
		if decision.Failures != nil {
			got += " red"
		} else if decision.Incomplete != nil {
			got += " incomplete"
		}
		assert.Equal(t, tc.want, got, tc)
	}
	_, err := judge.Plan(scripted("main", "P/P"), judge.Options{Arm: scenario.Green})
	assert.ErrorContains(t, err, "needs both arms")
}

func TestShardsShareTheThresholdOfTheWholeSuite(t *testing.T) {
	suite := scripted("main", strings.Split("P/F,F/F"+strings.Repeat(",P/P", 198), ",")...)
	opts := judge.Options{Prices: judge.Prices{Model: &judge.Price{Input: 3, Output: 15}}}
	whole := runByDefault(t, suite, followsScript, opts)
	assert.Equal(t, "10+12", trialsOf(whole.Scenarios[0]))
	assert.Nil(t, whole.Summary.Lift, "the old skill ran only where the new one failed")
	var shards []*judge.Report
	for opts.Shard = (judge.Shard{Index: 1, Count: 3}); opts.Shard.Index <= 3; opts.Shard.Index++ {
		shards = append(shards, runByDefault(t, suite, followsScript, opts))
	}
	merged, err := judge.Merge(shards...)
	require.NoError(t, err)
	assert.Equal(t, asJSON(t, whole), asJSON(t, merged))
}

func TestAKnownFailureIsStaleAfterEightPasses(t *testing.T) {
	known := []string{"s0", "s1"}
	report := runByDefault(t, scripted("", "F/P", "F/PPPPPPPF", "F/P"), followsScript, judge.Options{KnownFailures: known})
	assert.Equal(t, []string{"s0"}, report.Check(judge.Gate{KnownFailures: known}).Stale)
	assert.Empty(t, report.Check(judge.Gate{KnownFailures: []string{"s2"}}).Stale, "two passes may be luck")
}

func TestTheRecordedTrialsAreAllThereAre(t *testing.T) {
	live := judge.Recordings{Dir: t.TempDir(), Live: followsScript}
	replay := judge.Recordings{Dir: live.Dir}
	runByDefault(t, scripted("", "F/P", "P/F"), live, judge.Options{Trials: 1})
	report := runByDefault(t, scripted("", "F/P", "P/F", "F/FF"), replay, judge.Options{})
	assert.Equal(t, []judge.Outcome{judge.OutcomeEffective, judge.OutcomeFailing, judge.OutcomeError}, outcomes(report))

	decision := runByDefault(t, scripted("main", "P/F"), replay, judge.Options{}).Check(judge.Gate{})
	assert.Equal(t, []string{`"P/F" fails, and has too few trials to say whether the edit broke it`}, decision.Incomplete)
}

func TestRecordingsOfTheOldSkillShowAFixForNothing(t *testing.T) {
	client := judge.Recordings{Dir: t.TempDir(), Live: followsScript}
	before := scripted("", "F/P")
	before.Scenarios[0].Text = "before"
	runByDefault(t, before, client, judge.Options{})
	report := runByDefault(t, scripted("main", "F/P", "FF/P"), client, judge.Options{})
	assert.Equal(t, []judge.Change{judge.ChangeFixed, judge.ChangePasses}, []judge.Change{report.Scenarios[0].Change, report.Scenarios[1].Change})
	assert.Equal(t, 4, report.Calls-report.Replayed)

	plan, err := judge.Plan(before, using(client, judge.Options{}))
	require.NoError(t, err)
	assert.Equal(t, []int{4, 0}, []int{plan.Calls, plan.Forecast.Calls}, "a dry run follows the recorded trials")
}

func TestDollars(t *testing.T) {
	opts := judge.Options{Concurrency: 1, Prices: judge.Prices{Model: &judge.Price{Input: 10, Cached: 1, CacheWrite: 20, Output: 100}}}
	const call = (300*10 + 600*1 + 100*20 + 10*100) / 1e6
	client := judge.Recordings{Dir: t.TempDir(), Live: followsScript}
	runByDefault(t, scripted("", "F/P"), client, opts)
	report := runByDefault(t, scripted("", "F/P", "P/P"), client, opts)
	assert.InDelta(t, 6*call, *report.Dollars, 1e-9)
	assert.InDelta(t, 3*call, report.Paid, 1e-9)
	assert.Nil(t, runByDefault(t, scripted("", "F/P"), client, judge.Options{}).Dollars)

	opts.Budget = judge.NewBudget(100).LimitCost(3.5 * call)
	_, err := judge.Run(t.Context(), scripted("", "F/P"), using(followsScript, opts))
	require.ErrorContains(t, err, "needs the price of j")
	opts.Prices.Judge = &judge.Price{}
	report, err = judge.Run(t.Context(), scripted("", "F/P", "P/P", "FF/P"), using(followsScript, opts))
	require.ErrorIs(t, err, judge.ErrBudget)
	assert.ErrorIs(t, err, judge.ErrBudget)
	assert.Equal(t, 4, report.Calls)
	assert.Equal(t, []judge.Outcome{judge.OutcomeEffective, judge.OutcomeError, judge.OutcomeNotRun}, outcomes(report))

	opts.Budget = judge.NewBudget(100).LimitCost(1e-6)
	silent := judge.ClientFunc(func(context.Context, judge.Request) (judge.Response, error) { return say("P") })
	_, err = judge.Run(t.Context(), scripted("", "F/P"), using(silent, opts))
	assert.ErrorIs(t, err, judge.ErrBudget, "a server that reports no tokens is still limited")
}

func TestCallsThatShareALongBeginningLetOneFillTheCache(t *testing.T) {
	for name, tc := range map[string]struct {
		skill           string
		latency         time.Duration
		misses, replays int
	}{
		"a long skill":          {strings.Repeat("word ", 2000), time.Second, 1, 0},
		"after a replay":        {strings.Repeat("word ", 2000), time.Second, 1, 1},
		"a reply that is slow":  {strings.Repeat("word ", 2000), time.Minute, 1, 0},
		"too short for a cache": {"word", time.Second, 4, 0},
	} {
		dir := t.TempDir()
		synctest.Test(t, func(t *testing.T) {
			suite := scripted("", "F/P", "P/P", "FF/P")
			for i := range suite.Scenarios {
				suite.Scenarios[i].Text = tc.skill
			}
			opts := judge.Options{Arm: scenario.Green, Trials: 1}
			runByDefault(t, &judge.Suite{Scenarios: suite.Scenarios[:tc.replays]}, judge.Recordings{Dir: dir, Live: followsScript}, opts)
			var misses atomic.Int32
			var cached atomic.Bool
			var fill sync.Once
			client := judge.ClientFunc(func(context.Context, judge.Request) (judge.Response, error) {
				if !cached.Load() {
					misses.Add(1)
				}
				fill.Do(func() { time.AfterFunc(time.Second/2, func() { cached.Store(true) }) })
				time.Sleep(tc.latency)
				return say("P")
			})
			opts.Trials = 2
			start := time.Now()
			runByDefault(t, suite, judge.Recordings{Dir: dir, Live: client}, opts)
			assert.EqualValues(t, tc.misses, misses.Load(), name)
			assert.Less(t, time.Since(start), 2*tc.latency+11*time.Second, name)
		})
	}
}
