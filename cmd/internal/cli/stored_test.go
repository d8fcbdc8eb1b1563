package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Each script holds files that the binary of one release wrote.
func TestWhatReleasesStoredStillOpens(t *testing.T) { testscript.Run(t, scriptParams(t, "stored")) }
