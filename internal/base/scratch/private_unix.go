//go:build unix

package scratch

import (
	"io/fs"
	"os"
	"syscall"
)

// private reports whether a folder is ours, and closed to other users.
func private(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o077 == 0
}
