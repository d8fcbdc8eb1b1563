package textfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryEncodingReadsAlike(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	for _, encoding := range []Encoding{UTF8, UTF8BOM, UTF16LE, UTF16BE} {
		data := Encode("é\r\n🌱\r", encoding)
		_, found, err := Decode(data)
		require.NoError(t, err)
		assert.Equal(t, encoding, found)
		require.NoError(t, os.WriteFile(path, data, 0o644))
		text, err := ReadText(path, 100)
		require.NoError(t, err)
		assert.Equal(t, "é\n🌱\n", text)
	}
}

func TestBadBytesArePlaced(t *testing.T) {
	for data, want := range map[string]EncodingError{
		"a\nCé\xe9":                   {2, 3, "UTF-8"},
		"a\xef\xbf":                   {1, 2, "UTF-8"},
		"\ufeff\ufffd \xff":           {1, 3, "UTF-8"},
		"\xff\xfea\x00b":              {1, 2, "UTF-16"},
		"\xff\xfe\x3c\xd8":            {1, 1, "UTF-16"},
		"\xfe\xff\x00\n\xd8\x3c\x00a": {2, 1, "UTF-16"},
	} {
		_, _, err := Decode([]byte(data))
		assert.Equal(t, &want, err, "%q", data)
	}
}

func TestReadRefuses(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "f")
	_, err := Read(path, 1)
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = Read(dir, 1)
	require.ErrorIs(t, err, ErrNotRegular)
	require.NoError(t, os.WriteFile(path, make([]byte, 1025), 0o644))
	_, err = Read(path, 1024)
	require.ErrorIs(t, err, ErrTooLarge)
	assert.ErrorContains(t, err, "the limit is 1 KiB")
}
