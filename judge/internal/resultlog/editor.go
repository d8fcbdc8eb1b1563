package resultlog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
// that went well. A missing file starts with the given text, unless that is "".
func (e *editor) edit(path, start string, change func(*markdown.Document)) bool {
	err := e.rewrite(path, start, change)
	if err != nil {
		e.errs = append(e.errs, fmt.Errorf("%s is left as it was: %w", path, textfile.Cause(err)))
	}
	return err == nil
}

func (e *editor) rewrite(path, start string, change func(*markdown.Document)) error {
	if err := confine(e.root, path); err != nil {
		return err
	}
	if start != "" {
		_ = os.MkdirAll(filepath.Dir(path), 0o755) // taking the lock reports a folder that is missing
	}
	unlock, err := atomicfile.Lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	data, err := textfile.Read(path, maxLogSize)
	if errors.Is(err, fs.ErrNotExist) && start != "" {
		data = []byte(start)
	} else if err != nil {
		return err
	}
	text, encoding, err := textfile.Decode(data)
	if err != nil {
		return err
	}
	doc, err := markdown.Parse(string(text))
	if err != nil {
		return err
	}
	if change(doc); doc.String() == string(text) {
		return nil
	}
	err = atomicfile.Write(path, textfile.Encode(doc.String(), encoding))
	if err == nil && !slices.Contains(e.changed, path) {
		e.changed = append(e.changed, path)
	}
	return err
}

func heading(title string) string { return "# " + plain.Markdown(title) + "\n" }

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
