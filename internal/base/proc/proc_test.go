package proc

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJoinAndSplitAgree(t *testing.T) {
	words := []string{"node", `C:\my tools\a.js`, "", "it's", "$(x)"}
	got, err := Split(Join(words...))
	require.NoError(t, err)
	assert.Equal(t, words, got)
}

func TestSplitRefuses(t *testing.T) {
	_, err := Split(`node "a`)
	require.ErrorContains(t, err, "never closed")
	_, err = Split("  ")
	assert.ErrorContains(t, err, "empty")
}

func TestTailKeepsTheEnd(t *testing.T) {
	tail := Buffer{Tail: 4096}
	_, _ = tail.Write([]byte(strings.Repeat("a", 9000)))
	_, _ = tail.Write([]byte("end"))
	assert.Equal(t, strings.Repeat("a", 4093)+"end", tail.String())
}
