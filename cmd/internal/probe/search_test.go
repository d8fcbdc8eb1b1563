package probe

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// find runs a search for a limit, and counts its steps.
func find(ceiling, guess, width, limit int) (found, steps int) {
	found, _ = largest(ceiling, guess, width, func(sizes []int) (int, error) {
		steps++
		passed, _ := slices.BinarySearch(sizes, limit+1)
		return passed, nil
	})
	return found, steps
}

func TestASearchFindsTheLimitWhateverItsGuess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const ceiling = 100_000
		limit, guess := rapid.IntRange(1, 2*ceiling).Draw(t, "limit"), rapid.IntRange(0, 2*ceiling).Draw(t, "guess")
		found, steps := find(ceiling, guess, rapid.IntRange(1, 3).Draw(t, "width"), limit)
		require.Less(t, steps, 22)
		if limit >= ceiling {
			require.Zero(t, found)
		} else {
			require.InDelta(t, limit, found, float64(limit)*0.011+2)
		}
	})
}

func TestWhatHasNotChangedTakesOneStep(t *testing.T) {
	found, steps := find(100_000, 8000, 3, 8003)
	assert.Equal(t, []int{8000, 1}, []int{found, steps})
	found, steps = find(100_000, 0, 3, 200_000)
	assert.Equal(t, []int{0, 1}, []int{found, steps})
}
