package mcp

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCleanLeavesOnlyTheHostOfAURL(t *testing.T) {
	got := new(link).clean(`Post "https://me:hunter2@example.com:8443/hunter2?key=hunter2": refused by HTTP://example.com?hunter2 too`)
	assert.Equal(t, `Post "https://example.com:8443": refused by HTTP://example.com too`, got)
}
