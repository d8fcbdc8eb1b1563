package stats

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStudentAtOtherLevels(t *testing.T) {
	for df, want := range map[int]float64{1: 63.657, 2: 9.925, 5: 4.032, 10: 3.169, 30: 2.750} {
		assert.InDelta(t, want, studentWithin(0.99, df), 0.001, "df %d", df)
		assert.InDelta(t, student(df), studentWithin(0.95, df), 0.002, "df %d", df)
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
