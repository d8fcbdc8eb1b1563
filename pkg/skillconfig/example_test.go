package skillconfig_test

import (
	"fmt"

	"github.com/skilltck/conformance/pkg/skillconfig"
)

func Example() {
	config, _, err := skillconfig.Parse([]byte(`
name: local/notes
mcpServers:
  - name: files
    transport: stdio
    command: ${LAUNCHER}
`), map[string]string{"LAUNCHER": "npx"})
	fmt.Println(config.Name, config.MCPServers[0].Command, err)

	_, _, err = skillconfig.Parse([]byte("name: Local/Notes\ntool: []\n"), nil)
	fmt.Println(err)
	// Output:
	// local/notes npx <nil>
	// line 1:7: name: "Local/Notes" is not of the form namespace/name (fix: did you mean local/notes?)
	// line 2:1: the extra key "tool" is not allowed (fix: did you mean tools?)
}
