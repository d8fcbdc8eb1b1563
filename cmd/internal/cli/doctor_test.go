package cli

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDoctorScripts(t *testing.T) { testscript.Run(t, scriptParams(t, "doctor")) }

func TestAPipedPatchKeepsItsBytesButNoEscapeCodes(t *testing.T) {
	var out strings.Builder
	require.NoError(t, printPatch(&out, "-\ufeff---\r\n+---\r\n \u200fא\n \tred: \x1b[31m\n"))
	assert.Equal(t, "-\ufeff---\r\n+---\r\n \u200fא\n \tred: \\x1b[31m\n", out.String())
}
