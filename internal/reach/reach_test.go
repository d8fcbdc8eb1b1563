package reach

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFileLoadsOnlyIfEveryShapeOfItPassed(t *testing.T) {
	counts := Counts{"": 50, Key([]string{"a"}): 5, Key([]string{"b"}): 10, Key([]string{"c", "a", "a"}): 30, Key([]string{"d"}): 5}
	passed := map[string]bool{Plain: true, "d": true}
	assert.Equal(t, 100, counts.Total())
	assert.Equal(t, 55, counts.Loaded(passed))
	assert.Equal(t, []Gain{{"b", 10, 10}, {"a", 5, 35}, {"c", 0, 30}}, counts.Gains(passed))

	passed[Plain] = false
	assert.Zero(t, counts.Loaded(passed))
}

func TestTheCountsAreReadWhole(t *testing.T) {
	assert.Equal(t, published, Published().String())
}
