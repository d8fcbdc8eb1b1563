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
	Name string // as the user gave it
	Root string // the checkout's real path
	// Copy is a folder that the caller provides for [Ref.Earlier], to stand for Root
	// as it was. Only what is asked for is unpacked there.
	Copy string
	Err  error // of unpacking

	entries map[string]entry
	files   []string        // the keys of entries, in order
	skills  []string        // those of them that UnpackSkills has yet to write
	changed []string        // the files that differ now, committed or not, in order
	written map[string]bool // in Copy
	relinks map[string]bool // by path, whether a link on its way has changed
}

type entry struct {
	mode, object string
	checkout     *Ref // the one whose git has the object, which may be a submodule
}

func (e entry) isLink() bool { return e.mode == link || e.mode == submodule }

// OpenRef finds a ref, or its merge base with HEAD, in the checkout that holds a path.
func OpenRef(dir, name string, mergeBase bool) (*Ref, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	r := &Ref{Name: name, Root: dir, entries: map[string]entry{}}
	r.written, r.relinks = map[string]bool{}, map[string]bool{}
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
		r.changed = append(r.changed, strings.TrimSuffix(file, "/")) // as a checkout within this one is listed
	}
	for _, line := range tree {
		about, file, _ := strings.Cut(line, "\t")
		words := strings.Fields(about) // the mode, the type and the object
		if words[0] != submodule || !r.enter(file, words[2]) {
			r.entries[file] = entry{words[0], words[2], r}
		}
	}
	r.files = slices.Sorted(maps.Keys(r.entries))
	r.skills = slices.DeleteFunc(slices.Clone(r.files), func(name string) bool { return path.Base(name) != skillFile })
	slices.Sort(r.changed)
	return r, errors.Join(treeErr, editedErr, addedErr)
}

// enter takes in the files of a submodule, if it is checked out and has the commit.
func (r *Ref) enter(dir, commit string) bool {
	if !isCheckout(filepath.Join(r.Root, dir)) {
		return false
	}
	inner, err := OpenRef(filepath.Join(r.Root, dir), commit, false)
	if err != nil || inner.Root == r.Root {
		return false
	}
	for name, e := range inner.entries {
		r.entries[dir+"/"+name] = e
	}
	r.changed = slices.DeleteFunc(r.changed, func(name string) bool { return name == dir })
	for _, name := range inner.changed {
		r.changed = append(r.changed, dir+"/"+name)
	}
	return true
}

// missing says how to get a ref that the checkout lacks.
func (r *Ref) missing() error {
	base := r.Name[:strings.IndexAny(r.Name+"~", "~^")] // without a step to an ancestor
	branch, isRemote := strings.CutPrefix(base, "origin/")
	source := branch + ":" + branch
	if isRemote {
		source = branch + ":refs/remotes/" + base
	} else if len(base) >= 40 && strings.Trim(base, "0123456789abcdef") == "" {
		source = base
	}
	source = proc.Join(source)
	shallow, _ := r.git("", "rev-parse", "--is-shallow-repository") // without an answer, the general advice holds
	switch {
	case strings.TrimSpace(string(shallow)) != "true":
		return fmt.Errorf("git knows no commit %q: check the name, or run git fetch origin %s", r.Name, source)
	case base != r.Name:
		return fmt.Errorf("this shallow clone does not reach back to %s: run git fetch --unshallow", r.Name)
	}
	return fmt.Errorf("this shallow clone lacks %s: run git fetch --depth=1 origin %s", r.Name, source)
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

// typedPath gives the path by which a file was reached: no link in the checkout is followed.
func (r *Ref) typedPath(file string) string {
	for dir := absolute(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filetree.Real(dir) == r.Root {
			rel, _ := filepath.Rel(dir, absolute(file)) // both are absolute
			return filepath.ToSlash(rel)
		}
	}
	name, _ := Within(r.Root, file)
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

// Differs reports whether a file or a folder is not as it was. In a folder, what
// lies at the slash paths in leave does not count. What the commit has no word of,
// such as a file outside the checkout, differs.
func (r *Ref) Differs(file string, leave ...string) bool {
	name, inside := Within(r.Root, file)
	if !inside || r.relinked(r.typedPath(file)) {
		return true
	}
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if _, known := r.entries[dir]; known {
			_, changed := slices.BinarySearch(r.changed, dir)
			return changed
		}
	}
	if len(Below(r.files, name)) == 0 {
		return filetree.Exists(file)
	}
	return slices.ContainsFunc(Below(r.changed, name), func(changed string) bool {
		fromFolder := strings.TrimPrefix(changed, name+"/")
		return !slices.ContainsFunc(leave, func(left string) bool { return strings.HasPrefix(fromFolder+"/", left+"/") })
	})
}

// relinked reports whether a path passes a link that is new, gone or points elsewhere.
func (r *Ref) relinked(name string) bool {
	if differs, known := r.relinks[name]; known || name == "." || !filepath.IsLocal(name) {
		return differs
	}
	r.relinks[name] = false // so that a cycle of links ends
	target, err := os.Readlink(filepath.Join(r.Root, name))
	_, changed := slices.BinarySearch(r.changed, name)
	differs := changed && (err == nil || r.entries[name].isLink()) || r.relinked(path.Dir(name))
	if err == nil && !differs {
		differs = r.relinked(r.typedPath(filepath.Join(filetree.Real(filepath.Join(r.Root, path.Dir(name))), target)))
	}
	r.relinks[name] = differs
	return differs
}
