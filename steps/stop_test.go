package steps

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAHugeAnswerIsShownLikeALongOne(t *testing.T) {
	long, huge := strings.Repeat("x", 1000), strings.Repeat("x", 2<<20)
	assert.Equal(t, show(long), show(huge))
	assert.Equal(t, show([]string{"a", long}), show([]string{"a", huge}))
	diff := func(got string) string {
		mismatch, _ := errors.AsType[*Mismatch](new(World).try(func() { same("it", got, "y") }))
		return mismatch.Diff
	}
	assert.NotEmpty(t, diff(long))
	assert.Empty(t, diff(huge))
}
