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

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/bundle"
	"github.com/skilltck/conformance/judge/episode"
)

// An installed skill is one in a box.
type installed struct {
	episode.SkillFolder
	*contents
	folder   string // its absolute path
	shown    string // that path as an episode has it
	listedAs string // the name by which the agent knows it
}

// pluginsAt is the folder below HOME that holds the plugins.
const pluginsAt = ".plugins-under-test"

// install puts the plugins and the skills where the agent will find them.
func (s *site) install() error {
	for _, plugin := range s.task.Plugins {
		plugin.To = pluginFolder(plugin.To)
		if err := s.library.place(s.HomeRoot, plugin); err != nil {
			return err
		}
		s.plugins = append(s.plugins, s.Inside(filepath.Join(s.Home, plugin.To)))
	}
	base, folders := s.WorkspaceRoot, s.preset.Skills.Project
	if len(folders) == 0 {
		base, folders = s.HomeRoot, s.preset.Skills.User
	}
	s.skillDir = filepath.Join(base.Name(), folders[0])
	taken := map[string]bool{}
	for _, skill := range s.task.Skills {
		listedAs, root, to := skill.Name, base, path.Join(folders[0], folderOf(skill))
		if slices.ContainsFunc(s.task.Plugins, func(plugin episode.Input) bool { return plugin.To == skill.Plugin }) {
			listedAs, root = skill.Plugin+":"+skill.Name, s.HomeRoot
			to = path.Join(pluginFolder(skill.Plugin), skill.Place)
		}
		if taken[to] {
			continue // of two skills with one name, the one under test comes first
		}
		taken[to] = true
		if err := s.installSkill(skill, listedAs, root, to); err != nil {
			return err
		}
	}
	for name := range s.preset.WorkspaceFiles {
		s.notePlace(s.WorkspaceRoot, name)
	}
	return s.hideFromGit()
}

// folderOf gives the name under which the skill is installed. That of its folder on
// disk may be a checkout's.
func folderOf(s episode.SkillFolder) string {
	if filepath.IsLocal(s.Name) && s.Name != "." && !strings.ContainsAny(s.Name, `/\`) {
		return s.Name
	}
	return filepath.Base(filetree.Real(s.Dir))
}

// notePlace notes a path of the workspace at which something is about to be installed.
func (s *site) notePlace(root *os.Root, name string) {
	if root != s.WorkspaceRoot || !filepath.IsLocal(name) {
		return
	}
	s.placed[name] = true
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, err := root.Lstat(dir); err == nil {
			return
		}
		s.placed[dir] = false
	}
}

// hideFromGit has git ignore what was installed, or only one arm's tree would be
// clean. The list is in HOME, and so holds for a repository that the agent makes.
func (s *site) hideFromGit() error {
	const file = ".config/git/ignore"
	list, _ := s.HomeRoot.ReadFile(file) // a set-up script may have made one
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `)
	for _, name := range slices.Sorted(maps.Keys(s.placed)) {
		if s.placed[name] {
			list = append(list, "\n/"+escape.Replace(name)...)
		}
	}
	return bundle.WriteFile(s.HomeRoot, file, string(list)+"\n")
}

func pluginFolder(name string) string { return path.Join(pluginsAt, path.Clean("/"+name)) }

// installSkill copies a skill to a path below a root. The agent will list it as listedAs.
func (s *site) installSkill(skill episode.SkillFolder, listedAs string, root *os.Root, to string) error {
	folder := filepath.Join(root.Name(), to)
	b, err := s.library.skill(skill)
	if err != nil {
		return err
	}
	s.notePlace(root, to)
	text := b.text
	if skill.Name == s.task.Activate {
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
		if err := s.library.place(root, file); err != nil {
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
