package probe

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// find runs a search for a limit, and counts its steps.
func find(s *search, limit int) (steps int) {
	for sizes := s.next(); sizes != nil && steps < 100; sizes = s.next() {
		for _, size := range sizes {
			s.record(size, size <= limit)
		}
		steps++
	}
	return steps
}

func TestASearchFindsTheLimitWhateverItsGuess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const ceiling = 100_000
		limit, guess := rapid.IntRange(1, 2*ceiling).Draw(t, "limit"), rapid.IntRange(0, 2*ceiling).Draw(t, "guess")
		s := newSearch(ceiling, guess, rapid.IntRange(1, 3).Draw(t, "width"))
		require.Less(t, find(s, limit), 22)
		if limit >= ceiling {
			require.Zero(t, s.result())
		} else {
			require.InDelta(t, limit, s.result(), float64(margin(limit)+margin(limit)/10+1))
		}
	})
}

func TestWhatHasNotChangedTakesOneStep(t *testing.T) {
	near, none := newSearch(100_000, 8000, 3), newSearch(100_000, 0, 3)
	assert.Equal(t, []int{1, 8000}, []int{find(near, 8003), near.result()})
	assert.Equal(t, []int{1, 0}, []int{find(none, 200_000), none.result()})
}
