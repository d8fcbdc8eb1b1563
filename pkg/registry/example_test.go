package registry_test

import (
	"fmt"

	"github.com/skilltck/conformance/pkg/registry"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

func Example() {
	var tools registry.Tools
	tools.Register(registry.Tool{Name: "garden/rake"})

	skills := registry.NewSkills(registry.Options{Tools: &tools})
	skills.Register(
		&skillconfig.Config{Name: "garden/clearing", Tools: []skillconfig.ToolRef{{Name: "garden/rake"}}},
		&skillconfig.Config{Name: "garden/spring", Includes: []skillconfig.Include{{Name: "garden/clearing"}}},
		&skillconfig.Config{Name: "garden/digging", Tools: []skillconfig.ToolRef{{Name: "garden/spade"}}},
	)
	result := skills.RefreshAll()
	fmt.Println(result.Summary())
	fmt.Println(result.Failures[0])

	spring, _ := skills.ToolSet("garden/spring")
	fmt.Println(spring.Tools[0].Name, "from", spring.Tools[0].Skill)
	// Output:
	// refreshed: 2, failed: 1, skipped: 0
	// skill garden/digging: missing 1 tool: garden/spade
	// garden/rake from garden/clearing
}
