package load

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/plugin"
	"github.com/skilltck/conformance/judge/internal/format/testfile"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
)

func (l *loader) worldSource(file string, line int) world.Source {
	return world.Source{File: file, Line: line, FindSkill: func(name string) error {
		skill, err := l.finder.Named(file, name)
		if err != nil {
			first, _, _ := strings.Cut(err.Error(), ": name one with") // that advice is for the skill under test
			return errors.New(first)
		}
		return l.confine(skill)
	}}
}

// readWorlds gives a scenario the blocks under its "## World" headings.
func (l *loader) readWorlds(s *scenario.Scenario, blocks []testfile.Block) {
	for _, block := range blocks {
		own, err := l.worldSource(s.File, block.Line).Parse(block.Text)
		refuseWorld(s, err)
		s.World = s.World.With(own)
	}
}

func refuseWorld(s *scenario.Scenario, err error) {
	if err != nil {
		s.Refuse(scenario.Invalid, "%s", plain.OneLine(err.Error()))
	}
}

// worldFiles lists where a test's shared worlds may lie, the nearest first.
func worldFiles(test string) []string {
	files := []string{filepath.Join(filepath.Dir(test), world.FileName)}
	if plugin.IsCaseFile(test) {
		if evals, _ := plugin.Suite(filepath.Dir(test)); evals != "" {
			files = append(files, filepath.Join(evals, world.FileName))
		}
	}
	return files
}

// attachWorld adds a scenario's own world to those beside its file.
func (l *loader) attachWorld(s *scenario.Scenario) {
	for _, file := range worldFiles(s.File) {
		if _, err := os.Lstat(file); err != nil {
			continue
		}
		shared, err := l.worlds.Try(file, func() (world.World, error) {
			if err := l.confine(file); err != nil {
				return world.World{}, err
			}
			return l.worldSource(file, 0).Read()
		})
		refuseWorld(s, err)
		s.World = shared.With(s.World)
	}
	if keys := s.World.NeedsAgent(); len(keys) > 0 && !l.Agent {
		s.Refuse(scenario.NeedsAgent, "its world has %s: %s", strings.Join(keys, ", "), useAgent)
	}
	for _, it := range s.Checklist {
		for rule := it.Rule; rule != nil && rule.Kind == check.Calls; rule = rule.Then {
			faked := slices.ContainsFunc(s.World.MCP, func(t world.Tool) bool { return world.ToolName(t.When) == rule.Target })
			if strings.HasPrefix(rule.Target, world.ToolPrefix) && !faked {
				s.Refuse(scenario.UnknownCheck, "a check is about the MCP tool %q, which has no mock or fake", rule.Target)
			}
		}
	}
	if s.Setup != nil && len(s.World.Skills) > 0 {
		s.Setup.Others = withCompanions(l.companionsOf(s), s.Setup.Others)
	}
}

// companionsOf lists the skills that a world names, less those under test.
func (l *loader) companionsOf(s *scenario.Scenario) (skills []episode.SkillFolder) {
	for _, name := range s.World.Skills {
		file, err := l.finder.Named(s.File, name)
		refuseWorld(s, err)
		if name := repo.SkillName(file); err == nil && !hasSkill(s.Setup.Skills, name) && !hasSkill(skills, name) {
			// The baseline gets this skill too, so it must not bring parts of the one under test.
			skill := l.installed(name, file)
			skill.Beside = slices.DeleteFunc(slices.Clone(skill.Beside), func(in episode.Input) bool {
				return l.isSkills(s, in.From)
			})
			skills = append(skills, skill)
		}
	}
	return skills
}

// withCompanions puts a world's skills, which are installed whole, before the
// competitors, and in the place of their namesakes.
func withCompanions(whole, rivals []episode.SkillFolder) []episode.SkillFolder {
	all := append([]episode.SkillFolder{}, whole...)
	for _, rival := range rivals {
		if !hasSkill(whole, rival.Name) {
			all = append(all, rival)
		}
	}
	return all
}

// companions returns the skills at the start of a list that withCompanions put there.
func companions(others []episode.SkillFolder) []episode.SkillFolder {
	if at := slices.IndexFunc(others, func(skill episode.SkillFolder) bool { return skill.Bare }); at >= 0 {
		return others[:at]
	}
	return others
}

func hasSkill(skills []episode.SkillFolder, name string) bool {
	return slices.ContainsFunc(skills, func(skill episode.SkillFolder) bool {
		return strings.EqualFold(skill.Name, name)
	})
}
