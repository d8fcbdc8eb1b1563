package registry

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/skillconfig"
)

func TestIncludesMayBringOnlySoManyTools(t *testing.T) {
	skills := NewSkills(Options{})
	const chain = 1500 // each with a tool of its own, which makes 1,124,250 copies
	for i := range chain {
		config := &skillconfig.Config{Name: fmt.Sprintf("a/%04d", i), Tools: []skillconfig.ToolRef{{Name: fmt.Sprintf("t/%04d", i)}}}
		if i > 0 {
			config.Includes = []skillconfig.Include{{Name: fmt.Sprintf("a/%04d", i-1)}}
		}
		skills.Register(config)
	}
	result := skills.RefreshAll()
	require.Equal(t, Counts{Refreshed: 1414, Failed: 86}, result.Counts)
	assert.ErrorContains(t, result.Failures[85], "more than 1000000 tools, which is the limit")
}
