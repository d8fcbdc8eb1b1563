package resultlog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/skilltck/conformance/internal/base/atomicfile"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/format/markdown"
	"github.com/skilltck/conformance/judge/internal/repo"
)

const maxLogSize = 64 << 20

// An editor changes the user's Markdown files, and goes on after one that it
// cannot change.
type editor struct {
	changed []string
	errs    []error
	root    string // no file outside this folder is written, unless it is ""
}

// edit changes a file in its own encoding and line ends, and reports whether
// that went well. A missing file starts as the title, unless that is "".
func (e *editor) edit(path, title string, change func(*markdown.Document) error) bool {
	changed, err := false, confine(e.root, path)
	if err == nil {
		changed, err = editFile(path, title, change)
	}
	if err != nil {
		e.errs = append(e.errs, fmt.Errorf("%s is left as it was: %w", path, textfile.Cause(err)))
	}
	if changed && !slices.Contains(e.changed, path) {
		e.changed = append(e.changed, path)
	}
	return err == nil
}

// confine returns an error for a path on which a link would lead a write out of a folder.
func confine(root, path string) error {
	_, linkErr := os.Readlink(path)
	_, statErr := os.Stat(path)
	name, inside := repo.Within(root, path)
	leadsNowhere := linkErr == nil && statErr != nil
	if root != "" && (!inside || leadsNowhere || strings.Contains("/"+name, "/.git/")) {
		return errors.New("a link leads it out of the repository: put a file in its place")
	}
	return nil
}

// rootOf returns the repository that holds a folder. If a link leads the folder out
// of it, the user has named that link, since its tests were read.
func rootOf(dir string) string {
	if root := new(repo.Finder).Repository(filepath.Join(dir, repo.Log)); repo.Holds(root, dir) {
		return root
	}
	return dir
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
