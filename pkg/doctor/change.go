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
			if filepath.Clean(path) == filepath.Clean(c.from) {
				opts.Paths[i] = c.to
			}
		}
		return nil
	})
	if fixed == nil {
		return r, err
	}
	after, checkErr := Check(opts)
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
		c.diff(&patch)
		return nil
	})
	return patch.String(), err
}

// change is the repair of one file, not yet made.
type change struct {
	from, to      string // its locations, which differ if it is renamed
	before, after []byte
	mends         []Finding
}

// eachChange plans one file's repair at a time, and gathers the errors.
func (r *Report) eachChange(use func(*change) error) (errs error) {
	planned := ""
	for _, first := range r.Findings {
		if !first.Fixable || first.Location == planned {
			continue
		}
		planned = first.Location
		before, err := textfile.Read(planned, skillmd.MaxSize)
		c := &change{from: planned, to: planned, before: before}
		c.after, c.mends = skillmd.Repair(before, r.opts.Ignore...)
		if first.Rule == rule.FileNameCase.ID { // which comes first if a file has it
			dir, _ := filepath.Split(planned)
			c.to, c.mends = dir+skillmd.FileName, slices.Insert(c.mends, 0, first)
		}
		for i := range c.mends {
			c.mends[i].Location = planned
		}
		if err == nil {
			err = use(c)
		}
		errs = errors.Join(errs, err)
	}
	return errs
}

func (c *change) apply() (err error) {
	if c.to != c.from && rivalOf(c.from) != "" {
		return fmt.Errorf("cannot rename %s: %s exists", c.from, rivalOf(c.from))
	}
	if !bytes.Equal(c.before, c.after) {
		err = atomicfile.Write(c.from, c.after)
	}
	if err == nil && c.to != c.from {
		err = os.Rename(c.from, c.to)
	}
	return err
}

// diff shows UTF-16 as UTF-8, under a note that says so.
func (c *change) diff(b *strings.Builder) {
	from, to := plain.Line(portablePath(c.from)), plain.Line(portablePath(c.to))
	before, after := c.before, c.after
	if text, encoding, _ := textfile.Decode(before); encoding == textfile.UTF16LE || encoding == textfile.UTF16BE {
		before = text
		var becomes textfile.Encoding
		if after, becomes, _ = textfile.Decode(after); becomes != encoding {
			fmt.Fprintf(b, "# %s is saved again as UTF-8, which a patch cannot show\n", from)
		}
	}
	// The first line of the library's diff is a header of its own.
	_, hunks, changed := bytes.Cut(diff.Diff(label("a/"+from), before, label("b/"+to), after), []byte("\n"))
	if changed || to != from {
		fmt.Fprintf(b, "diff --git a/%s b/%s\n", from, to)
	}
	if to != from {
		fmt.Fprintf(b, "rename from %s\nrename to %s\n", from, to)
	}
	b.Write(hunks)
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
