package steps

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAHugeAnswerIsShownLikeALongOne(t *testing.T) {
	long, huge := strings.Repeat("x", 1000), strings.Repeat("x", 2<<20)
	assert.Equal(t, show(long), show(huge))
	assert.Equal(t, show([]string{"a", long}), show([]string{"a", huge}))
	assert.NotEmpty(t, same("it", long, "y").(*Mismatch).Diff)
	assert.Empty(t, same("it", huge, "y").(*Mismatch).Diff)
}
