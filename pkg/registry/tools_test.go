package registry

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestToolsFollowTheirSources(t *testing.T) {
	var tools, first, second Tools
	owner := func() string {
		tool, _ := tools.Lookup("saw")
		return tool.Description
	}
	tools.Follow(&first)
	tools.Follow(&second)
	assert.Empty(t, owner())
	second.Register(Tool{Name: "saw", Description: "second"})
	assert.Equal(t, "second", owner(), "a source is asked at each lookup")
	first.Register(Tool{Name: "saw", Description: "first"})
	assert.Equal(t, "first", owner())
	tools.Register(Tool{Name: "saw", Description: "own"})
	assert.Equal(t, "own", owner())
}
