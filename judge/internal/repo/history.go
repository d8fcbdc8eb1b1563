package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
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
	files   []string // the keys of entries, in order
}

type entry struct{ mode, object string }

// OpenRef finds a ref in the checkout that holds a folder.
func OpenRef(dir, name string) (*Ref, error) {
	r := &Ref{Name: name, Root: dir, entries: map[string]entry{}}
	top, err := r.git("", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("cannot compare %s with %s: %w", dir, name, err)
	}
	r.Root = filetree.Real(strings.TrimRight(string(top), "\r\n"))
	found, err := r.git("", "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return nil, r.missing()
	}
	commit := strings.TrimSpace(string(found))
	tree, treeErr := r.list("ls-tree", "-r", "-z", commit)
	edited, editedErr := r.list("diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", commit, "--")
	added, addedErr := r.list("ls-files", "--others", "--exclude-standard", "-z")
	for _, line := range tree {
		about, file, _ := strings.Cut(line, "\t")
		words := strings.Fields(about) // the mode, the type and the object
		r.entries[file], r.files = entry{words[0], words[2]}, append(r.files, file)
	}
	r.Changed = slices.Concat(edited, added)
	slices.Sort(r.Changed)
	slices.Sort(r.files)
	return r, errors.Join(treeErr, editedErr, addedErr)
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

// below returns those of some sorted paths that lie in a folder.
func below(paths []string, dir string) []string {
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
	if !inside {
		return true
	}
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if _, known := r.entries[dir]; known {
			_, changed := slices.BinarySearch(r.Changed, dir)
			return changed
		}
	}
	return len(below(r.files, name)) == 0 || slices.ContainsFunc(below(r.Changed, name), func(changed string) bool {
		return ignore == nil || !ignore(strings.TrimPrefix(changed, name+"/"))
	})
}

// Had reports whether the commit has a file at a path.
func (r *Ref) Had(name string) bool { return r.entries[name].object != "" }

// Read returns the content that files had. Each has to be one that the commit has.
func (r *Ref) Read(names ...string) (contents [][]byte, err error) {
	var objects strings.Builder
	for _, name := range names {
		objects.WriteString(r.entries[name].object + "\n")
	}
	out, err := r.git(objects.String(), "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		header, rest, _ := bytes.Cut(out, []byte("\n")) // the object, its type and its size
		size, err := strconv.Atoi(string(header[bytes.LastIndexByte(header, ' ')+1:]))
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git does not have %s as it was at %s: fetch that commit whole", name, r.Name)
		}
		contents, out = append(contents, rest[:size]), rest[size+1:]
	}
	return contents, nil
}

// Unpack writes a folder as it was into a new one. Unlike git archive, it leaves
// out nothing that an attribute marks as not for export.
func (r *Ref) Unpack(dir, to string) error {
	names := slices.DeleteFunc(slices.Clone(below(r.files, dir)), func(name string) bool { return r.entries[name].mode == submodule })
	contents, err := r.Read(names...)
	if err == nil {
		err = os.MkdirAll(to, 0o755)
	}
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer root.Close()
	for i, name := range names {
		err = errors.Join(err, write(root, strings.TrimPrefix(name, dir+"/"), r.entries[name].mode, contents[i]))
	}
	return err
}

func write(root *os.Root, name, mode string, content []byte) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	permissions := fs.FileMode(0o644)
	switch mode {
	case link:
		return root.Symlink(string(content), name)
	case executable:
		permissions = 0o755
	}
	return root.WriteFile(name, content, permissions)
}
