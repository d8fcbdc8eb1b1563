// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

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
