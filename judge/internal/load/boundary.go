package load

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/gitignore"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// allow lets the run read a path that the user named, and the repository around it.
func (l *loader) allow(named string) {
	file := named
	if isFolder(named) {
		file = filepath.Join(named, skillmd.FileName)
	}
	l.allowed = append(l.allowed, filetree.Real(named), filetree.Real(l.finder.Repository(file)))
}

// confine returns an error for a file that really lies outside all that is allowed.
// A cloned repository could otherwise have any of the user's files sent to a model.
func (l *loader) confine(file string) error {
	resolved := filetree.Real(file)
	for _, dir := range l.allowed {
		rel, err := filepath.Rel(dir, resolved)
		if err == nil && filepath.IsLocal(rel) && !slices.Contains(strings.Split(filepath.ToSlash(rel), "/"), ".git") {
			return nil
		}
	}
	return fmt.Errorf("%s: it leads out of the repository, to %s: put a copy in its place, or name that path yourself",
		file, resolved)
}

// confineFolder is confine for each file of a folder.
func (l *loader) confineFolder(dir string) error {
	for file := range filetree.Files(dir) {
		if err := l.confine(file); err != nil {
			return err
		}
	}
	return nil
}

// ignoredIn lists what git ignores in a folder, as sorted slash paths from it. Git
// lists nothing in a folder that it ignores as a whole.
func (l *loader) ignoredIn(dir string) (names []string) {
	root := filetree.Repository(filetree.Real(dir))
	if root == "" {
		return nil
	}
	all, asked := l.ignored[root]
	if !asked {
		for _, name := range gitignore.Below(root) {
			all = append(all, filepath.ToSlash(name))
		}
		slices.Sort(all)
		l.ignored[root] = all
	}
	from, _ := repo.Within(root, dir)
	for _, name := range repo.Below(all, from) {
		names = append(names, strings.TrimPrefix(name, from+"/"))
	}
	return names
}

// covers reports whether some sorted slash paths have a file, or a folder around it.
func covers(paths []string, name string) bool {
	for ; name != "." && name != "/" && name != ""; name = path.Dir(name) {
		if _, found := slices.BinarySearch(paths, name); found {
			return true
		}
	}
	return false
}
