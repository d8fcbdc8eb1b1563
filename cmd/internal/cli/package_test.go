package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestPackageScripts(t *testing.T) { testscript.Run(t, scriptParams(t, "package")) }
