package filetree

import (
	"os"
	"path/filepath"
)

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
