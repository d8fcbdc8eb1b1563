package resultlog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gofrs/flock"

	"github.com/skilltck/conformance/internal/base/atomicfile"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/format/markdown"
)

const maxLogSize = 64 << 20

// An editor changes the user's Markdown files, and goes on after one that it
// cannot change.
type editor struct {
	changed []string
	errs    []error
}

// edit changes a file in its own encoding and line ends, and reports whether
// that went well. A missing file starts as the title, unless that is "".
func (e *editor) edit(path, title string, change func(*markdown.Document) error) bool {
	changed, err := editFile(path, title, change)
	if err != nil {
		e.errs = append(e.errs, fmt.Errorf("%s is left as it was: %w", path, textfile.Cause(err)))
	}
	if changed && !slices.Contains(e.changed, path) {
		e.changed = append(e.changed, path)
	}
	return err == nil
}

func editFile(path, title string, change func(*markdown.Document) error) (changed bool, err error) {
	lock := folderLock(filepath.Dir(path))
	if err := lock.Lock(); err != nil {
		return false, err
	}
	defer lock.Close()
	data, err := textfile.Read(path, maxLogSize)
	isNew := errors.Is(err, fs.ErrNotExist) && title != ""
	if isNew {
		data = []byte("# " + plain.Markdown(title) + "\n")
	} else if err != nil {
		return false, err
	}
	text, encoding, err := textfile.Decode(data)
	if err != nil {
		return false, err
	}
	doc, err := markdown.Parse(string(text))
	if err == nil {
		err = change(doc)
	}
	if err != nil || doc.String() == string(text) {
		return false, err
	}
	err = atomicfile.Write(path, textfile.Encode(doc.String(), encoding))
	return err == nil, err
}

// folderLock locks the folder, since a file that is replaced loses its lock and
// a lock file would litter the repository. Only Windows needs one.
func folderLock(dir string) *flock.Flock {
	if runtime.GOOS == "windows" {
		return flock.New(filepath.Join(dir, ".skilltck.lock"))
	}
	return flock.New(dir, flock.SetFlag(os.O_RDONLY))
}
