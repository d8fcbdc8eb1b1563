// Package textfile reads text files as people save them, within a size limit.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
)

// The causes, beside the system's own, that Read wraps in an [fs.PathError].
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("too large")
)

// Read returns the bytes of a regular file of at most limit bytes. It never
// blocks on a FIFO or a device.
func Read(path string, limit int64) ([]byte, error) { return ReadInto(nil, path, limit) }

// ReadInto is like Read, but overwrites buffer if that has the room.
func ReadInto(buffer []byte, path string, limit int64) ([]byte, error) {
	f, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := buffer[:0]
	for max(size, int64(len(data))) <= limit {
		// With room to spare, one read both gets the file and shows that it ends.
		data = slices.Grow(data, max(int(size)-len(data), 0)+512)
		n, err := f.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		switch {
		case errors.Is(err, io.EOF), err == nil && int64(len(data)) == size:
			return data, nil
		case err != nil:
			return nil, err
		}
	}
	return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("%w: the limit is %s", ErrTooLarge, Size(limit))}
}

// ReadText is Read and Decode together, with CRLF and CR turned into LF.
func ReadText(path string, limit int64) (string, error) {
	data, err := Read(path, limit)
	if err != nil {
		return "", err
	}
	text, _, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return LF(string(text)), nil
}

// Size writes a limit as the docs do.
func Size(n int64) string {
	switch {
	case n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	case n%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}

// Cause drops the path from an error that is shown beside its file.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
