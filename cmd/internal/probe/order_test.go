package probe

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/slice"
)

// "agents measure" compares facts as text, so another order would count as a change.
func TestStoredFactsAreInTheOrderOfMeasuring(t *testing.T) {
	shapes := slice.Map(Samples(), func(s Sample) facts.Shape { return s.Shape })
	replaced := slices.Concat(placeholders, []string{facts.Command, facts.CommandBlock})
	for _, a := range facts.All() {
		assert.IsIncreasing(t, placesIn(shapes, a.Drops), a)
		assert.IsIncreasing(t, placesIn(shapes, a.Undescribed), a)
		assert.IsIncreasing(t, placesIn(replaced, a.Body.Replaces), a)
		for _, sorted := range [][]string{a.Folders, a.UserFolders, a.Keys} {
			assert.IsIncreasing(t, sorted, a)
		}
	}
}

func placesIn[T comparable](order, items []T) []int {
	return slice.Map(items, func(item T) int { return slices.Index(order, item) })
}
