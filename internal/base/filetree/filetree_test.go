package filetree

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
)

func TestFiles(t *testing.T) {
	testdir.Enter(t, map[string]string{
		"root/alias":          "-> z", // reached directly too
		"root/b":              "",
		"root/broken":         "-> nowhere",
		"root/linked":         "-> ../other",
		"root/up":             "-> ..",
		"root/z/c":            "",
		"root/z/loop":         "-> ..",
		"root/node_modules/d": "",
		"root/.git/e":         "",
		"other/f":             "",
		"outside":             "",
	})
	var got []string
	for path, err := range Files("root") {
		require.NoError(t, err)
		got = append(got, filepath.ToSlash(path))
	}
	assert.Equal(t, []string{"root/b", "root/broken", "root/z/c", "root/linked/f"}, got)
}

func TestFilesNamesAFolderThatItCannotRead(t *testing.T) {
	testdir.Enter(t, nil)
	got := map[string]error{}
	for path, err := range Files("missing") {
		got[path] = err
	}
	assert.ErrorIs(t, got["missing"], fs.ErrNotExist)
}

func TestRealIsTheSameForEveryWayToAFile(t *testing.T) {
	testdir.Enter(t, map[string]string{"a/b/file": "", "link": "-> a/b"})
	for way, direct := range map[string]string{
		"link/file":      "a/b/file",
		"link/../b/file": "a/b/file",
		"link/missing":   "a/b/missing",
	} {
		assert.True(t, filepath.IsAbs(Real(way)), way)
		assert.Equal(t, Real(direct), Real(way), way)
	}
	assert.NotEqual(t, Real("link/file"), Real("link/missing"))
}
