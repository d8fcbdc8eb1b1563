// Package filetree lists the files below a folder. Unlike filepath.WalkDir it
// enters linked folders, whose files would otherwise be dropped in silence.
package filetree

import (
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// Files gives each path below root that is not a folder, by name, and each
// folder that cannot be read with its error. It does not enter node_modules or
// .git.
//
// A real folder is read once. Linked folders come last, so that one which is
// also reached directly keeps its own path. A link to a folder above root is a
// cycle, and is passed over.
func Files(root string) iter.Seq2[string, error] { return FilesExcept(root, Ignored) }

// FilesExcept is Files with another test for the names to pass by.
func FilesExcept(root string, skip func(name string) bool) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		w := walker{yield: yield, skip: skip, seen: map[string]bool{}, pending: []string{root}}
		for dir := Real(root); dir != filepath.Dir(dir); {
			dir = filepath.Dir(dir)
			w.seen[dir] = true
		}
		for i := 0; i < len(w.pending); i++ {
			if !w.folder(w.pending[i], Real(w.pending[i])) {
				return
			}
		}
	}
}

type walker struct {
	yield   func(string, error) bool
	skip    func(name string) bool
	seen    map[string]bool // by real path
	pending []string        // the root, and the linked folders
}

// folder reports whether the caller wants more.
func (w *walker) folder(dir, resolved string) bool {
	if w.seen[resolved] {
		return true
	}
	w.seen[resolved] = true
	entries, err := os.ReadDir(dir)
	more := err == nil || w.yield(dir, err)
	for i := 0; more && i < len(entries); i++ {
		name := entries[i].Name()
		switch path := filepath.Join(dir, name); {
		case w.skip(name):
		case entries[i].IsDir():
			more = w.folder(path, filepath.Join(resolved, name))
		case !entries[i].Type().IsRegular() && IsFolder(path):
			w.pending = append(w.pending, path)
		default:
			more = w.yield(path, nil)
		}
	}
	return more
}

// Real gives the same path for every way to a file: absolute, and with no
// symlinks. The file need not exist.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	} else if dir := filepath.Dir(path); dir != path {
		path = filepath.Join(Real(dir), filepath.Base(path))
	}
	if !filepath.IsAbs(path) {
		here, _ := syscall.Getwd() // unlike os.Getwd, it has no links in it, except on Windows
		if runtime.GOOS == "windows" {
			here, _ = filepath.EvalSymlinks(here)
		}
		path = filepath.Join(here, path)
	}
	return path
}

// Ignored reports whether a folder of this name is never entered.
func Ignored(name string) bool { return name == "node_modules" || name == ".git" }

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Exists reports whether a path leads to a file or folder. A broken link does not.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Repository returns the root of the git checkout that holds a folder, or "". The
// result is relative if dir is, and no link is followed.
func Repository(dir string) string {
	for ; ; dir = filepath.Join(dir, "..") {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return filepath.Clean(dir)
		}
		if abs, err := filepath.Abs(dir); err != nil || abs == filepath.Dir(abs) {
			return ""
		}
	}
}
