package lazy

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMapKeepsTheFirstResultOfEachKey(t *testing.T) {
	var m Map[int]
	calls := 0
	next := func() int {
		calls++
		return calls
	}
	assert.Equal(t, []int{1, 2, 1}, []int{m.Get("a", next), m.Get("b", next), m.Get("a", next)})

	for _, err := range []error{fs.ErrNotExist, nil} {
		_, got := m.Try("c", func() (int, error) { return 0, err })
		assert.ErrorIs(t, got, fs.ErrNotExist)
	}
}
