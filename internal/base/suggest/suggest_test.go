package suggest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearest(t *testing.T) {
	known := []string{"name", "description", "safe_mode", "tools"}
	for _, tc := range []struct {
		reason, word, want string
		likely             bool
	}{
		{"a letter left out", "descripton", "description", true},
		{"a letter too many", "toools", "tools", true},
		{"a swap is one edit", "nmae", "name", true},
		{"case and hyphens are free", "SAFE-MODE", "safe_mode", true},
		{"far from all", "toolboxes", "tools", false},
		{"very long", "description" + strings.Repeat("x", 1<<20), "description", false},
	} {
		got, likely := Nearest(tc.word, known)
		assert.Equal(t, tc.want, got, tc.reason)
		assert.Equal(t, tc.likely, likely, tc.reason)
	}
	_, likely := Nearest("name", nil)
	assert.False(t, likely)
}
