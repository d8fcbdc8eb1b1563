package atomicfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWriteKeepsModeAndLink(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "new", "file"), filepath.Join(dir, "link")
	require.NoError(t, Write(target, []byte("one")))
	require.NoError(t, os.Chmod(target, 0o750))
	require.NoError(t, os.Symlink(target, link))

	require.NoError(t, Write(link, []byte("two")))

	data, err := os.ReadFile(target)
	require.NoError(t, err)
	assert.Equal(t, "two", string(data))
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o750), info.Mode().Perm())
	entries, err := os.ReadDir(filepath.Dir(target))
	require.NoError(t, err)
	assert.Len(t, entries, 1, "no temporary file is left")
}

func TestWriteNamesTheUsersPath(t *testing.T) {
	dir := t.TempDir()
	assert.ErrorContains(t, Write(dir, nil), "cannot write "+dir+": ")
}

func TestALinkToANewFileStaysALink(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	if err := os.Symlink("report", link); err != nil {
		t.Skip("this system has no symlinks")
	}
	require.NoError(t, Write(link, []byte("new")))
	data, err := os.ReadFile(filepath.Join(dir, "report"))
	require.NoError(t, err)
	assert.Equal(t, "new", string(data))
}
