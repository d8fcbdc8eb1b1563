package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCertifyScripts(t *testing.T) {
	if testing.Short() {
		t.Skip("the scripts run the kit many times")
	}
	testscript.Run(t, scriptParams(t, "certify"))
}
