package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/gofrs/flock"
)

// A slot is a temporary folder with one of a few names. It belongs to whoever
// holds the lock on a file in it, so one that a killed program left is free.
const (
	slotPrefix = "skilltck-box-"
	lockFile   = ".lock"
	maxSlots   = 4096
)

// Slot is like [Dir], and takes the free name with the lowest number. Runs that
// follow each other then have equal paths. There is nothing to remove after an error.
func Slot() (dir string, remove func(), err error) {
	var release func()
	create := func() (err error) {
		for number := 1; number <= maxSlots; number++ {
			dir = filepath.Join(os.TempDir(), slotPrefix+strconv.Itoa(number))
			if err = os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
			if release = claim(dir); release != nil {
				return nil
			}
			if err == nil {
				os.Remove(dir) // it goes only if nobody else has claimed it
			}
		}
		return errors.New("no folder in " + os.TempDir() + " can be locked: set TMPDIR to a local disk")
	}
	forget, err := Make(create, func() { release() })
	return dir, func() {
		release()
		forget()
	}, err
}

// Sweep removes the slots that killed programs have left.
func Sweep() {
	dirs, _ := fs.Glob(os.DirFS(os.TempDir()), slotPrefix+"*") // the pattern is well formed
	for _, dir := range dirs {
		if release := claim(filepath.Join(os.TempDir(), dir)); release != nil {
			release()
		}
	}
}

// claim locks a slot and empties it. It returns what removes the slot, or nil if
// the slot is in use or another user's.
func claim(dir string) (release func()) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || !private(info) {
		return nil
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if locked, _ := lock.TryLock(); !locked {
		return nil
	}
	// Its last owner may have removed the file between our opening and our locking it.
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	if heldErr != nil || namedErr != nil || !os.SameFile(held, named) || !empty(dir) {
		lock.Close()
		return nil
	}
	return sync.OnceFunc(func() {
		empty(dir)
		err := os.Remove(lock.Path())
		lock.Close()
		if err != nil {
			os.Remove(lock.Path()) // Windows removes no open file
		}
		os.Remove(dir)
	})
}

// empty removes all but the lock from a slot, and reports whether it could.
func empty(dir string) bool {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != lockFile {
			RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	entries, _ = os.ReadDir(dir)
	return len(entries) == 1
}
