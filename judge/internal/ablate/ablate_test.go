package ablate

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSections(t *testing.T) {
	const text = "---\nname: x\n---\nIntro.\n\n# Title\n\n## One\nText.\n```\n# no heading\n```\n\nTwo\n---\nMore.\n"
	for _, file := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		var got []string
		for _, s := range Sections(file) {
			got = append(got, fmt.Sprint(s.Line, " ", s.Title))
		}
		assert.Equal(t, []string{"4 (before the first heading)", "8 One", "14 Two"}, got)
	}
	one := Sections(text)[1]
	assert.Equal(t, "# Title\n\n", one.Before)
	assert.Equal(t, "---\nname: x\n---\nIntro.\n\n# Title\n\nTwo\n---\nMore.\n", one.Without(text))
}

func tile(t require.TestingT, text string) {
	joined := ""
	for _, s := range Sections(text) {
		joined += s.Before
		require.Equal(t, strings.Count(joined, "\n")+1, s.Line)
		require.Equal(t, joined+text[len(joined)+len(s.Text):], s.Without(text))
		joined += s.Text
	}
	require.True(t, strings.HasPrefix(text, joined))
}

func TestSectionsTileTheFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOf(rapid.SampledFrom([]string{"", "# a", "## b", "#", "text", "---", "===", "```", "> # c", "- d"})).Draw(t, "lines")
		tile(t, strings.Join(lines, "\n"))
	})
}

func FuzzSections(f *testing.F) {
	f.Add("---\na: b\n---\n# T\nx\n")
	f.Fuzz(func(t *testing.T, text string) { tile(t, text) })
}

// simulate runs one ablation of ten sections, and returns those that were needed.
func simulate(random *rand.Rand, trials int, rate func(without int) float64) (needed []int) {
	plan := NewPlan(10, trials)
	try := func(without int) Try {
		return func(int) (bool, error) { return random.Float64() < rate(without), nil }
	}
	control := Shared(try(-1))
	for section := range 10 {
		if finding, _ := plan.Test(try(section), control, 2); finding == Needed {
			needed = append(needed, section)
		}
	}
	return needed
}

func TestNoiseIsNoFinding(t *testing.T) {
	const runs = 2000
	random := rand.New(rand.NewPCG(1, 2))
	for _, trials := range []int{1, 5, 20} {
		for _, rate := range []float64{0.3, 0.5, 0.7, 0.9} {
			alarms := 0
			for range runs {
				alarms += min(len(simulate(random, trials, func(int) float64 { return rate })), 1)
			}
			t.Logf("%d trials, pass rate %v: some section is called needed in %.2f%% of runs", trials, rate, 100*float64(alarms)/runs)
			assert.Less(t, alarms, runs/20)
		}
	}
}

func TestAPlantedSectionIsFoundThroughSomeNoise(t *testing.T) {
	random, found := rand.New(rand.NewPCG(3, 4)), 0
	for range 1000 {
		needed := simulate(random, 1, func(without int) float64 { return map[bool]float64{true: 0.05, false: 0.95}[without == 6] })
		if slices.Equal(needed, []int{6}) {
			found++
		}
	}
	t.Logf("found in %d of 1000", found)
	assert.Greater(t, found, 750)
}

func TestAnErrorAtAnyStepIsNoFinding(t *testing.T) {
	plan, broken := NewPlan(1, 1), errors.New("down")
	for failAt := 1; failAt <= 1+2*plan.rule.Up; failAt++ {
		calls := 0
		try := func(passes bool) Try {
			return func(int) (bool, error) {
				calls++
				if calls == failAt {
					return false, broken
				}
				return passes, nil
			}
		}
		finding, err := plan.Test(try(false), try(true), 2)
		assert.ErrorIs(t, err, broken)
		assert.NotEqual(t, Needed, finding)
	}
}
