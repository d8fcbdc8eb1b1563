package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCertifyAgentScripts(t *testing.T) {
	if testing.Short() {
		t.Skip("the scripts start an agent for each scenario")
	}
	testscript.Run(t, scriptParams(t, "certify_agent"))
}
