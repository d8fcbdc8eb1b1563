// Package discover walks the folders that may hold skills. The inventory and
// doctor both use it, so they see the same files in the same order.
package discover

import (
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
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
	IsRoot   bool             // the user named it
	InSkill  bool             // a SKILL.md lies beside or above it
	Depth    int              // how many folders lie between the root and the file
	Beside   []fs.DirEntry    // the entries of its folder, in a search of a Repository
	Outer    string           // for a skill inside another, the SKILL.md of the nearest one above
	Plugin   string           // the real folder of the plugin that holds it, in a search of a Repository
	Fault    *diag.Diagnostic // for the kind Fault
}

// Walk gives the entries under roots: the roots in their order, and within one,
// paths compared segment by segment and bytewise. It follows symlinks, gives
// each real file once, and does not enter node_modules or .git.
func Walk(roots []string) iter.Seq[Entry] { return Search{}.Walk(roots) }

// Search holds the choices of a walk. Below a root that one of them would pass
// by, it passes by nothing.
type Search struct {
	// Skip, if it is not nil, tells which files and folders to pass by.
	Skip func(location string) bool
	// Repository reads the folders as an author's, and not as a client's: it passes
	// by what git ignores, and gives the kinds Stray and Manifest too.
	Repository bool
}

// Walk is like the function [Walk].
func (s Search) Walk(roots []string) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		w := walker{Search: s, yield: yield, seen: map[visit]bool{}}
		for _, root := range roots {
			w.root(root)
		}
	}
}

type walker struct {
	Search
	skips   bool            // false below a root that Skip would pass by
	ignored map[string]bool // the locations below the current root that git ignores
	yield   func(Entry) bool
	done    bool
	seen    map[visit]bool
}

// visit has a kind, so that a link named skill.md does not use up the visit of a SKILL.md.
type visit struct {
	real string
	kind Kind
}

// first reports whether a place is new to the walk as this kind of thing.
func (w *walker) first(p place, kind Kind) bool {
	seen := w.seen[visit{p.real, kind}]
	w.seen[visit{p.real, kind}] = true
	return !seen
}

// place is a file or folder under both of its names.
type place struct{ location, real string }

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

func (w *walker) emit(e Entry) { w.done = w.done || !w.yield(e) }

func (w *walker) fault(d diag.Diagnostic) {
	w.emit(Entry{Kind: Fault, Location: d.Location, Fault: &d})
}

func (w *walker) root(root string) {
	info, err := os.Stat(root)
	if _, linkErr := os.Readlink(root); linkErr == nil && err != nil && filepath.Base(root) == skillmd.FileName {
		w.emit(Entry{Kind: Skill, Location: root, IsRoot: true})
		return
	}
	if err != nil {
		w.fault(rule.RootMissing.In(root, "this path cannot be searched: "+textfile.Cause(err).Error(), "check the path"))
		return
	}
	p := place{root, filetree.Real(root)}
	if clean := filepath.Clean(root); filetree.Real(clean) == p.real {
		p.location = clean
	}
	if info.IsDir() {
		w.ignored = map[string]bool{}
		w.skips = w.Skip != nil && !w.Skip(p.location)
		w.folder(p, Entry{Plugin: w.pluginAbove(p.real)}, "")
		return
	}
	kind := kindOf(filepath.Base(root))
	if w.Repository && authorsKind(filepath.Dir(p.real), filepath.Base(root), true) == Manifest {
		kind = Manifest
	}
	if w.first(p, kind) {
		w.emit(Entry{Kind: kind, Location: p.location, IsRoot: true, InSkill: kind == Miscased && belowSkill(p.real), Plugin: w.pluginAbove(p.real)})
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

// folder reads a folder. What the walk has passed on its way there is in around,
// and skill is the nearest SKILL.md above.
func (w *walker) folder(dir place, around Entry, skill string) {
	if w.done || !w.first(dir, Other) {
		return
	}
	if around.Depth > MaxDepth {
		w.fault(rule.FolderUnreadable.In(dir.location, fmt.Sprintf("the folder is more than %d levels deep", MaxDepth), "name a root nearer to it"))
		return
	}
	entries, err := os.ReadDir(dir.location)
	if err != nil {
		w.fault(rule.FolderUnreadable.In(dir.location, "the folder cannot be read: "+textfile.Cause(err).Error(), "give your user the right to read it"))
	}
	around.Outer = skill
	if HoldsSkill(entries) {
		around.InSkill, skill = true, join(dir.location, skillmd.FileName)
	}
	if w.Repository {
		w.learn(dir, entries, &around)
	}
	for _, entry := range entries {
		w.entry(dir, entry, around, skill)
	}
}

func (w *walker) entry(dir place, entry fs.DirEntry, around Entry, skill string) {
	name, isDir, isLink := entry.Name(), entry.IsDir(), entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0
	kind := kindOf(name)
	if kind == Other && w.Repository && !isDir {
		kind = authorsKind(dir.real, name, around.InSkill)
	}
	if filetree.Ignored(name) || kind == Other && !isDir && !isLink {
		return
	}
	p := place{join(dir.location, name), join(dir.real, name)}
	if w.ignored[p.location] || w.skips && w.Skip(p.location) {
		return
	}
	if isLink {
		info, err := os.Stat(p.location)
		switch {
		case err == nil:
			p.real, isDir = filetree.Real(p.real), info.IsDir()
			around.Plugin = w.pluginAbove(p.real)
		case (kind == Other || kind == Stray) && !around.InSkill:
			target, _ := os.Readlink(p.location)
			w.fault(rule.SymlinkBroken.In(p.location, "the symlink to "+target+" leads nowhere", "point it at a skill's folder, or remove it"))
		}
	}
	switch {
	case isDir && kind != Skill:
		around.Depth++
		w.folder(p, around, skill)
	case kind != Other && w.first(p, kind):
		around.Kind, around.Location = kind, p.location
		w.emit(around)
	}
}
