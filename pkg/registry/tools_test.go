package registry

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestToolsAndTheirGroups(t *testing.T) {
	var tools Tools
	owner := func(name string) string {
		tool, _ := tools.Lookup(name)
		return tool.Description
	}
	tools.Remove("never there")
	tools.SetGroup("b", []Tool{{Name: "saw", Description: "b"}, {Name: "axe", Description: "b"}})
	tools.SetGroup("", []Tool{{Name: "saw", Description: "a"}})
	tools.Register(Tool{Name: "saw", Description: "single"})
	assert.Equal(t, "single", owner("saw"))

	tools.Remove("saw")
	assert.Equal(t, "a", owner("saw"), "the group that sorts first")
	tools.SetGroup("", nil)
	assert.Equal(t, "b", owner("saw"), "what another group offers stays")

	tools.SetGroup("b", []Tool{{Name: "hoe"}, {Name: "axe"}})
	assert.Equal(t, []string{"axe", "hoe"}, tools.Names())
}
