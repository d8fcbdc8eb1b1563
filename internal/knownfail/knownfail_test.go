package knownfail

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "known.txt")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestReadAsPeopleSaveIt(t *testing.T) {
	ids, err := Read(write(t, "\ufeff# why\r\n\r\n  a \t# reason\r\nfile.md#b"))
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "file.md#b"}, ids)
}

func TestALaterVersionIsRefused(t *testing.T) {
	_, err := Read(write(t, "# skilltck known failures, version 2\n"))
	assert.ErrorContains(t, err, "version 2")
}

func TestUpdateKeepsWhatThePersonWrote(t *testing.T) {
	path := write(t, "# ours\nkept # see the tracker\nmended\n")
	require.NoError(t, Update(path, []Entry{{"kept", "x"}, {"new", "two\nlines"}, {"bare", ""}},
		func(id string) bool { return id == "mended" }))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, header+"\n# ours\nkept # see the tracker\nnew  # two lines\nbare\n", string(data))
}
