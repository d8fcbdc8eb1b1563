package load

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// settingsFile is read by the command, from the working folder or one above it.
const settingsFile = "skilltck.yaml"

// sourcesOf lists all that a scenario depends on, with the sources noted so far.
func (l *loader) sourcesOf(s scenario.Scenario) []scenario.Dependency {
	sources := append([]scenario.Dependency{{Path: s.File}}, s.Sources...)
	for _, file := range l.settings {
		sources = append(sources, scenario.Dependency{Path: file})
	}
	if s.Path != "" {
		sources = append(sources, l.sourcesOfSkill(s.Path)...)
	}
	if s.Setup != nil {
		files := slices.Concat(s.Setup.Files, s.Setup.CheckFiles, s.Setup.Plugins)
		files = append(files, episode.Input{From: s.Setup.Scaffold})
		for _, skill := range slices.Concat(s.Setup.Skills, s.Setup.Others[:companions(s.Setup.Others)]) {
			sources = append(sources, l.sourcesOfSkill(fileOf(skill))...)
			files = append(files, skill.Beside...)
		}
		for _, file := range files {
			sources = append(sources, scenario.Dependency{Path: file.From, Leave: file.Leave, Given: true})
		}
	}
	// Of two entries for one path, the one that leaves out less is kept.
	slices.SortStableFunc(sources, func(a, b scenario.Dependency) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), len(a.Leave)-len(b.Leave))
	})
	sources = slices.CompactFunc(sources, func(a, b scenario.Dependency) bool { return a.Path == b.Path })
	return slices.DeleteFunc(sources, func(d scenario.Dependency) bool { return d.Path == "" })
}

// sourcesOfSkill gives a skill's file, its folder less its tests, and what it links to.
func (l *loader) sourcesOfSkill(file string) []scenario.Dependency {
	sources := []scenario.Dependency{{Path: file, Given: true}}
	dir := filepath.Dir(file)
	sources = append(sources, scenario.Dependency{Path: dir, Leave: l.folder(dir).leave, Given: true})
	for _, target := range l.linksOf(dir).targets {
		sources = append(sources, scenario.Dependency{Path: target, Given: true})
	}
	return sources
}

func fileOf(skill episode.SkillFolder) string {
	return cmp.Or(skill.File, filepath.Join(skill.Dir, skillmd.FileName))
}

// settingsFiles lists where the settings of a run in a checkout are looked for, up
// to the first place that has them.
func settingsFiles() (files []string) {
	if filetree.Repository(".") == "" {
		return nil
	}
	for _, dir := range repo.Ancestors(settingsFile) {
		files = append(files, filepath.Join(dir, settingsFile))
		if filetree.Exists(files[len(files)-1]) {
			break
		}
	}
	return files
}
