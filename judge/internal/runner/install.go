package runner

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/bundle"
	"github.com/skilltck/conformance/judge/episode"
)

// pluginsAt is the folder below HOME that holds the plugins.
const pluginsAt = ".plugins-under-test"

// install puts the plugins and the skills where the agent will find them.
func (a Agent) install(s *site, setup episode.World) error {
	home := s.home
	for _, plugin := range setup.Plugins {
		plugin.To = pluginFolder(plugin.To)
		if err := a.Library.placeFiles(home, []episode.Input{plugin}); err != nil {
			return err
		}
		s.plugins = append(s.plugins, s.Inside(filepath.Join(s.Home, plugin.To)))
	}
	root, folders := s.workspace, a.Driver.preset().Skills.Project
	if len(folders) == 0 {
		root, folders = home, a.Driver.preset().Skills.User
	}
	s.skillDir = filepath.Join(root.Name(), folders[0])
	for _, skill := range setup.Skills {
		var err error
		if slices.ContainsFunc(setup.Plugins, func(plugin episode.Input) bool { return plugin.To == skill.Plugin }) {
			err = a.installSkill(s, skill, skill.Plugin+":"+skill.Name, home, path.Join(pluginFolder(skill.Plugin), skill.Place))
		} else {
			err = a.installSkill(s, skill, skill.Name, root, path.Join(folders[0], folderOf(skill)))
		}
		if err != nil {
			return err
		}
	}
	for name := range a.Driver.preset().WorkspaceFiles {
		s.notePlace(s.workspace, name)
	}
	return s.hideFromGit()
}

// notePlace notes a path of the workspace at which something is about to be installed.
func (s *site) notePlace(root *os.Root, name string) {
	for whole := true; root == s.workspace && filepath.IsLocal(name) && name != "."; name, whole = path.Dir(name), false {
		if _, err := root.Lstat(name); err != nil || whole {
			s.placed[name] = whole
		}
	}
}

// hideFromGit has git ignore what was installed, or only one arm's tree would be
// clean. The list is in HOME, and so holds for a repository that the agent makes.
func (s *site) hideFromGit() error {
	const file = ".config/git/ignore"
	list, _ := s.home.ReadFile(file) // a set-up script may have made one
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `)
	for _, name := range slices.Sorted(maps.Keys(s.placed)) {
		if s.placed[name] {
			list = append(list, "\n/"+escape.Replace(name)...)
		}
	}
	return bundle.WriteFile(s.home, file, string(list)+"\n")
}

func pluginFolder(name string) string { return path.Join(pluginsAt, path.Clean("/"+name)) }

// installSkill copies a skill to a path below a root. The agent will list it as listedAs.
func (a Agent) installSkill(s *site, skill episode.SkillFolder, listedAs string, root *os.Root, to string) error {
	folder := filepath.Join(root.Name(), to)
	if slices.ContainsFunc(s.skills, func(other installed) bool { return other.folder == folder }) {
		return nil // of two skills with one name, the one under test comes first
	}
	b, err := a.Library.skill(skill)
	if err != nil {
		return err
	}
	s.notePlace(root, to)
	text := b.text
	if skill.Name == s.upFront {
		text = invocable(text)
	}
	if err := cmp.Or(b.Place(root, to), bundle.WriteFile(root, path.Join(to, skillFile), text)); err != nil {
		return fmt.Errorf("cannot install the skill %s: %w", skill.Name, err)
	}
	for _, file := range skill.Beside {
		file.To = path.Join(to, file.To)
		if _, err := root.Lstat(file.To); err == nil {
			continue // an input, the plugin or another skill has brought it
		}
		s.notePlace(root, file.To)
		if err := a.Library.placeFiles(root, []episode.Input{file}); err != nil {
			return err
		}
	}
	if skill.Root != "" {
		s.env = append(s.env, "CLAUDE_PLUGIN_ROOT="+s.Inside(filepath.Join(folder, skill.Root)))
	}
	s.skills = append(s.skills, installed{skill, b, folder, filepath.ToSlash(s.shown(folder)), listedAs})
	return nil
}

var userOnly = lazy.Regexp(`(?m)^["']?disable-model-invocation["']?[ \t]*:.*\n`)

// invocable drops the key that keeps a skill for the user to call. We load a skill
// up front on the user's behalf, but with a model's call, which agents would refuse.
func invocable(text string) string {
	front, body := frontmatter.Cut(text)
	return userOnly().ReplaceAllString(front, "") + body
}
