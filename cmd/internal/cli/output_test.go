package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// These scripts hold what all commands share: streams, output files and signals.
func TestOutputScripts(t *testing.T) {
	params := scriptParams(t, "output")
	params.Cmds["await"] = awaitInFile
	testscript.Run(t, params)
}
