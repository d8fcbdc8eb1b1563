package judge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

func TestInit(t *testing.T) {
	files := repository(1)
	files["packages/solo/SKILL.md"], files["skills/results/SKILL.md"], files[indexPath] = "a", "b", "mine"
	testdir.Enter(t, files)
	_, err := judge.Init(".", "sollo")
	require.ErrorContains(t, err, "sollo is none of the skills")
	files["skills/unnamed/SKILL.md"] = "c"
	testdir.Enter(t, files)
	created, err := judge.Init(".", "solo", "skills/results", "bars")
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{
		"tests/README.md", masterPath, logPath, "tests/test-results-2.md",
		"tests/packages/solo/index.md", "tests/packages/solo/test-results.md", "tests/packages/solo/test-solo.md",
	}, created)
	assert.Equal(t, "mine", read(t, indexPath))

	suite, err := judge.Load([]string{"tests/packages"}, judge.LoadOptions{})
	require.NoError(t, err)
	assert.Equal(t, "solo", suite.Scenarios[0].Name)
	assert.Equal(t, scenario.ToDo, suite.Scenarios[0].NotRun.Reason, "a starter is never paid for")
	assert.False(t, scenario.ToDo.Fault())

	created, err = judge.Init(".", "solo")
	require.NoError(t, err)
	assert.Empty(t, created)
	_, err = judge.Init("tests")
	assert.ErrorContains(t, err, "no SKILL.md in tests")
}
