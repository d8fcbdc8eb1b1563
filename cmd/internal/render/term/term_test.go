package term

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestColourOnlyOnATerminal(t *testing.T) {
	assert.Equal(t, "ok", For(new(bytes.Buffer)).Good("ok"))
	assert.Equal(t, "\x1b[32mok\x1b[0m", Style{on: true}.Good("ok"))
}
