package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCertifyScripts(t *testing.T) { testscript.Run(t, scriptParams(t, "certify")) }
