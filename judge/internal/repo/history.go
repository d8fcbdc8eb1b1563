package repo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/proc"
)

// maxOutput bounds a listing, and the files of one folder together.
const maxOutput = 256 << 20

// The modes of a git tree's entries, beside that of a plain file.
const (
	executable = "100755"
	link       = "120000"
	submodule  = "160000"
)

// Ref is a commit of a checkout, which it can compare with and never changes.
// Its paths are slash paths from Root.
type Ref struct {
	Name    string   // as the user gave it
	Root    string   // the checkout's real path
	Changed []string // the files that differ now, committed or not, in order

	entries map[string]entry
	files   []string        // the keys of entries, in order
	written map[string]bool // by Unpack
	differs map[string]bool // by path, whether a link on its way has changed
}

type entry struct {
	mode, object string
	checkout     *Ref // the one whose git has the object, which may be a submodule
}

// OpenRef finds a ref, or its merge base with HEAD, in the checkout that holds a folder.
func OpenRef(dir, name string, mergeBase bool) (*Ref, error) {
	r := &Ref{Name: name, Root: dir, entries: map[string]entry{}}
	r.written, r.differs = map[string]bool{}, map[string]bool{}
	top, err := r.git("", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("cannot compare %s with %s: %w", dir, name, err)
	}
	r.Root = filetree.Real(strings.TrimRight(string(top), "\r\n"))
	found, err := r.git("", "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return nil, r.missing()
	}
	if mergeBase {
		found, err = r.git("", "merge-base", strings.TrimSpace(string(found)), "HEAD")
		if err != nil {
			return nil, fmt.Errorf("%s and HEAD share no commit: in a shallow clone, run git fetch --unshallow", name)
		}
	}
	commit := strings.TrimSpace(string(found))
	tree, treeErr := r.list("ls-tree", "-r", "-z", commit)
	edited, editedErr := r.list("diff", "--name-only", "--no-renames", "--no-ext-diff", "--ignore-submodules=none",
		"-z", commit, "--")
	added, addedErr := r.list("ls-files", "--others", "--exclude-standard", "-z")
	for _, file := range slices.Concat(edited, added) {
		r.Changed = append(r.Changed, strings.TrimSuffix(file, "/")) // as a checkout within this one is listed
	}
	for _, line := range tree {
		about, file, _ := strings.Cut(line, "\t")
		words := strings.Fields(about) // the mode, the type and the object
		if words[0] != submodule || !r.enter(file, words[2]) {
			r.entries[file] = entry{words[0], words[2], r}
		}
	}
	r.files = slices.Sorted(maps.Keys(r.entries))
	slices.Sort(r.Changed)
	return r, errors.Join(treeErr, editedErr, addedErr)
}

// enter takes in the files of a submodule, if it is checked out and has the commit.
func (r *Ref) enter(dir, commit string) bool {
	if !filetree.Exists(filepath.Join(r.Root, dir, ".git")) {
		return false
	}
	inner, err := OpenRef(filepath.Join(r.Root, dir), commit, false)
	if err != nil || inner.Root == r.Root {
		return false
	}
	for name, e := range inner.entries {
		r.entries[dir+"/"+name] = e
	}
	r.Changed = slices.DeleteFunc(r.Changed, func(name string) bool { return name == dir })
	for _, name := range inner.Changed {
		r.Changed = append(r.Changed, dir+"/"+name)
	}
	return true
}

// missing says how to get a ref that the checkout lacks.
func (r *Ref) missing() error {
	base, isRelative := r.Name, false
	if at := strings.IndexAny(base, "~^"); at >= 0 {
		base, isRelative = base[:at], true
	}
	shallow, _ := r.git("", "rev-parse", "--is-shallow-repository") // without an answer, the general advice holds
	isShallow := strings.TrimSpace(string(shallow)) == "true"
	branch := strings.TrimPrefix(base, "origin/")
	source := branch + ":" + branch
	switch {
	case isShallow && isRelative:
		return fmt.Errorf("this shallow clone does not reach back to %s: run git fetch --unshallow", r.Name)
	case branch != base:
		source = branch + ":refs/remotes/" + base
	case len(base) >= 40 && strings.Trim(base, "0123456789abcdef") == "":
		source = base
	}
	if isShallow {
		return fmt.Errorf("this shallow clone lacks %s: run %s", r.Name, proc.Join("git", "fetch", "--depth=1", "origin", source))
	}
	return fmt.Errorf("git knows no commit %q: check the name, or run %s", r.Name, proc.Join("git", "fetch", "origin", source))
}

func (r *Ref) git(stdin string, args ...string) ([]byte, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin = r.Root, strings.NewReader(stdin)
	cmd.Env = append(cmd.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	result, err := proc.Run(context.Background(), cmd, maxOutput)
	if err == nil && !result.State.Success() {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(result.Stderr), "fatal: "))
	}
	if err != nil {
		return nil, fmt.Errorf("git %s: %w", args[0], err)
	}
	return result.Stdout, nil
}

func (r *Ref) list(args ...string) ([]string, error) {
	out, err := r.git("", args...)
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 }), err
}

// Path gives a file's path in the checkout, and whether it lies there.
func (r *Ref) Path(file string) (string, bool) {
	rel, err := filepath.Rel(r.Root, filetree.Real(file))
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// TypedPath is Path for the way that a file was reached: no link in the checkout is followed.
func (r *Ref) TypedPath(file string) string {
	for dir := absolute(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filetree.Real(dir) == r.Root {
			rel, _ := filepath.Rel(dir, absolute(file)) // both are absolute
			return filepath.ToSlash(rel)
		}
	}
	name, _ := r.Path(file)
	return name
}

// Below returns those of some sorted paths that lie in a folder.
func Below(paths []string, dir string) []string {
	if dir == "." {
		return paths
	}
	from, _ := slices.BinarySearch(paths, dir+"/")
	to, _ := slices.BinarySearch(paths, dir+"0") // the character after the slash
	return paths[from:to]
}

// Differs reports whether a file or a folder is not as it was. In a folder, the
// files for whose paths from it ignore is true do not count. What the commit has
// no word of, such as a file outside the checkout, differs.
func (r *Ref) Differs(file string, ignore func(name string) bool) bool {
	name, inside := r.Path(file)
	if !inside || r.relinked(r.TypedPath(file)) {
		return true
	}
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if _, known := r.entries[dir]; known {
			_, changed := slices.BinarySearch(r.Changed, dir)
			return changed
		}
	}
	if len(Below(r.files, name)) == 0 {
		return filetree.Exists(file)
	}
	return slices.ContainsFunc(Below(r.Changed, name), func(changed string) bool {
		return ignore == nil || !ignore(strings.TrimPrefix(changed, name+"/"))
	})
}

// relinked reports whether a path passes a link that is new, gone or points elsewhere.
func (r *Ref) relinked(name string) bool {
	if differs, known := r.differs[name]; known || name == "." || !filepath.IsLocal(name) {
		return differs
	}
	r.differs[name] = false // so that a cycle of links ends
	target, err := os.Readlink(filepath.Join(r.Root, name))
	_, changed := slices.BinarySearch(r.Changed, name)
	differs := changed && (err == nil || r.WasLink(name)) || r.relinked(path.Dir(name))
	if err == nil && !differs {
		differs = r.relinked(r.TypedPath(filepath.Join(filetree.Real(filepath.Join(r.Root, path.Dir(name))), target)))
	}
	r.differs[name] = differs
	return differs
}

// WasLink reports whether the commit has a link or a submodule at a path.
func (r *Ref) WasLink(name string) bool {
	return r.entries[name].mode == link || r.entries[name].mode == submodule
}

// Had reports whether the commit has a file at a path.
func (r *Ref) Had(name string) bool { return r.entries[name].object != "" }
