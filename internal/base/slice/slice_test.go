package slice

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOrderIsKeptAndTheInputLeftAlone(t *testing.T) {
	numbers, odd := []int{3, 2, 1, 4}, func(n int) bool { return n%2 == 1 }
	assert.Equal(t, []string{"3", "2", "1", "4"}, Map(numbers, strconv.Itoa))
	assert.Nil(t, Map(nil, strconv.Itoa))
	assert.Equal(t, []int{3, 1}, Filter(numbers, odd))
	assert.Equal(t, [][]int{{3, 1}, {2, 4}}, GroupBy(numbers, odd))
	assert.Equal(t, []int{3, 2, 1, 4}, numbers)
}
