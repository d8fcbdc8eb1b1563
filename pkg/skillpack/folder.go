package skillpack

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// loadFolder converts a skill folder to a package.
func loadFolder(dir string) (*Package, error) {
	w := newWalker(dir)
	entries, err := os.ReadDir(w.root)
	if err != nil {
		return nil, err
	}
	// The listing, unlike an open, tells SKILL.md from skill.md on every system.
	if !discover.HoldsSkill(entries) {
		w.Add(rule.PackageDocument.At(0, 0, "the folder has no SKILL.md",
			"name the folder of one skill; letter case matters"))
		return w.finish(dir)
	}
	if file, info := w.follow(skillmd.FileName, filepath.Join(w.root, skillmd.FileName)); info != nil {
		w.skillFile(file)
	}
	w.folder(".", []string{w.root})
	return w.finish(filepath.Join(dir, skillmd.FileName))
}

// skillFile takes the document's keys from the frontmatter, and its
// instructions from the body.
func (b *builder) skillFile(path string) {
	file, err := skillmd.Read(path)
	if faults, ok := errors.AsType[diag.List](err); ok {
		for _, fault := range faults {
			fault.Location = "" // which is the real path, and not the user's
			b.Add(fault)
		}
		return
	}
	root := b.Load([]byte(file.Frontmatter), rule.PackageDocument) // which has parsed once
	b.header(root)
	b.pack.Instructions = strings.Trim(file.Body, " \t\n")

	// A frontmatter key that has the name of a key of the document gives way.
	for _, pair := range root.Pairs {
		if key := pair.Key; key.Text == keyInstructions || key.Text == keyResources {
			key.Text = "frontmatter." + key.Text
		}
	}
	b.fields = b.canonicalFields(root)
	b.fields[keyInstructions] = norm.NFC.String(b.pack.Instructions)
}

// The limits of one folder. Links count each time that they are followed.
const (
	maxEntries = 100_000
	maxDepth   = 100
	maxBytes   = 1 << 30
)

// walker hashes the files of a skill folder into a builder.
type walker struct {
	*builder
	root    string // the real path of the folder
	entries int    // how many more may be read
	bytes   int64  // likewise
	stopped bool
}

func newWalker(dir string) *walker {
	w := &walker{builder: newBuilder(), entries: maxEntries, bytes: maxBytes}
	w.dir, w.root = dir, filetree.Real(dir)
	return w
}

func (w *walker) stop(name, message string) {
	w.reportFile(name, rule.PackageLimit, message, "move what the skill does not need out of its folder")
	w.stopped = true
}

func (w *walker) unreadable(name string, err error) {
	w.reportFile(name, rule.PackageResource, fmt.Sprintf("cannot read %s: %v", quote(name), textfile.Cause(err)),
		"mend it or remove it")
}

// folder reads the folder called name. trail is the real path of each folder
// from the root down to this one.
func (w *walker) folder(name string, trail []string) {
	if len(trail) > maxDepth {
		w.stop(name, fmt.Sprintf("folders are nested more than %d deep", maxDepth))
		return
	}
	here := trail[len(trail)-1]
	entries, err := os.ReadDir(here)
	if err != nil {
		w.unreadable(name, err)
	}
	for _, entry := range entries {
		child := path.Join(name, entry.Name())
		switch w.entries--; {
		case w.stopped:
			return
		case w.entries < 0:
			w.stop(child, fmt.Sprintf("the skill has more than %d files and folders", maxEntries))
		case child != skillmd.FileName && !strings.HasPrefix(entry.Name(), "."):
			w.entry(child, filepath.Join(here, entry.Name()), trail)
		}
	}
}

func (w *walker) entry(name, file string, trail []string) {
	file, info := w.follow(name, file)
	switch {
	case info == nil:
	case info.IsDir() && slices.Contains(trail, file):
		w.reportFile(name, rule.PackageLink, "the link "+quote(name)+" leads back to a folder that holds it",
			"remove the link")
	case info.IsDir():
		w.folder(name, append(trail, file))
	case !info.Mode().IsRegular():
		w.reportFile(name, rule.PackageResource, quote(name)+" is not a regular file", "remove it")
	case info.Size() > w.bytes:
		w.stop(name, fmt.Sprintf("the resources are larger than %d GiB together", maxBytes>>30))
	default:
		w.bytes -= info.Size()
		if digest, err := hashFile(file, info.Size()); err != nil {
			w.unreadable(name, err)
		} else {
			w.addResource(resource{written: name, digest: digest})
		}
	}
}

// follow returns the real path of a file in a real folder, and what it is. The
// info is nil after a fault, such as a link that leaves the skill's folder.
func (w *walker) follow(name, file string) (string, fs.FileInfo) {
	info, err := os.Lstat(file)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if file, err = filepath.EvalSymlinks(file); err != nil {
			w.reportFile(name, rule.PackageLink, "the link "+quote(name)+" leads to nothing", "mend it or remove it")
			return "", nil
		}
		if inside, err := filepath.Rel(w.root, file); err != nil || !filepath.IsLocal(inside) {
			w.reportFile(name, rule.PackageLink, "the link "+quote(name)+" leaves the skill's folder",
				"copy what it leads to into the folder")
			return "", nil
		}
		info, err = os.Lstat(file)
	}
	if err != nil {
		w.unreadable(name, err)
	}
	return file, info
}

func hashFile(file string, size int64) ([]byte, error) {
	f, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0) // in case it is a FIFO by now
	if err != nil {
		return nil, err
	}
	defer f.Close()
	h := sha256.New()
	n, err := io.Copy(h, io.LimitReader(f, size+1))
	if err == nil && n != size {
		err = errors.New("it changed while it was being read")
	}
	return h.Sum(nil), err
}
