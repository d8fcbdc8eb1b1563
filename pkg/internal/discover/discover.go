// Package discover walks the folders that may hold skills. The inventory and
// doctor both use it, so they see the same files in the same order.
package discover

import (
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// MaxDepth is how many folders deep below a root the walk goes.
const MaxDepth = 64

// Kind says what an entry is.
type Kind int

// The kinds.
const (
	Skill    Kind = iota // anything named SKILL.md
	Miscased             // a file with that name in another letter case
	YAML                 // a .yaml or .yml file
	Other                // a root that is a file of none of these kinds
	Fault                // a root, folder or link that cannot be followed

	// Only a [Search] with Repository gives these.
	Stray    // a file that lies where a skill's folder or its SKILL.md should
	Manifest // a plugin's or a marketplace's manifest
)

// Entry is one thing that the walk found.
type Entry struct {
	Kind     Kind
	Location string           // as reached from the root
	Real     string           // absolute, with no symlinks
	IsRoot   bool             // the user named it
	InSkill  bool             // a SKILL.md lies beside or above it
	Depth    int              // how many folders lie between the root and the file
	Beside   []fs.DirEntry    // the entries of its folder, in a search of a Repository
	Outer    string           // for a skill inside another, the SKILL.md of the nearest one above
	Plugin   string           // the real folder of the plugin that holds it, in a search of a Repository
	Fault    *diag.Diagnostic // for the kind Fault
}

// Search holds the choices of a walk. Below a root that one of them would pass
// by, it passes by nothing.
type Search struct {
	// Skip, if it is not nil, tells which files and folders to pass by.
	Skip func(location string) bool
	// Repository reads the folders as an author's, and not as a client's: it passes
	// by what git ignores, and gives the kinds Stray and Manifest too.
	Repository bool
}

// Map applies f to the entries under roots: the roots in their order, and within one,
// paths compared segment by segment and bytewise. It follows symlinks, gives each real
// file once, and does not enter node_modules or .git. It calls f on several goroutines
// while the walk goes on, but the results are in the entries' order, whatever the timing.
func Map[T any](s Search, roots []string, f func(Entry) T) (results []*T) {
	todo := make(chan func(), 256) // so that the walk seldom waits
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			for do := range todo {
				do()
			}
		})
	}
	w := walker{Search: s, seen: map[visit]bool{}, emit: func(entry Entry) {
		result := new(T)
		results = append(results, result)
		todo <- func() { *result = f(entry) }
	}}
	for _, root := range roots {
		w.root(root)
	}
	close(todo)
	workers.Wait()
	return results
}

// Walk gives the entries of the zero [Search].
func Walk(roots []string) iter.Seq[Entry] {
	entries := Map(Search{}, roots, func(e Entry) Entry { return e })
	return slices.Values(slice.Map(entries, func(e *Entry) Entry { return *e }))
}

type walker struct {
	Search
	skips   bool            // false below a root that Skip would pass by
	ignored map[string]bool // the locations below the current root that git ignores
	emit    func(Entry)
	seen    map[visit]bool
}

// visit has a kind, so that a link named skill.md does not use up the visit of a SKILL.md.
type visit struct {
	real string
	kind Kind
}

// first reports whether a file or folder is new to the walk as this kind of thing.
func (w *walker) first(e Entry) bool {
	seen := w.seen[visit{e.Real, e.Kind}]
	w.seen[visit{e.Real, e.Kind}] = true
	return !seen
}

// join does not clean, which would give link/.. another meaning.
func join(dir, name string) string {
	switch {
	case dir == ".":
		return name
	case os.IsPathSeparator(dir[len(dir)-1]):
		return dir + name
	}
	return dir + string(filepath.Separator) + name
}

func (w *walker) fault(d diag.Diagnostic) {
	w.emit(Entry{Kind: Fault, Location: d.Location, Fault: &d})
}

func (w *walker) root(root string) {
	e := Entry{Kind: kindOf(filepath.Base(root)), Location: root, Real: filetree.Real(root)}
	info, err := os.Stat(root)
	if _, linkErr := os.Readlink(root); err != nil && (linkErr != nil || e.Kind != Skill) {
		w.fault(rule.RootMissing.In(root, "this path cannot be searched: "+textfile.Cause(err).Error(), "check the path"))
		return
	}
	if clean := filepath.Clean(root); filetree.Real(clean) == e.Real {
		e.Location = clean
	}
	e.Plugin = w.pluginAbove(e.Real)
	if err == nil && info.IsDir() {
		w.ignored = map[string]bool{}
		w.skips = w.Skip != nil && !w.Skip(e.Location)
		w.folder(e)
		return
	}
	if w.Repository && authorsKind(filepath.Dir(e.Real), filepath.Base(root), true) == Manifest {
		e.Kind = Manifest
	}
	e.IsRoot, e.InSkill = true, e.Kind == Miscased && belowSkill(e.Real)
	if w.first(e) {
		w.emit(e)
	}
}

// belowSkill reports whether a SKILL.md lies beside or above an absolute path.
// It reads the folders, since some systems open a file by any letter case.
func belowSkill(path string) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if entries, _ := os.ReadDir(dir); HoldsSkill(entries) {
			return true
		}
	}
	return false
}

// HoldsSkill reports whether a folder's entries have one named exactly SKILL.md.
func HoldsSkill(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == skillmd.FileName })
}

func kindOf(name string) Kind {
	switch ext := filepath.Ext(name); {
	case name == skillmd.FileName:
		return Skill
	case strings.EqualFold(name, skillmd.FileName):
		return Miscased
	case strings.EqualFold(ext, ".yaml"), strings.EqualFold(ext, ".yml"):
		return YAML
	}
	return Other
}

// folder reads a folder, whose entry holds what the walk has passed on its way there.
func (w *walker) folder(dir Entry) {
	dir.Kind = Other
	if !w.first(dir) {
		return
	}
	if dir.Depth > MaxDepth {
		message := fmt.Sprintf("the folder is more than %d levels deep", MaxDepth)
		w.fault(rule.FolderUnreadable.In(dir.Location, message, "name a root nearer to it"))
		return
	}
	entries, err := os.ReadDir(dir.Location)
	if err != nil {
		message := "the folder cannot be read: " + textfile.Cause(err).Error()
		w.fault(rule.FolderUnreadable.In(dir.Location, message, "give your user the right to read it"))
	}
	skill := dir.Outer
	if HoldsSkill(entries) {
		dir.InSkill, skill = true, join(dir.Location, skillmd.FileName)
	}
	if w.Repository {
		w.learn(&dir, entries)
	}
	for _, entry := range entries {
		w.entry(dir, entry, skill)
	}
}

// entry takes one entry of dir, and the nearest SKILL.md in dir or above it.
func (w *walker) entry(dir Entry, entry fs.DirEntry, skill string) {
	name, isDir, isLink := entry.Name(), entry.IsDir(), entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0
	e := dir
	e.Kind = kindOf(name)
	if e.Kind == Other && w.Repository && !isDir {
		e.Kind = authorsKind(dir.Real, name, e.InSkill)
	}
	if filetree.Ignored(name) || e.Kind == Other && !isDir && !isLink {
		return
	}
	e.Location, e.Real = join(dir.Location, name), join(dir.Real, name)
	if w.ignored[e.Location] || w.skips && w.Skip(e.Location) {
		return
	}
	if isLink {
		if info, err := os.Stat(e.Location); err == nil {
			e.Real, isDir = filetree.Real(e.Real), info.IsDir()
			e.Plugin = w.pluginAbove(e.Real)
		} else if (e.Kind == Other || e.Kind == Stray) && !e.InSkill {
			target, _ := os.Readlink(e.Location)
			w.fault(rule.SymlinkBroken.In(e.Location, "the symlink to "+target+" leads nowhere",
				"point it at a skill's folder, or remove it"))
		}
	}
	if isDir && e.Kind != Skill {
		e.Depth, e.Outer = e.Depth+1, skill
		w.folder(e)
	} else if e.Kind != Other && w.first(e) {
		w.emit(e)
	}
}
