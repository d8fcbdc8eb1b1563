package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func assertEstimate(t *testing.T, want, got Estimate) {
	t.Helper()
	assert.InDeltaSlice(t, []float64{want.Value, want.Low, want.High}, []float64{got.Value, got.Low, got.High}, 0.001)
}

func TestIntervals(t *testing.T) {
	assertEstimate(t, Estimate{0.8, 0.490, 0.943}, Rate(8, 10))
	assertEstimate(t, Estimate{0, 0, 0.434}, Rate(0, 5))
	assertEstimate(t, Estimate{1, 0.104, 1}, Difference(0, 3, 3, 3))
	assertEstimate(t, Estimate{1, -0.100, 1}, Difference(0, 2, 2, 2))
	assertEstimate(t, Estimate{1, -1, 1}, Mean([]float64{1}, -1, 1))
	assertEstimate(t, Estimate{0, -0.507, 0.507}, Mean(make([]float64, 5), -1, 1))
	for df, want := range map[int]float64{6: 2.447, 10: 2.228, 30: 2.042} {
		assert.InDelta(t, want, studentWithin(0.95, df), 0.001, "df %d", df)
	}
}

func TestConfusion(t *testing.T) {
	var c Confusion
	for said, n := range map[[2]bool]int{{true, true}: 20, {true, false}: 5, {false, true}: 10, {false, false}: 15} {
		for range n {
			c.Add(said[0], said[1])
		}
	}
	assert.Equal(t, 50, c.Total())
	assert.InDelta(t, 0.7, c.BalancedAccuracy(), 1e-9)
	assert.InDelta(t, 0.4, c.Kappa(), 1e-9)
	assert.True(t, math.IsNaN(Confusion{TrueYes: 3}.BalancedAccuracy()))
	assert.True(t, math.IsNaN(Confusion{TrueYes: 3}.Kappa()))
}

// A world draws the true pass rates of a new scenario.
type world struct {
	name string
	lift float64
	draw func(*rand.Rand) (baseline, green float64)
}

func allOrNothing(r *rand.Rand, p float64) float64 {
	if r.Float64() < p {
		return 1
	}
	return 0
}

var worlds = []world{
	{"alike scenarios", 0.4, func(*rand.Rand) (float64, float64) { return 0.3, 0.7 }},
	{"varied difficulty", 0.4, func(r *rand.Rand) (float64, float64) { p := 0.6 * r.Float64(); return p, p + 0.4 }},
	{"varied lift", 0.4, func(r *rand.Rand) (float64, float64) { return 0.6 * r.Float64(), 0.4 + 0.6*r.Float64() }},
	{"works always or never", 0.4, func(r *rand.Rand) (float64, float64) { return 0, allOrNothing(r, 0.4) }},
	{"works nearly always", 0.85, func(r *rand.Rand) (float64, float64) { return 0, allOrNothing(r, 0.85) }},
	{"works seldom", 0.1, func(r *rand.Rand) (float64, float64) { return 0, allOrNothing(r, 0.1) }},
	{"no effect", 0, func(r *rand.Rand) (float64, float64) { p := r.Float64(); return p, p }},
	{"helps and harms alike", 0, func(r *rand.Rand) (float64, float64) { return allOrNothing(r, 0.5), allOrNothing(r, 0.5) }},
}

func (w world) simulate(scenarios, trials int) (covered, established float64) {
	const runs = 4000
	r := rand.New(rand.NewPCG(uint64(scenarios), uint64(trials)))
	lifts := make([]float64, scenarios)
	for range runs {
		for i := range lifts {
			baseline, green := w.draw(r)
			lifts[i] = 0
			for range trials {
				lifts[i] += (allOrNothing(r, green) - allOrNothing(r, baseline)) / float64(trials)
			}
		}
		e := Mean(lifts, -1, 1)
		if e.Low <= w.lift && w.lift <= e.High {
			covered++
		}
		if e.Low > 0 {
			established++
		}
	}
	return covered / runs, established / runs
}

func TestTheLiftsIntervalCoversTheTruthAndHasPower(t *testing.T) {
	for _, w := range worlds {
		for _, size := range [][2]int{{2, 10}, {5, 3}, {10, 1}, {20, 5}, {50, 3}} {
			name := fmt.Sprintf("%s, %d scenarios, %d trials", w.name, size[0], size[1])
			covered, established := w.simulate(size[0], size[1])
			t.Logf("%s: covered %.3f, established %.3f", name, covered, established)
			assert.GreaterOrEqual(t, covered, 0.93, name)
			if size == [2]int{20, 5} && w.lift == 0.4 {
				assert.GreaterOrEqual(t, established, 0.8, name)
			}
		}
	}
}

func TestStudentAtOtherLevels(t *testing.T) {
	for df, want := range map[int]float64{1: 63.657, 2: 9.925, 5: 4.032, 10: 3.169, 30: 2.750} {
		assert.InDelta(t, want, studentWithin(0.99, df), 0.001, "df %d", df)
	}
}

func TestEqualColumnsSeldomDiffer(t *testing.T) {
	const columns, pairs, scenarios, runs = 5, 10, 40, 500
	random, alarms := rand.New(rand.NewPCG(1, 2)), 0
	for range runs {
		var passes [columns][scenarios]float64
		for i := range columns * scenarios {
			passes[i/scenarios][i%scenarios] = float64(random.IntN(2))
		}
		alarm := 0
		for a := range columns {
			for b := range a {
				var differences []float64
				for s := range scenarios {
					differences = append(differences, passes[a][s]-passes[b][s])
				}
				if e := OneOfSeveral(differences, -1, 1, pairs); e.Low > 0 || e.High < 0 {
					alarm = 1
				}
			}
		}
		alarms += alarm
	}
	assert.LessOrEqual(t, alarms, runs/20)
}
