package tokens

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEstimate(t *testing.T) {
	for text, want := range map[string]int{
		"":                               0,
		"a":                              1,
		strings.Repeat("a", 170):         40,
		strings.Repeat("種", 100):         75, // characters count, and not their bytes
		strings.Repeat("a", 17) + "é種🌱é": 7,
	} {
		assert.Equal(t, want, Estimate(text), text)
		assert.Equal(t, want, Estimate([]byte(text)), text)
	}
}
