package loop

import (
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/pkg/skills"
)

// shelf holds the skills of an episode. They are read once, before the model
// can change any file.
type shelf struct {
	source *skills.SkillSource
	// listed names the skills that the model is offered, and catalogue describes them.
	listed    []string
	catalogue string
}

func newShelf(dirs []string) shelf {
	source := skills.LoadSkillsWith(skills.LoadSkillsOptions{Dirs: dirs, Lenient: true, Logger: slog.New(slog.DiscardHandler)})
	// A model cannot choose a skill that has no description.
	maps.DeleteFunc(source.Skills, func(_ string, skill skills.SkillInfo) bool {
		return strings.TrimSpace(skill.Description) == ""
	})
	return shelf{source: source, listed: slices.Sorted(maps.Keys(source.Skills)), catalogue: source.Prompt()}
}

// folder returns the folder of a skill.
func (s shelf) folder(name string) string { return filepath.Dir(s.source.Skills[name].Location) }

func (s shelf) folders() []string {
	var folders []string
	for _, name := range s.listed {
		folders = append(folders, s.folder(name))
	}
	return folders
}

// at returns the name of the skill whose SKILL.md has this absolute path.
func (s shelf) at(path string) (string, bool) {
	for name, skill := range s.source.Skills {
		if skill.Location == path {
			return name, true
		}
	}
	return "", false
}
