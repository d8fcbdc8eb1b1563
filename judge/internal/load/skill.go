package load

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/digest"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
)

// attachSkill gives a scenario the skill that the options name, or else the one
// that was found for it.
func (l *loader) attachSkill(s *scenario.Scenario, include []string, skill found) {
	if l.Skill != "" {
		skill = found{file: l.Skill}
	}
	if skill.err != nil {
		s.Refuse(scenario.SkillNotFound, "%v", skill.err)
		return
	}
	var err error
	if s.Skill, err = l.skill(skill.file, include, l.Include); err != nil {
		s.Refuse(scenario.Invalid, "%v", err)
	}
	s.Patterns = include
	if l.Agent {
		s.Setup = &scenario.Setup{World: episode.World{Skills: []episode.SkillFolder{l.installed(s.Name, skill.file)}}}
	}
}

// skill is readSkill, done once.
func (l *loader) skill(file string, required, optional []string) (scenario.Skill, error) {
	key := fmt.Sprintf("%q %q %q", file, required, optional)
	return l.skills.Try(key, func() (scenario.Skill, error) { return l.readSkill(file, required, optional) })
}

// readSkill reads a SKILL.md and appends the files that the patterns match, less
// the skill's tests. Each required pattern has to match one.
func (l *loader) readSkill(file string, required, optional []string) (scenario.Skill, error) {
	if err := l.confine(file); err != nil {
		return scenario.Skill{Name: filepath.Base(filepath.Dir(file)), Path: file}, err
	}
	skill := scenario.Skill{Name: repo.SkillName(file), Path: file}
	text, err := textfile.ReadText(file, MaxFileSize)
	if err != nil {
		return skill, err
	}
	if strings.TrimSpace(text) == "" {
		return skill, fmt.Errorf("%s is empty", file)
	}
	dir, sent := filepath.Dir(file), map[string]bool{filepath.Base(file): true}
	var whole strings.Builder
	whole.WriteString(text)
	for i, pattern := range slices.Concat(required, optional) {
		names := l.includable(dir, pattern)
		if len(names) == 0 && i < len(required) {
			return skill, fmt.Errorf("there is no %q to include: give its path from the skill's folder, %s. A skill's tests are never sent", pattern, dir)
		}
		l.included[pattern] = l.included[pattern] || len(names) > 0
		for _, name := range names {
			if sent[name] {
				continue
			}
			in := input{name, episode.Input{From: filepath.Join(dir, name)}}
			if !filepath.IsLocal(name) || !repo.Holds(dir, in.From) { // as by ".." or a symlink
				return skill, fmt.Errorf("cannot include %s: it lies outside the skill's folder", name)
			}
			if err := in.appendTo(&whole); err != nil {
				return skill, fmt.Errorf("cannot include %s: %w", name, err)
			}
			skill.Included, sent[name] = append(skill.Included, name), true
		}
	}
	skill.Text, skill.Attached, skill.Digest = text, whole.String()[len(text):], digest.Short(whole.String())
	skill.NotSent = slices.DeleteFunc(mentionedFiles(dir, text), func(name string) bool { return sent[name] })
	return skill, nil
}

// includable lists what a pattern matches, without the skill's tests. A file that
// only lies among them, such as a sample, is sent if it is named outright.
func (l *loader) includable(dir, pattern string) []string {
	own := l.folder(dir)
	return slices.DeleteFunc(matchingFiles(dir, pattern), func(name string) bool {
		target, _ := repo.Within(dir, filepath.Join(dir, name)) // a linked folder may lead among the tests
		return own.tests[target] ||
			own.leaves(target) && (name != path.Clean(pattern) || isUsersOwn(filepath.Join(dir, name), dir))
	})
}

// matchingFiles expands a file, a folder or a pattern inside dir. What it finds
// in a folder leaves out dot-files.
func matchingFiles(dir, pattern string) (names []string) {
	root := os.DirFS(dir)
	pattern = path.Clean(strings.ReplaceAll(pattern, `\`, "/"))
	matches := []string{pattern}
	if _, err := fs.Stat(root, pattern); err != nil {
		matches, _ = fs.Glob(root, pattern) // a bad pattern matches nothing
	}
	for _, match := range matches {
		_ = fs.WalkDir(root, match, func(name string, entry fs.DirEntry, err error) error {
			hidden := name != pattern && strings.HasPrefix(path.Base(name), ".")
			switch {
			case hidden && err == nil && entry.IsDir():
				return fs.SkipDir
			case !hidden && (err != nil || !entry.IsDir()):
				names = append(names, name) // reading it will report the error
			}
			return nil
		})
	}
	return names
}

var filePath = lazy.Regexp(`[\pL\pN_./:-]+\.[A-Za-z]\w*`)

// mentionedFiles returns the paths in a skill's text that name a file in its
// folder, or one under references/.
func mentionedFiles(dir, text string) []string {
	mentions := filePath().FindAllString(text, -1)
	for i, mention := range mentions {
		mentions[i] = strings.TrimLeft(path.Clean(mention), "/") // as in {baseDir}/references/api.md
	}
	slices.Sort(mentions)
	return slices.DeleteFunc(slices.Compact(mentions), func(name string) bool {
		info, err := fs.Stat(os.DirFS(dir), name)
		return (err != nil || info.IsDir()) && !strings.HasPrefix(name, "references/")
	})
}
