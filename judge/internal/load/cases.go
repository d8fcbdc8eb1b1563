package load

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/format/plugin"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
)

// readCase adds a case folder of "claude plugin eval". GREEN gets every skill of
// its plugins.
func (l *loader) readCase(dir string) {
	c := plugin.ReadCase(dir)
	for file := range filetree.Files(dir) {
		if err := l.confine(file); err != nil {
			l.unreadable(c.File, err)
			return
		}
	}
	plugins, skill := l.pluginsOf(c)
	if !l.wants(skill) {
		return
	}
	group := filepath.Base(filetree.Real(c.Plugins[0]))
	if len(plugins) > 0 {
		group = plugins[0].Name
	}
	s := scenario.Scenario{Title: plain.OneLine(c.Name), File: c.File, Line: 1, Prompt: c.Prompt, Checklist: c.Items}
	s.World, s.PluginCase = c.Declared, true
	if !l.admit(&s, group+"/evals", c.Name) {
		return
	}
	l.sources[s.ID] = []string{dir}
	for _, p := range plugins {
		l.sources[s.ID] = append(l.sources[s.ID], p.Manifest)
	}
	if l.Agent {
		refuseFor(&s, c.Problems)
		l.attachSkill(&s, nil, skill)
		validate(&s)
	}
	if s.Setup != nil {
		own := s.Setup.Skills[0]
		s.Setup.World = c.World
		s.Setup.Skills = l.skillsOf(plugins, own, dir)
		l.stageParts(&s, plugins, dir)
	}
	l.add(s)
}

// pluginsOf reads a case's plugins, and picks the skill that the case is listed under.
func (l *loader) pluginsOf(c *plugin.Case) (plugins []*plugin.Plugin, skill found) {
	var files []string
	for _, dir := range c.Plugins {
		if !filetree.IsFolder(dir) || !repo.Holds(l.finder.Repository(c.File), dir) && !repo.Holds(dir, c.File) {
			return nil, found{err: fmt.Errorf(`there is no plugin at %s in this repository: mend "plugins"`, dir)}
		}
		p, err := plugin.Read(dir)
		for i := 0; err == nil && i < len(p.Skills); i++ {
			err = l.confine(p.Skills[i])
		}
		if err != nil {
			return nil, found{err: err}
		}
		plugins, files = append(plugins, p), append(files, p.Skills...)
	}
	if files == nil {
		return plugins, found{err: fmt.Errorf(`the plugin at %s has no skill: put one in its skills/, or name the plugin under "plugins"`, c.Plugins[0])}
	}
	return plugins, found{file: subjectOf(c, files)}
}

var slashCommand = lazy.Regexp(`^/(?:[\w.-]+:)?([\w.-]+)(?:\s|$)`)

func commandOf(prompt string) string {
	if m := slashCommand().FindStringSubmatch(prompt); m != nil {
		return m[1]
	}
	return ""
}

// subjectOf returns the skill that a case's prompt calls, or else the first that
// a grader names, or else the first of all.
func subjectOf(c *plugin.Case, files []string) string {
	clues := []string{commandOf(c.Prompt)}
	for _, it := range c.Items {
		if it.Rule != nil && it.Rule.Target == "Skill" {
			clues = append(clues, it.Rule.Pattern)
		}
	}
	for _, clue := range clues {
		for _, file := range files {
			if hasWord(clue, repo.SkillName(file)) {
				return file
			}
		}
	}
	return files[0]
}

// PluginPart is the rule of the warning that a plugin's cases run with only its
// skills. It does not hold for an agent that loads whole plugins.
const PluginPart = "plugin-part"

// stageParts prepares the plugins to be loaded as plugins. Hooks act in every run, so
// a case cannot do without them.
func (l *loader) stageParts(s *scenario.Scenario, plugins []*plugin.Plugin, caseDir string) {
	hasParts := slices.ContainsFunc(plugins, func(p *plugin.Plugin) bool { return p.Parts != nil })
	// Claude Code would list such a skill under another name, or not at all.
	misplaced := func(skill episode.SkillFolder) bool { return skill.Place != "skills/"+skill.Name }
	if !hasParts && slices.ContainsFunc(s.Setup.Skills, misplaced) {
		return
	}
	stage := s.Setup
	stage.OnlyNames = !hasParts
	for _, p := range plugins {
		stage.Plugins = append(stage.Plugins, episode.Input{To: p.Name, From: p.Dir, Leave: l.leftOf(p, caseDir, hasParts)})
		if slices.Contains(p.Parts, "hooks") {
			stage.NeedsPlugins = fmt.Sprintf("the plugin %q has hooks", p.Name)
		}
		command := filepath.Join(p.Dir, "commands", commandOf(s.Prompt)+".md")
		if _, err := os.Stat(command); err == nil {
			stage.NeedsPlugins, stage.Command = "its prompt calls the command "+command, p.Name+":"+commandOf(s.Prompt)
		}
		isKnown := func(d diag.Diagnostic) bool { return d.Location == p.Dir && d.Rule == PluginPart }
		if p.Parts != nil && s.NotRun == nil && stage.NeedsPlugins == "" && !slices.ContainsFunc(l.suite.Warnings, isKnown) {
			l.warn(diag.Diagnostic{Location: p.Dir, Rule: PluginPart, Message: "its cases run without the plugin's " + strings.Join(p.Parts, " and ")})
		}
	}
}

// leftOf lists what is not copied of a plugin's folder, which may be a whole
// repository: its tests, the hidden files at its top, and its skills, which each
// arm installs for itself. Unless it is needed whole, nothing is copied.
func (l *loader) leftOf(p *plugin.Plugin, caseDir string, whole bool) []string {
	left := slices.Clone(l.folder(p.Dir).leave)
	evals, _ := plugin.Suite(caseDir)
	if name, inside := repo.Within(p.Dir, cmp.Or(evals, caseDir)); inside {
		left = append(left, name)
	}
	for _, file := range p.Skills {
		left = append(left, p.Place(file))
	}
	entries, _ := os.ReadDir(p.Dir) // copying it reports the error
	for _, entry := range entries {
		if !whole || strings.HasPrefix(entry.Name(), ".") && entry.Name() != ".claude-plugin" {
			left = append(left, entry.Name())
		}
	}
	return left
}

// skillsOf lists the skills of the plugins, with the case's own first and in the
// place of its namesake.
func (l *loader) skillsOf(plugins []*plugin.Plugin, own episode.SkillFolder, caseDir string) []episode.SkillFolder {
	skills := []episode.SkillFolder{own}
	for _, p := range plugins {
		for _, file := range p.Skills {
			skill := l.installed(repo.SkillName(file), file)
			skill.Plugin = p.Name
			skill.Place = p.Place(file)
			l.shareFolders(&skill, p, caseDir)
			if at := slices.IndexFunc(skills, func(other episode.SkillFolder) bool { return other.Name == skill.Name }); at >= 0 {
				skills[at].TakePlaceOf(skill)
			} else {
				skills = append(skills, skill)
			}
		}
	}
	return skills
}

// shareFolders gives a skill the whole folders of its plugin that it refers to, in
// the place of single files of them.
func (l *loader) shareFolders(skill *episode.SkillFolder, p *plugin.Plugin, caseDir string) {
	root, shared := p.Shared(fileOf(*skill), caseDir)
	linked := l.linksOf(skill.Dir)
	shared = slices.DeleteFunc(shared, func(in episode.Input) bool { return linked.withheld(in.From) != "" })
	for i, in := range shared {
		if !filetree.IsFolder(in.From) {
			continue
		}
		shared[i].Leave = slices.Clone(l.folder(in.From).leave)
		for _, name := range l.folder(in.From).files {
			if strings.Contains("/"+name, "/.") {
				shared[i].Leave = append(shared[i].Leave, name)
			}
		}
	}
	for _, file := range skill.Beside {
		holds := func(in episode.Input) bool { return strings.HasPrefix(file.To+"/", in.To+"/") }
		if !slices.ContainsFunc(shared, holds) {
			shared = append(shared, file)
		}
	}
	skill.Root, skill.Beside = root, shared
}
