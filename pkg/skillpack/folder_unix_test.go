//go:build unix

package skillpack

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/textfile"
)

func TestFilesThatOnlyUnixHas(t *testing.T) {
	dir := folderWith(t, map[string]string{`a\b`: "x"})
	fifo := filepath.Join(dir, "fifo")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	pack, err := Load(dir)
	assert.Equal(t, `0 package-resource-path the resource path "a\b" holds a backslash
0 package-resource "fifo" is not a regular file`, faultsOf(t, pack, err))

	_, err = Load(fifo)
	assert.ErrorIs(t, err, textfile.ErrNotRegular)
}
