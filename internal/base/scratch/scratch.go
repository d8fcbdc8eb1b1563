// Package scratch keeps a list of what must not outlive the program: temporary
// files, temporary folders and children. Their owners clear them away as usual,
// and [Abandon] does it when a signal leaves no time for that.
package scratch

import (
	"container/list"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

var (
	making sync.RWMutex // Abandon takes it for good, so that nothing more is made
	mu     sync.Mutex   // guards undos
	undos  list.List    // of func(), the newest first
)

// Make calls create and, unless that fails, keeps undo until forget is called.
func Make(create func() error, undo func()) (forget func(), err error) {
	making.RLock()
	defer making.RUnlock()
	if err := create(); err != nil {
		return func() {}, err
	}
	mu.Lock()
	defer mu.Unlock()
	entry := undos.PushFront(undo)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		undos.Remove(entry)
	}, nil
}

// Dir makes a temporary folder whose name starts with prefix. It is safe to call
// remove after an error, and more than once.
func Dir(prefix string) (dir string, remove func(), err error) {
	var made string
	create := func() (err error) {
		made, err = os.MkdirTemp("", prefix)
		return err
	}
	undo := func() { RemoveAll(made) }
	forget, err := Make(create, undo)
	return made, func() {
		undo()
		forget()
	}, err
}

// RemoveAll removes a folder. It tries more than once, since someone may still be writing in dir, or
// may have made a folder in it read-only.
func RemoveAll(dir string) {
	for try := 0; try < 5 && os.RemoveAll(dir) != nil; try++ {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700) // nothing more can be done if this fails
			}
			return nil
		})
	}
}

// Abandon undoes all that is on the list. The program must exit next: from here
// on, whoever makes or forgets anything waits for ever.
func Abandon() {
	making.Lock()
	mu.Lock()
	for entry := undos.Front(); entry != nil; entry = entry.Next() {
		entry.Value.(func())()
	}
}
