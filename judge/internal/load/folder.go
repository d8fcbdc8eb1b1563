package load

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// A folder is what a skill's folder holds, as slash paths from it.
type folder struct {
	tests map[string]bool // the files that hold a checklist, a result or a checker
	leave []string        // those, or the folders of tests around them, and the bystanders
	files []string        // all others
}

// These files of skill-creator's runs repeat the checks of an eval.
var resultFiles = []string{repo.Log, "eval_metadata.json", "grading.json", "benchmark.json"}

// folder sorts a skill's files into its tests, which no arm may get, and the rest.
func (l *loader) folder(dir string) *folder {
	if f, ok := l.folders[dir]; ok {
		return f
	}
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
		for _, test := range testFilesOf(file) {
			if name, ok := repo.Within(dir, test); ok && name != "." && name != skillmd.FileName {
				f.tests[name], leave[testFolderOf(name)] = true, true
			}
		}
	}
	f.leave = slices.Sorted(maps.Keys(leave))
	for _, name := range f.files {
		if !f.leaves(name) && f.linksToTest(dir, name) {
			f.tests[name], leave[name] = true, true
		}
	}
	f.leave = slices.Sorted(maps.Keys(leave))
	f.files = slices.DeleteFunc(f.files, f.leaves)
	l.folders[dir] = f
	return f
}

func (f *folder) linksToTest(dir, name string) bool {
	if _, err := os.Readlink(filepath.Join(dir, name)); err != nil {
		return false
	}
	target, inside := repo.Within(dir, filepath.Join(dir, name))
	return inside && f.leaves(target)
}

// testFilesOf returns a file if it is a test, with the checkers that it names. It
// goes by content, since a skill about testing may have a test-doubles.md.
func testFilesOf(file string) []string {
	if slices.Contains(resultFiles, strings.ToLower(filepath.Base(file))) {
		return []string{file}
	}
	switch kind := formatOf(file); kind {
	case noTest:
		return nil
	case caseFolder:
		return []string{file, filepath.Dir(file)}
	case maybeQueries:
		if parsed, err := parseData(file, kind); parsed == nil && err == nil {
			return nil
		}
	case markdownFile:
		return markdownTestFiles(file)
	}
	return []string{file}
}

func markdownTestFiles(file string) []string {
	parsed, err := parseMarkdown(file)
	if err == nil && parsed.Tests == nil && !repo.IsTestFolder(filepath.Base(filepath.Dir(file))) {
		return nil
	}
	files := []string{file}
	for i := 0; err == nil && i < len(parsed.Tests); i++ {
		for _, name := range parsed.Tests[i].CheckFiles {
			files = append(files, filepath.Join(filepath.Dir(file), name))
		}
	}
	return files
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
func (f *folder) leaves(name string) bool {
	for ; name != "." && name != "/" && name != ""; name = path.Dir(name) {
		if _, found := slices.BinarySearch(f.leave, name); found {
			return true
		}
	}
	return false
}

// installed describes a skill as an agent gets it. A file of another name than
// SKILL.md has no folder of its own.
func (l *loader) installed(name, file string) episode.SkillFolder {
	dir := filepath.Dir(file)
	if filepath.Base(file) != skillmd.FileName {
		return episode.SkillFolder{Name: name, Dir: dir, File: file, Bare: true}
	}
	return episode.SkillFolder{Name: name, Dir: dir, Leave: slices.Clip(l.folder(dir).leave)}
}

// stageEarlier gives the baseline the earlier version, and a plugin's other skills.
func (l *loader) stageEarlier(s *scenario.Scenario) {
	if s.Setup == nil {
		return
	}
	s.Setup.Earlier = slices.Clone(s.Setup.Skills)
	s.Setup.Earlier[0] = l.earlierThan(s.Setup.Skills[0], s.BaselineSkill.Path)
}

// earlierThan describes an earlier version of a skill. It leaves out the tests of both.
func (l *loader) earlierThan(now episode.SkillFolder, file string) episode.SkillFolder {
	earlier := l.installed(cmp.Or(repo.DeclaredName(file), now.Name), file)
	earlier.Leave = append(earlier.Leave, now.Leave...)
	earlier.TakePlaceOf(now)
	return earlier
}
