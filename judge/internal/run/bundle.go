package run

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
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/ask"
)

// The limits on one skill's folder, or one input.
const (
	maxBundleFiles = 20_000
	maxBundleBytes = 512 << 20
)

// A bundle is the files on disk of a skill or an input.
type bundle struct {
	members []member
	digest  string // of the names and contents, so it is the same in every checkout
	marks   marks  // for a skill
}

type member struct {
	name string // a slash path in the bundle; "." for a bundle that is one file
	from string
	mode fs.FileMode
	link string // the target of a link
}

// Library reads each skill and input once for a whole run. The zero value is ready.
type Library struct{ bundles sync.Map }

func (l *Library) once(key string, read func() (*bundle, error)) (*bundle, error) {
	get, _ := l.bundles.LoadOrStore(key, sync.OnceValues(read))
	return get.(func() (*bundle, error))()
}

func (l *Library) input(file File) (*bundle, error) {
	return l.once("input "+file.From+"\x00"+strings.Join(file.Leave, "\x00"), func() (*bundle, error) { return gather(file.From, file.Leave) })
}

// skill gives a skill's files less its SKILL.md, which is written from its text.
func (l *Library) skill(skill Skill) (*bundle, error) {
	skill.Beside = nil // those are bundles of their own, so the skill is one with them or without
	return l.once(string(JSON(skill)), func() (*bundle, error) {
		text, err := skill.text()
		if err != nil {
			return nil, err
		}
		b := new(bundle)
		if !skill.Bare {
			b, err = gather(skill.Dir, append([]string{skillFile}, skill.Leave...))
		}
		if err != nil {
			return nil, fmt.Errorf("cannot install the skill %s: %w", skill.Name, err)
		}
		b.digest, b.marks = ask.Digest(string(JSON([]string{skill.Name, skill.Plugin, text, b.digest}))), marksOf(text)
		return b, nil
	})
}

// gather lists a file, or a folder less some paths and less any git history.
func gather(from string, leave []string) (*bundle, error) {
	from, leave = filetree.Real(from), slices.Sorted(slices.Values(leave))
	b, sum, size := new(bundle), sha256.New(), int64(0)
	err := filepath.WalkDir(from, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		rel, _ := filepath.Rel(from, file) // the walk stays below from
		m := member{name: filepath.ToSlash(rel), from: file, mode: entry.Type()}
		if _, left := slices.BinarySearch(leave, m.name); left || entry.Name() == ".git" {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		n, err := m.read(sum, maxBundleBytes-size)
		b.members, size = append(b.members, m), size+n
		if err == nil && (len(b.members) > maxBundleFiles || size > maxBundleBytes) {
			return fmt.Errorf("%s has more than %d files or %s", from, maxBundleFiles, textfile.Size(maxBundleBytes))
		}
		return err
	})
	b.digest = hex.EncodeToString(sum.Sum(nil))
	return b, err
}

// read adds a member to a digest, and returns its size.
func (m *member) read(sum io.Writer, room int64) (size int64, err error) {
	switch {
	case m.mode.IsDir():
		return 0, nil // git keeps no empty folder, so one must not change the digest
	case m.mode&fs.ModeSymlink != 0:
		m.link, err = os.Readlink(m.from)
		if err == nil && (filepath.IsAbs(m.link) || !filepath.IsLocal(filepath.Join(filepath.Dir(m.name), m.link))) {
			err = fmt.Errorf("%s is a link that leaves the folder: put a copy in its place", m.from)
		}
	case !m.mode.IsRegular():
		err = fmt.Errorf("%s is neither a file nor a folder", m.from)
	default:
		size, err = m.copyTo(sum, room+1)
	}
	fmt.Fprintf(sum, "\n%q %q %d\n", m.name, m.link, size)
	return size, err
}

func (m *member) copyTo(w io.Writer, most int64) (int64, error) {
	file, err := os.Open(m.from)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	m.mode = info.Mode()
	return io.Copy(w, io.LimitReader(file, most))
}

// place copies a bundle to a path below a root, over whatever is there.
func (b *bundle) place(root *os.Root, to string) error {
	for _, m := range b.members {
		if err := m.place(root, path.Join(to, m.name)); err != nil {
			return err
		}
	}
	return nil
}

func (m member) place(root *os.Root, name string) error {
	if m.mode.IsDir() {
		return root.MkdirAll(name, 0o755)
	}
	if err := makeRoom(root, name); err != nil {
		return err
	}
	if m.link != "" {
		return root.Symlink(m.link, name)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, m.mode.Perm()|0o600)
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

func writeFile(root *os.Root, name, content string) error {
	if err := makeRoom(root, name); err != nil {
		return err
	}
	return root.WriteFile(name, []byte(content), 0o644)
}

// placeFiles copies inputs below a root.
func (l *Library) placeFiles(root *os.Root, files []File) error {
	for _, file := range files {
		if err := l.placeFile(root, file); err != nil {
			return fmt.Errorf("cannot put %s in the workspace: %w", file.To, err)
		}
	}
	return nil
}

func (l *Library) placeFile(root *os.Root, file File) error {
	if file.From == "" {
		return writeFile(root, file.To, file.Content)
	}
	b, err := l.input(file)
	if err != nil {
		return err
	}
	return b.place(root, file.To)
}

// Digest identifies all that an agent finds in a setup, wherever it is checked out.
func (l *Library) Digest(setup Setup) (string, error) {
	parts := []any{setup.Instructions, setup.Env}
	files := slices.Concat(setup.Files, setup.Plugins)
	if setup.AsTyped {
		parts = append(parts, "as typed")
	}
	for _, skill := range setup.Skills {
		b, err := l.skill(skill)
		if err != nil {
			return "", err
		}
		parts, files = append(parts, b.digest), append(files, skill.Beside...)
	}
	if setup.Scaffold != "" {
		files = append(files, File{From: setup.Scaffold})
	}
	for _, file := range files {
		parts = append(parts, file.To, file.Content)
		if file.From == "" {
			continue
		}
		b, err := l.input(file)
		if err != nil {
			return "", err
		}
		parts = append(parts, b.digest)
	}
	return fmt.Sprintf("%x", sha256.Sum256(JSON(parts))), nil
}
