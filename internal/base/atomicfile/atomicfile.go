// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// Write puts data at path, making its folder if need be. A reader sees the old
// content or the new, never a part. An existing file keeps its mode and owner,
// and a symlink stays a link to the rewritten file. What [IsStream] is added to.
func Write(path string, data []byte) (err error) {
	if IsStream(path) {
		err = writeStream(path, data)
	} else {
		err = replace(target(path), data)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, textfile.Cause(err)) // without the temporary file's name
	}
	return nil
}

// target returns the file that path leads to, whether or not that exists yet.
func target(path string) string {
	const maxLinks = 40
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(next) {
			next = filepath.Join(dir, next)
		}
		path = next
	}
	return path
}

func replace(path string, data []byte) error {
	old, _ := os.Stat(path)
	if old != nil && old.IsDir() {
		return syscall.EISDIR
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	temp := filepath.Join(dir, ".skilltck-"+rand.Text()+".tmp")
	var f *os.File
	forget, err := scratch.Make(func() (err error) {
		f, err = os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	}, func() {
		f.Close() // Windows cannot remove an open file
		os.Remove(temp)
	})
	if err != nil {
		return err
	}
	defer forget()
	defer os.Remove(temp)
	if old != nil {
		keepOwner(f, old)
		err = f.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = f.Write(data)
	}
	if err := cmp.Or(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// Lock waits until no other process or goroutine holds the lock of a file, so
// that the caller can read, change and write it without losing another's change.
// The file need not exist, but its folder must.
func Lock(path string) (unlock func(), err error) {
	// The folder is locked, since a file that is replaced loses its lock and a lock
	// file would litter the repository. Only Windows needs one.
	dir := filepath.Dir(target(path))
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		lock = flock.New(filepath.Join(dir, ".skilltck.lock"))
	}
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil // the lock ends with its descriptor
}

// IsStream reports whether path names something that is written to and never
// replaced: a device, a pipe, or a file that our parent opened for us, as in
// "--sarif /dev/stdout >> log".
func IsStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
	descriptor := dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/")
	return !info.Mode().IsRegular() || descriptor || standardStream(path) != nil
}

// standardStream returns our stdout or stderr if path leads to it.
func standardStream(path string) *os.File {
	info, _ := os.Stat(path)
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if open, err := stream.Stat(); err == nil && os.SameFile(info, open) {
			return stream
		}
	}
	return nil
}

func writeStream(path string, data []byte) error {
	// Opened anew, the file would have a position of its own, and what is printed
	// next would overwrite data.
	if stream := standardStream(path); stream != nil {
		_, err := stream.Write(data)
		if errors.Is(err, syscall.EPIPE) {
			return nil // the reader wants no more
		}
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
