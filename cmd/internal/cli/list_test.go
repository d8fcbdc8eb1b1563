package cli

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
)

func TestListScripts(t *testing.T) { testscript.Run(t, scriptParams(t, "list")) }

func TestCutToCells(t *testing.T) {
	assert.Equal(t, "a b", cutToCells("a\nb", 20))
	assert.Equal(t, strings.Repeat("種", 9)+"…", cutToCells(strings.Repeat("種", 50), 20))
	assert.Equal(t, `\x1b\x1b\x1b\x1b\x1…`, cutToCells(strings.Repeat("\x1b", 50), 20))
}
