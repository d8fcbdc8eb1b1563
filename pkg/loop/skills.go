package loop

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/skills"
)

// loadSkills reads the skills once, before the model can change any file. It returns
// the text that lists those which the model is offered.
func (s *session) loadSkills() (catalogue string) {
	quiet := slog.New(slog.DiscardHandler)
	s.skills = skills.LoadSkillsWith(skills.LoadSkillsOptions{Dirs: s.SkillDirs, Lenient: true, Logger: quiet})
	offered := skills.SkillSource{Skills: map[string]skills.SkillInfo{}}
	for name, skill := range s.skills.Skills {
		if strings.TrimSpace(skill.Description) == "" {
			delete(s.skills.Skills, name) // a model could not choose it
		} else if !forUserAlone(skill.Location) {
			offered.Skills[name] = skill
		}
	}
	s.listed = slices.Sorted(maps.Keys(offered.Skills))
	return offered.Prompt()
}

var userOnly = lazy.Regexp(`(?mi)^["']?disable-model-invocation["']?[ \t]*:[ \t]*["']?true\b`)

// forUserAlone reports whether a SKILL.md asks to be kept from the model.
func forUserAlone(file string) bool {
	const most = 4 << 20
	text, _ := textfile.ReadText(file, most) // it has just been loaded
	front, _ := frontmatter.Cut(text)
	return userOnly().MatchString(front)
}

// activate notes that a skill's instructions were loaded, and reports whether that is new.
func (s *session) activate(name string) bool {
	if slices.Contains(s.activated, name) {
		return false
	}
	s.activated = append(s.activated, name)
	return true
}

func (s *session) skill(_ context.Context, values map[string]string) (string, error) {
	result := s.skills.Tool.Execute(map[string]any{"name": values["name"]})
	switch {
	case result.IsError:
		return "", Failure(result.Output)
	case !slices.Contains(s.listed, result.Skill.Name):
		return failure("only the user can load that skill.")
	case !s.activate(result.Skill.Name):
		return "This skill is already loaded. Follow the instructions above.", nil
	}
	return result.Output, nil
}
