package cli

import (
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skilltck/conformance/internal/base/mcptest"
)

// A skill in a script names "skilltck" as its command, and so gets a test server.
func init() { mcptest.ServeIfAsked() }

func TestToolsScripts(t *testing.T) {
	if testing.Short() {
		t.Skip("the scripts wait for servers to change")
	}
	params := scriptParams(t, "tools")
	params.Cmds["await"] = awaitInFile
	testscript.Run(t, params)
}

// awaitInFile is "await PATTERN FILE": it waits until the file matches.
func awaitInFile(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[0])
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		data, _ := os.ReadFile(ts.MkAbs(args[1]))
		if pattern.Match(data) {
			return
		}
		if time.Now().After(deadline) {
			ts.Fatalf("%s never matched %s:\n%s", args[1], args[0], data)
		}
	}
}
