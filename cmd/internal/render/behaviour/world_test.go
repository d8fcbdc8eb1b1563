package behaviour

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
)

func TestADryRunListsInputsAndTheWorld(t *testing.T) {
	var out strings.Builder
	r := judge.Result{Scenario: scenario.Scenario{Setup: new(scenario.Setup), World: world.World{
		Setup: []string{"true"}, Commands: []world.Command{{When: "gh"}, {When: "gh"}},
		HTTP: []world.Endpoint{{When: "http://a.test"}}, MCP: []world.Tool{{When: "a/b"}},
	}}}
	r.Setup.Files = []episode.Input{{From: "fixtures/shop", To: "."}}
	newPrinter(&out).surroundings(&r)
	assert.Equal(t, "  inputs: fixtures/shop\n  world: setup; commands (gh); http (http://a.test); mcp (a/b)\n", out.String())
}

func TestAPictureIsNeverAPage(t *testing.T) {
	assert.EqualValues(t, "data:image/gif;base64,R0lGODlh", timeline{}.Picture([]byte("GIF89a")))
	assert.True(t, strings.HasPrefix(string(timeline{}.Picture([]byte("<html>"))), "data:image/"))
}
