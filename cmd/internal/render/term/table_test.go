package term

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATableAlignsWhatIsShown(t *testing.T) {
	var out strings.Builder
	Table(&out, " ", [][]cell{{{"漢字", Dim}, {"a", ""}}, {{"\x1b", Bad}, {"b", ""}, {"", ""}}, {{"x", ""}}})
	assert.Equal(t, " 漢字  a\n \\x1b  b\n x\n", out.String())
}
