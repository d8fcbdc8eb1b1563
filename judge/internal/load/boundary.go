package load

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/gitignore"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// allow lets the run read a path that the user named, and the repository around it.
func (l *loader) allow(named string) {
	file := named
	if filetree.IsFolder(named) {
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

// ignoredIn lists what git ignores in a folder, as sorted slash paths from it. Git
// lists nothing in a folder that it ignores as a whole.
func (l *loader) ignoredIn(dir string) (names []string) {
	root := filetree.Repository(filetree.Real(dir))
	if root == "" {
		return nil
	}
	all := l.ignored.Get(root, func() (all []string) {
		for _, name := range gitignore.Below(root) {
			all = append(all, filepath.ToSlash(name))
		}
		slices.Sort(all)
		return all
	})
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

// outputStart matches how each file that "skilltck test" writes begins. The first two
// are a recording and the JSON report.
var outputStart = lazy.Regexp(`\A\{\s*"version": \d+,\s*(?:"key": "[0-9a-f]{32}"|"model": ".*",\s*"judge": )` +
	`|<title>Behaviour tests|<testsuites name="skilltck test"|\A### Behaviour tests|\A# skilltck known failures`)

// isBystander reports whether a file is no part of the skill, although it lies in
// its folder, as happens when that folder is the repository. A report or a
// recording repeats the checklists, and would change the skill with every run. A
// .env file holds the user's keys.
func isBystander(file string) bool {
	name := strings.ToLower(filepath.Base(file))
	if slices.Contains([]string{".env", ".env.local", settingsFile}, name) {
		return true
	}
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	opened, err := os.Open(file)
	if err != nil {
		return false // installing it reports the error
	}
	defer opened.Close()
	start, _ := io.ReadAll(io.LimitReader(opened, 512))
	return outputStart().Match(start)
}

// isUsersOwn reports whether a file leads to a bystander in a skill's folder or
// above it. No test may name one, while a .env among its fixtures is its own.
func isUsersOwn(file, skillDir string) bool {
	file = filetree.Real(file)
	return repo.Holds(filepath.Dir(file), skillDir) && isBystander(file)
}
