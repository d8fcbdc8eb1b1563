package atomicfile

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
)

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
