//go:build unix

package textfile

import (
	"errors"
	"io"
	"io/fs"
	"syscall"
)

// file is a bare descriptor. An os.File would cost a cleanup and an attempt to
// join the poller, which shows when thousands of small files are read.
type file struct {
	fd   int
	path string
}

func openRegular(path string) (f file, size int64, err error) {
	fd, err := uninterrupted(func() (int, error) {
		return syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC|syscall.O_NOCTTY, 0)
	})
	if err != nil {
		return f, 0, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	var stat syscall.Stat_t
	_, err = uninterrupted(func() (int, error) { return 0, syscall.Fstat(fd, &stat) })
	if err == nil && stat.Mode&syscall.S_IFMT != syscall.S_IFREG {
		err = ErrNotRegular
	}
	if err != nil {
		_ = syscall.Close(fd)
		return f, 0, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return file{fd, path}, stat.Size, nil
}

func (f file) Read(p []byte) (int, error) {
	n, err := uninterrupted(func() (int, error) { return syscall.Read(f.fd, p) })
	switch {
	case err != nil:
		return 0, &fs.PathError{Op: "read", Path: f.path, Err: err}
	case n == 0:
		return 0, io.EOF
	}
	return n, nil
}

func (f file) Close() error { return syscall.Close(f.fd) }

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
