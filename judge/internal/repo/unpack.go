package repo

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Files lists those of the commit's files for which keep is true.
func (r *Ref) Files(keep func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(r.files), func(name string) bool { return !keep(name) })
}

// Read returns the content that files had. Each has to be one that the commit has.
func (r *Ref) Read(names ...string) (contents [][]byte, err error) {
	objects, answers := map[*Ref][]string{}, map[*Ref][]byte{}
	for _, name := range names {
		e := r.entries[name]
		objects[e.checkout] = append(objects[e.checkout], e.object+"\n")
	}
	for checkout, wanted := range objects {
		answers[checkout], err = checkout.git(strings.Join(wanted, ""), "cat-file", "--batch")
		if err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		checkout := r.entries[name].checkout
		header, rest, _ := bytes.Cut(answers[checkout], []byte("\n")) // the object, its type and its size
		size, err := strconv.Atoi(string(header[bytes.LastIndexByte(header, ' ')+1:]))
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git does not have %s as it was at %s: fetch that commit whole", name, r.Name)
		}
		contents, answers[checkout] = append(contents, rest[:size]), rest[size+1:]
	}
	return contents, nil
}

// Unpack writes files and folders as they were, each at its path below a folder, and
// with them whatever their links led to. It writes no file twice. Unlike git
// archive, it leaves out nothing that an attribute marks as not for export.
func (r *Ref) Unpack(to string, paths ...string) error {
	names := r.unwritten(paths)
	contents, err := r.Read(names...)
	if err != nil || names == nil {
		return err
	}
	root, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer root.Close()
	var targets []string
	for i, name := range names {
		err = errors.Join(err, write(root, name, r.entries[name].mode, contents[i]))
		if r.entries[name].mode == link {
			targets = append(targets, path.Join(path.Dir(name), string(contents[i])))
		}
	}
	return errors.Join(err, r.Unpack(to, targets...))
}

// unwritten takes on the files at some paths, and the links on the way to them.
func (r *Ref) unwritten(paths []string) (names []string) {
	for _, at := range paths {
		files := slices.Clone(Below(r.files, at))
		for ; at != path.Dir(at); at = path.Dir(at) {
			files = append(files, at)
		}
		for _, name := range files {
			if r.Had(name) && r.entries[name].mode != submodule && !r.written[name] {
				names, r.written[name] = append(names, name), true
			}
		}
	}
	return names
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
