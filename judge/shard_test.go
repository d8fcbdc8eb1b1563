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
