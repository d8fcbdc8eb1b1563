package load

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/layout"
	"github.com/skilltck/conformance/judge/internal/plugin"
	"github.com/skilltck/conformance/judge/internal/run"
	"github.com/skilltck/conformance/pkg/diag"
)

// readCase adds a case folder of "claude plugin eval". GREEN gets every skill of
// its plugins.
func (l *loader) readCase(dir string) {
	c := plugin.ReadCase(dir)
	plugins, skill := l.pluginsOf(c)
	if !l.wants(skill.file, skill.err) {
		return
	}
	group := filepath.Base(filetree.Real(c.Plugins[0]))
	if len(plugins) > 0 {
		group = plugins[0].Name
	}
	s := Scenario{Title: ask.OneLine(c.Name), File: c.File, Line: 1, Prompt: c.Prompt, Checklist: c.Items, Sources: []string{dir}}
	if !l.admit(&s, group+"/evals", c.Name) {
		return
	}
	if l.Agent {
		s.refuseFor(c.Problems)
		l.refuseParts(&s, plugins)
		l.attachSkill(&s, nil, skill.file, skill.err)
		validate(&s)
	}
	if s.Stage != nil {
		own := s.Stage.Skills[0]
		s.Stage.Setup = c.Setup
		s.Stage.Skills = l.skillsOf(plugins, own, dir)
	}
	l.add(s)
}

// pluginsOf reads a case's plugins, and picks the skill that the case is listed under.
func (l *loader) pluginsOf(c *plugin.Case) (plugins []*plugin.Plugin, skill found) {
	var files []string
	for _, dir := range c.Plugins {
		if !isFolder(dir) || !layout.Holds(l.finder.Repository(c.File), dir) && !layout.Holds(dir, c.File) {
			return nil, found{err: fmt.Errorf(`there is no plugin at %s in this repository: mend "plugins"`, dir)}
		}
		p, err := plugin.Read(dir)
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
			if hasWord(clue, layout.SkillName(file)) {
				return file
			}
		}
	}
	return files[0]
}

// refuseParts reports the parts of a plugin that only Claude Code's own loader
// has. Hooks act in every run, so a case cannot do without them.
func (l *loader) refuseParts(s *Scenario, plugins []*plugin.Plugin) {
	for _, p := range plugins {
		command := filepath.Join(p.Dir, "commands", commandOf(s.Prompt)+".md")
		if _, err := os.Stat(command); err == nil {
			s.refuse(UnknownCheck, "its prompt calls the command %s, and only a plugin's skills are installed", command)
		}
		if slices.Contains(p.Parts, "hooks") {
			s.refuse(UnknownCheck, "the plugin %q has hooks, and only a plugin's skills are installed", p.Name)
		}
		isKnown := func(d diag.Diagnostic) bool { return d.Location == p.Dir && d.Rule == "plugin-part" }
		if p.Parts != nil && s.NotRun == nil && !slices.ContainsFunc(l.suite.Warnings, isKnown) {
			l.warn(diag.Diagnostic{Location: p.Dir, Rule: "plugin-part", Message: "its cases run without the plugin's " + strings.Join(p.Parts, " and ")})
		}
	}
}

// skillsOf lists the skills of the plugins, with the case's own first and in the
// place of its namesake.
func (l *loader) skillsOf(plugins []*plugin.Plugin, own run.Skill, caseDir string) []run.Skill {
	skills := []run.Skill{own}
	for _, p := range plugins {
		for _, file := range p.Skills {
			skill := l.installed(layout.SkillName(file), file)
			skill.Plugin = p.Name
			skill.Root, skill.Beside = p.Shared(file, caseDir)
			if at := slices.IndexFunc(skills, func(other run.Skill) bool { return other.Name == skill.Name }); at >= 0 {
				skills[at].Plugin, skills[at].Root, skills[at].Beside = p.Name, skill.Root, skill.Beside
			} else {
				skills = append(skills, skill)
			}
		}
	}
	return skills
}
