// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write puts data at path, making its folder if need be. A reader sees the old
// content or the new, never a part. An existing file keeps its mode and owner,
// and a symlink stays a link to the rewritten file. A device or pipe, such as
// /dev/stdout, is simply written to.
func Write(path string, data []byte) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		err = replace(path, data, nil)
	case info.Mode().IsRegular():
		var target string
		if target, err = filepath.EvalSymlinks(path); err == nil {
			err = replace(target, data, info)
		}
	default:
		err = os.WriteFile(path, data, 0o666)
	}
	if err == nil {
		return nil
	}
	// The temporary file's name would only confuse.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func replace(path string, data []byte, old fs.FileInfo) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	temp := filepath.Join(dir, ".skilltck-"+rand.Text()+".tmp")
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	if old != nil {
		keepOwner(f, old)
		err = f.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = f.Write(data)
	}
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(temp, path)
}
