package scratch

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAbandonUndoesWhatIsLeftNewestFirst(t *testing.T) {
	var undone []string
	note := func(name string, err error) (forget func()) {
		forget, got := Make(func() error { return err }, func() { undone = append(undone, name) })
		require.Equal(t, err, got)
		return forget
	}
	note("first", nil)
	note("forgotten", nil)()
	note("never made", errors.New("no"))
	note("last", nil)
	removed, remove, err := Dir("skilltck-")
	require.NoError(t, err)
	left, _, err := Dir("skilltck-")
	require.NoError(t, err)
	remove()
	assert.NoDirExists(t, removed)
	assert.DirExists(t, left)

	Abandon()
	assert.Equal(t, []string{"last", "first"}, undone)
	assert.NoDirExists(t, left)
	undos.Init()
	mu.Unlock()
	making.Unlock()
}
