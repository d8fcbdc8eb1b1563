package judge_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
)

func TestMerge(t *testing.T) {
	suite := load(t, judge.LoadOptions{}, repository(7))
	shard := func(index, count, trials int) *judge.Report {
		report := run(t, suite, &judgetest.Client{}, judge.Options{Trials: trials, Shard: judge.Shard{Index: index, Count: count}})
		require.NoError(t, os.WriteFile("shard.json", []byte(asJSON(t, report)), 0o666))
		saved, err := judge.ReadReport("shard.json")
		require.NoError(t, err)
		return saved
	}
	one, two, three := shard(1, 3, 2), shard(2, 3, 2), shard(3, 3, 2)
	merged, err := judge.Merge(three, one, two)
	require.NoError(t, err)
	assert.Equal(t, asJSON(t, shard(0, 0, 2)), asJSON(t, merged))

	cut := *one
	cut.Scenarios = nil
	for want, reports := range map[string][]*judge.Report{
		"no reports":               nil,
		"shard 2/3 is missing":     {one, three},
		"shard 3/3 is missing":     {one, two},
		"shard 2/3 is given twice": {one, two, two, three},
		"1/3 and 2/3 are of diffe": {one, shard(2, 3, 1), three},
		"1/3 and 2/2 are of diffe": {one, shard(2, 2, 2)},
		"shard 1/3 lacks some":     {&cut, two, three},
	} {
		_, err := judge.Merge(reports...)
		assert.ErrorContains(t, err, want)
	}
}

func TestShardsThatWereGradedByDifferentMethodsDoNotMerge(t *testing.T) {
	suite, dir := load(t, judge.LoadOptions{}, repository(2)), t.TempDir()
	shard := func(index, count int, live judge.Client, small bool) *judge.Report {
		opts := judge.Options{Shard: judge.Shard{Index: index, Count: count}, SmallJudge: small}
		return run(t, suite, judge.Recordings{Dir: dir, Live: live}, opts)
	}
	one, two := shard(1, 2, &judgetest.Client{}, false), shard(2, 2, &judgetest.Client{}, true)
	_, err := judge.Merge(one, two)
	require.ErrorContains(t, err, "shard 2/2 was graded by the method [per-item], and an earlier one by [checklist]")
	assert.Contains(t, judge.NewMatrix(one, two).Warnings[0], "--judge-method")

	_, err = judge.Merge(shard(1, 2, nil, true), shard(2, 2, nil, true))
	require.ErrorContains(t, err, "--judge-method", "a replay goes by what was recorded, and not by its default")

	merged, err := judge.Merge(shard(1, 3, nil, true), shard(2, 3, &judgetest.Client{}, false), shard(3, 3, nil, true))
	require.NoError(t, err, "the last shard is empty, so it has no method")
	assert.Equal(t, []judge.Method{judge.MethodChecklist}, merged.JudgeMethods)
}
