package doctor

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/skilltck/conformance/internal/base/atomicfile"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// Fix repairs each file with a fixable finding, and returns a new check of the
// same paths. One file's failure does not stop the others: the report comes
// with the error too.
func (r *Report) Fix() (*Report, error) {
	opts := r.opts
	opts.Paths = slices.Clone(opts.Paths)
	var fixed []Finding
	err := r.eachChange(func(c *change) error {
		if err := c.apply(); err != nil {
			return err
		}
		fixed = append(fixed, c.mends...)
		for i, path := range opts.Paths {
			if c.renameTo != "" && filepath.Clean(path) == filepath.Clean(c.location) {
				opts.Paths[i] = c.renameTo
			}
		}
		return nil
	})
	if fixed == nil {
		return r, err
	}
	after, checkErr := check(opts)
	if checkErr != nil {
		return r, errors.Join(err, checkErr)
	}
	after.Fixed = fixed
	return after, err
}

// Diff returns what [Report.Fix] would do as a patch in git's form, and writes
// nothing. The patch holds the files' text as it is, control characters too.
func (r *Report) Diff() (string, error) {
	var patch strings.Builder
	err := r.eachChange(func(c *change) error {
		patch.WriteString(c.diff())
		return nil
	})
	return patch.String(), err
}

// change is the repair of one file, not yet made.
type change struct {
	location      string
	renameTo      string // the new location, if it has one
	before, after []byte
	mends         []Finding
}

// eachChange plans one file's repair at a time, and gathers the errors.
func (r *Report) eachChange(use func(*change) error) (errs error) {
	planned := ""
	for _, finding := range r.Findings {
		if finding.Fixable && finding.Location != planned {
			planned = finding.Location
			c, err := r.plan(finding)
			if err == nil {
				err = use(c)
			}
			errs = errors.Join(errs, err)
		}
	}
	return errs
}

// plan takes a file's first fixable finding, which is its name's if that is one.
func (r *Report) plan(first Finding) (*change, error) {
	c := &change{location: first.Location}
	if first.Rule == rule.FileNameCase.ID {
		dir, _ := filepath.Split(c.location)
		c.renameTo, c.mends = dir+skillmd.FileName, []Finding{first}
	}
	var err error
	if c.before, err = textfile.Read(c.location, skillmd.MaxSize); err != nil {
		return nil, err
	}
	after, mended := skillmd.Repair(c.before, r.opts.Ignore...)
	for _, finding := range mended {
		finding.Location = c.location
		c.mends = append(c.mends, finding)
	}
	c.after = after
	return c, nil
}

func (c *change) apply() error {
	if c.renameTo != "" {
		if rival := rivalOf(c.location); rival != "" {
			return fmt.Errorf("cannot rename %s: %s exists", c.location, rival)
		}
	}
	if !bytes.Equal(c.before, c.after) {
		if err := atomicfile.Write(c.location, c.after); err != nil {
			return err
		}
	}
	if c.renameTo != "" {
		return os.Rename(c.location, c.renameTo)
	}
	return nil
}

// diff shows UTF-16 as UTF-8, under a note that says so.
func (c *change) diff() string {
	from := plain.Line(portablePath(c.location))
	to := from
	if c.renameTo != "" {
		to = plain.Line(portablePath(c.renameTo))
	}
	var b strings.Builder
	before, after := c.before, c.after
	if text, encoding, _ := textfile.Decode(before); encoding == textfile.UTF16LE || encoding == textfile.UTF16BE {
		before = text
		var becomes textfile.Encoding
		if after, becomes, _ = textfile.Decode(after); becomes != encoding {
			fmt.Fprintf(&b, "# %s is saved again as UTF-8, which a patch cannot show\n", from)
		}
	}
	// The first line of the library's diff is a header of its own.
	_, hunks, changed := bytes.Cut(diff.Diff(label("a/"+from), before, label("b/"+to), after), []byte("\n"))
	if changed || to != from {
		fmt.Fprintf(&b, "diff --git a/%s b/%s\n", from, to)
	}
	if to != from {
		fmt.Fprintf(&b, "rename from %s\nrename to %s\n", from, to)
	}
	b.Write(hunks)
	return b.String()
}

// label ends a name that has a space with a tab, by which patch finds its end.
func label(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

// portablePath returns a location with forward slashes, and relative to the
// working folder if it lies in it, as patches and code hosts want.
func portablePath(location string) string {
	if filepath.IsAbs(location) {
		here, _ := os.Getwd()
		if relative, err := filepath.Rel(here, location); err == nil && filepath.IsLocal(relative) {
			location = relative
		}
	}
	return filepath.ToSlash(location)
}
