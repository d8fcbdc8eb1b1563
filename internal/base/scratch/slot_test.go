package scratch

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSlotsAreUsedAgainAndWhatAKilledRunLeftIsSwept(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	for _, left := range []string{"1/work", "7/work"} {
		require.NoError(t, os.MkdirAll(filepath.Join(temp, slotPrefix+left), 0o700))
	}
	first, removeFirst, err := Slot()
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(temp, slotPrefix+"1"), first)
	assert.NoDirExists(t, filepath.Join(first, "work"))
	second, removeSecond, err := Slot()
	require.NoError(t, err)
	assert.NotEqual(t, first, second)

	Sweep()
	assert.DirExists(t, second, "it is in use")
	removeFirst()
	again, removeAgain, err := Slot()
	require.NoError(t, err)
	assert.Equal(t, first, again)
	removeFirst()
	assert.DirExists(t, again, "it is no longer the first owner's")
	removeAgain()
	removeSecond()
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}
