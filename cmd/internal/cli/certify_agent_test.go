package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCertifyAgentScripts(t *testing.T) { testscript.Run(t, scriptParams(t, "certify_agent")) }
