package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCompareScripts(t *testing.T) { testscript.Run(t, scriptParams(t, "compare")) }
