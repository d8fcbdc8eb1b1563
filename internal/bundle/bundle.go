// Package bundle copies a skill's folder or an input into a sandbox. It is the one
// place that decides what may be copied: no .git within it, no link that leaves the
// folder, and nothing but files and folders.
package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// The limits on one skill's folder, or one input.
const (
	maxBundleFiles = 20_000
	maxBundleBytes = 512 << 20
)

// A Bundle is a file, or the files of a folder, on disk.
type Bundle struct {
	Members []Member
	Digest  string // of the names and contents, so it is the same in every checkout
}

// Member is a file, a folder or a link.
type Member struct {
	Name   string // a slash path in the bundle; "." for a bundle that is one file
	From   string
	Mode   fs.FileMode
	Link   string // the target of a link
	Size   int64
	Digest string // of a file's content
}

// Gather lists a file, or a folder less the members for which leave is true. With
// an error it still returns those before it.
func Gather(from string, leave func(Member) bool) (*Bundle, error) {
	from = filetree.Real(from)
	b, sum, size := new(Bundle), sha256.New(), int64(0)
	err := filepath.WalkDir(from, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		rel, _ := filepath.Rel(from, file) // the walk stays below from
		m := Member{Name: filepath.ToSlash(rel), From: file, Mode: entry.Type()}
		if leave(m) || entry.Name() == ".git" && rel != "." {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if err := m.read(sum, maxBundleBytes-size); err != nil {
			return err
		}
		b.Members, size = append(b.Members, m), size+m.Size
		if len(b.Members) > maxBundleFiles || size > maxBundleBytes {
			return fmt.Errorf("%s has more than %d files or %s", from, maxBundleFiles, textfile.Size(maxBundleBytes))
		}
		return nil
	})
	b.Digest = hex.EncodeToString(sum.Sum(nil))
	return b, err
}

// read fills in a member, and adds it to a digest.
func (m *Member) read(sum io.Writer, room int64) (err error) {
	switch {
	case m.Mode.IsDir():
		return nil // git keeps no empty folder, so one must not change the digest
	case m.Mode&fs.ModeSymlink != 0:
		m.Link, err = os.Readlink(m.From)
		if err == nil && (filepath.IsAbs(m.Link) || !filepath.IsLocal(filepath.Join(filepath.Dir(m.Name), m.Link))) {
			err = fmt.Errorf("%s is a link that leaves the folder: put a copy in its place", m.From)
		}
	case !m.Mode.IsRegular():
		err = fmt.Errorf("%s is neither a file nor a folder", m.From)
	default:
		own := sha256.New()
		m.Size, err = m.copyTo(io.MultiWriter(sum, own), room+1)
		m.Digest = fmt.Sprintf("%.16x", own.Sum(nil))
	}
	fmt.Fprintf(sum, "\n%q %q %d\n", m.Name, m.Link, m.Size)
	return err
}

func (m *Member) copyTo(w io.Writer, most int64) (int64, error) {
	file, err := os.Open(m.From)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	m.Mode = info.Mode()
	return io.Copy(w, io.LimitReader(file, most))
}

// Place copies a bundle to a path below a root, over whatever is there.
func (b *Bundle) Place(root *os.Root, to string) error {
	for _, m := range b.Members {
		if err := m.Place(root, path.Join(to, m.Name)); err != nil {
			return err
		}
	}
	return nil
}

// Place copies the member to a path below a root.
func (m Member) Place(root *os.Root, name string) error {
	if m.Mode.IsDir() {
		return root.MkdirAll(name, 0o755)
	}
	if err := makeRoom(root, name); err != nil {
		return err
	}
	if m.Link != "" {
		return root.Symlink(m.Link, name)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, m.Mode.Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = m.copyTo(file, math.MaxInt64)
	return errors.Join(err, file.Close())
}

// makeRoom clears a path for a new file, so that no link or pipe there is written through.
func makeRoom(root *os.Root, name string) error {
	return errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.RemoveAll(name))
}

// WriteFile writes a file below a root, over whatever is there.
func WriteFile(root *os.Root, name, content string) error {
	if err := makeRoom(root, name); err != nil {
		return err
	}
	return root.WriteFile(name, []byte(content), 0o644)
}

// Paths is the choice to leave out these slash paths.
func Paths(names ...string) func(Member) bool {
	names = slices.Sorted(slices.Values(names))
	return func(m Member) bool {
		_, found := slices.BinarySearch(names, m.Name)
		return found
	}
}
