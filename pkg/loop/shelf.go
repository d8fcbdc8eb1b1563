package loop

import (
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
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
	offered := skills.SkillSource{Skills: maps.Clone(source.Skills)}
	maps.DeleteFunc(offered.Skills, func(_ string, skill skills.SkillInfo) bool { return forUserAlone(skill.Location) })
	return shelf{source: source, listed: slices.Sorted(maps.Keys(offered.Skills)), catalogue: offered.Prompt()}
}

var userOnly = lazy.Regexp(`(?mi)^["']?disable-model-invocation["']?[ \t]*:[ \t]*["']?true\b`)

// forUserAlone reports whether a SKILL.md asks to be kept from the model.
func forUserAlone(file string) bool {
	const most = 4 << 20
	text, _ := textfile.ReadText(file, most) // it has just been loaded
	front, _ := frontmatter.Cut(text)
	return userOnly().MatchString(front)
}

// folder returns the folder of a skill.
func (s shelf) folder(name string) string { return filepath.Dir(s.source.Skills[name].Location) }

func (s shelf) folders() []string {
	var folders []string
	for name := range s.source.Skills {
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
