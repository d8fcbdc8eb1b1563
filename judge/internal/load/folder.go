package load

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// A folder is what a skill's folder holds, as slash paths from it.
type folder struct {
	tests   map[string]bool // the files that hold a checklist, a result or a checker
	leave   []string        // those, or the folders of tests around them, the bystanders, and what git ignores
	files   []string        // all others
	ignored []string        // what is left out only because git ignores it
}

// These files of skill-creator's runs repeat the checks of an eval.
var resultFiles = []string{repo.Log, "eval_metadata.json", "grading.json", "benchmark.json"}

// folder sorts a skill's files into its tests, which no arm may get, and the rest.
func (l *loader) folder(dir string) *folder {
	return l.folders.Get(dir, func() *folder { return l.sortFiles(dir) })
}

func (l *loader) sortFiles(dir string) *folder {
	f := &folder{tests: map[string]bool{}}
	leave := map[string]bool{}
	for file, err := range filetree.Files(dir) {
		rel, relErr := filepath.Rel(dir, file)
		if err != nil || relErr != nil {
			continue
		}
		rel = filepath.ToSlash(rel)
		f.files = append(f.files, rel)
		if strings.HasPrefix(rel, "evals/") {
			leave["evals"] = true
		}
		if rel != skillmd.FileName && isBystander(file) {
			leave[rel] = true
			continue
		}
		for _, test := range l.testFilesOf(file) {
			if name, ok := repo.Within(dir, test); ok && name != "." && name != skillmd.FileName {
				f.tests[name], leave[testFolderOf(name)] = true, true
			}
		}
	}
	if ignored := l.ignoredIn(dir); !covers(ignored, skillmd.FileName) {
		f.ignored = slices.DeleteFunc(ignored, func(name string) bool { return leave[name] })
	}
	for _, name := range f.ignored {
		leave[name] = true
	}
	f.leave = slices.Sorted(maps.Keys(leave))
	for _, name := range f.files {
		if !f.leaves(name) && f.linksToTest(dir, name) {
			f.tests[name], leave[name] = true, true
		}
	}
	f.leave = slices.Sorted(maps.Keys(leave))
	f.files = slices.DeleteFunc(f.files, f.leaves)
	return f
}

func (f *folder) linksToTest(dir, name string) bool {
	if _, err := os.Readlink(filepath.Join(dir, name)); err != nil {
		return false
	}
	target, inside := repo.Within(dir, filepath.Join(dir, name))
	return inside && f.leaves(target)
}

// A backup matches the name that an editor or a merge gives its copy of a file.
var backup = lazy.Regexp(`(?i)^(?:\.(.+)\.(?:sw[a-p]|un~)|#(.+)#|\.#(.+)|` +
	`(.+?)(?:\.~\d+~|~|\.(?:bak|backup|old|orig|rej|save|tmp)(?:\.?\d+)?))$`)

// originalOf returns the name of the file that a backup is of, or "".
func originalOf(name string) string {
	if m := backup().FindStringSubmatch(name); m != nil {
		return strings.Join(m[1:], "")
	}
	return ""
}

// testFilesOf returns a file if it is a test or a backup of one, with its world and
// the checkers that it names.
func (l *loader) testFilesOf(file string) []string {
	name := filepath.Base(file)
	if slices.Contains(resultFiles, strings.ToLower(name)) {
		return []string{file}
	}
	if original := originalOf(name); original != "" {
		if l.testFilesOf(filepath.Join(filepath.Dir(file), original)) == nil {
			return nil
		}
		return []string{file}
	}
	files := []string{file}
	switch kind := l.formatOf(file); kind {
	case noTest:
		return nil
	case caseFolder:
		return append(files, filepath.Dir(file))
	case maybeQueries:
		if parsed, err := l.parseData(file, kind); parsed == nil && err == nil {
			return nil
		}
	case markdownFile:
		parsed, err := l.parseMarkdown(file)
		for i := 0; err == nil && i < len(parsed.Tests); i++ {
			for _, name := range parsed.Tests[i].CheckFiles {
				files = append(files, filepath.Join(filepath.Dir(file), name))
			}
		}
	}
	isAbsent := func(world string) bool { return !filetree.Exists(world) }
	return append(files, slices.DeleteFunc(worldFiles(file), isAbsent)...)
}

// testFolderOf returns the outermost folder of tests around a file, or else the file.
func testFolderOf(name string) string {
	parts := strings.Split(name, "/")
	if at := slices.IndexFunc(parts, repo.IsTestFolder); at >= 0 {
		return strings.Join(parts[:at+1], "/")
	}
	return name
}

// leaves reports whether a file is a test, or lies among them.
func (f *folder) leaves(name string) bool { return covers(f.leave, name) }

// installed describes a skill as an agent gets it. A file of another name than
// SKILL.md has no folder of its own.
func (l *loader) installed(name, file string) episode.SkillFolder {
	dir := filepath.Dir(file)
	if filepath.Base(file) != skillmd.FileName {
		return episode.SkillFolder{Name: name, Dir: dir, File: file, Bare: true}
	}
	linked := l.linksOf(dir)
	leave := append(slices.Clip(l.folder(dir).leave), linked.symlinks...)
	return episode.SkillFolder{
		Name: name, Dir: dir, Leave: slices.Clip(leave), Beside: slices.Clip(linked.files),
		Ignored: l.folder(dir).ignored,
	}
}

func fileOf(skill episode.SkillFolder) string {
	return cmp.Or(skill.File, filepath.Join(skill.Dir, skillmd.FileName))
}
