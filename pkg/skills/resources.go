package skills

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/pkg/skillmd"
	"github.com/skilltck/conformance/pkg/skillpack"
)

// maxEntries is how many files and folders of one skill are looked at, so that
// a stray data set or a link to a home folder cannot stall an agent's start.
const maxEntries = 10_000

// classify gives the path and class of a data skill's resources.
func classify(base string, names []string) []skillpack.Resource {
	var files []skillpack.Resource
	for _, name := range names {
		relative := path.Clean(strings.TrimPrefix(name, strings.TrimSuffix(base, "/")+"/"))
		files = append(files, skillpack.Resource{Path: relative, Class: skillpack.Classify(relative)})
	}
	return files
}

// withResources completes a skill on disk with its base and its files.
func withResources(skill SkillInfo) SkillInfo {
	dir := filepath.Dir(skill.Location)
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	skill.Base = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}).String()
	l := lister{dir: dir, budget: maxEntries}
	// A link to a folder above the skill would bring in its neighbours.
	if above, err := filepath.EvalSymlinks(dir); err == nil {
		for ; !slices.Contains(l.open, above); above = filepath.Dir(above) {
			l.open = append(l.open, above)
		}
	}
	l.list("")
	for _, relative := range l.paths {
		skill.Resources = append(skill.Resources, filepath.Join(dir, filepath.FromSlash(relative)))
		skill.Files = append(skill.Files, skillpack.Resource{Path: relative, Class: skillpack.Classify(relative)})
	}
	return skill
}

// lister gathers a skill's regular files, without dot-files, which may be secrets.
type lister struct {
	dir    string
	open   []string // the real folders that a link must not lead back to
	budget int
	paths  []string
}

func (l *lister) list(folder string) {
	// What cannot be read is no use to a model either.
	entries, _ := os.ReadDir(filepath.Join(l.dir, folder))
	for _, entry := range entries {
		relative := path.Join(folder, entry.Name())
		if l.budget == 0 || strings.HasPrefix(entry.Name(), ".") || filetree.Ignored(entry.Name()) || relative == skillmd.FileName {
			continue
		}
		l.budget--
		full, mode := filepath.Join(l.dir, relative), entry.Type()
		if mode&fs.ModeSymlink != 0 {
			if info, err := os.Stat(full); err == nil {
				mode = info.Mode()
			}
		}
		if mode.IsRegular() {
			l.paths = append(l.paths, relative)
		} else if target, err := filepath.EvalSymlinks(full); err == nil && mode.IsDir() && !slices.Contains(l.open, target) {
			l.open = append(l.open, target)
			l.list(relative)
			l.open = l.open[:len(l.open)-1]
		}
	}
}
