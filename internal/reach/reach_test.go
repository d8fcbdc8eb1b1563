package reach

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFileLoadsOnlyIfEveryShapeOfItPassed(t *testing.T) {
	counts := Counts{"": 50, Key([]string{"a"}): 5, Key([]string{"b"}): 10, Key([]string{"c", "a", "a"}): 30, Key([]string{"d"}): 5}
	passed := map[string]bool{Plain: true, "d": true}
	total, loaded, gains := counts.Predict(passed)
	assert.Equal(t, 100, total)
	assert.Equal(t, 55, loaded)
	assert.Equal(t, []Gain{{"b", 10, 10}, {"a", 5, 35}, {"c", 0, 30}}, gains)

	passed[Plain] = false
	_, loaded, _ = counts.Predict(passed)
	assert.Zero(t, loaded)
}

func TestTheCountsAreReadWhole(t *testing.T) {
	assert.Equal(t, published, Published().String())
}
