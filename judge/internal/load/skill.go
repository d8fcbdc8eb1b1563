package load

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/layout"
	"github.com/skilltck/conformance/pkg/diag"
)

type loadedSkill struct {
	Skill
	err error
}

// attachSkill gives a scenario the skill that the options name, or else the one
// that find returns.
func (l *loader) attachSkill(s *Scenario, include []string, find func() (string, error)) {
	file := l.Skill
	if file == "" {
		var err error
		if file, err = find(); err != nil {
			s.refuse(SkillNotFound, "%v", err)
			return
		}
	}
	key := strings.Join(append([]string{file}, include...), "\x00")
	loaded, ok := l.skills[key]
	if !ok {
		loaded.Skill, loaded.err = l.readSkill(file, include, l.Include)
		l.skills[key] = loaded
	}
	if s.Skill = loaded.Skill; loaded.err != nil {
		s.refuse(Invalid, "%v", loaded.err)
	}
}

// readSkill reads a SKILL.md and appends the files that the patterns match. Each
// required pattern has to match one.
func (l *loader) readSkill(file string, required, optional []string) (Skill, error) {
	skill := Skill{Name: layout.SkillName(file), Path: file}
	text, err := textfile.ReadText(file, MaxFileSize)
	if err != nil {
		return skill, err
	}
	if strings.TrimSpace(text) == "" {
		return skill, fmt.Errorf("%s is empty", file)
	}
	dir, whole := filepath.Dir(file), text
	for i, pattern := range slices.Concat(required, optional) {
		names := matchingFiles(dir, pattern)
		if len(names) == 0 && i < len(required) {
			return skill, fmt.Errorf("there is no %q to include: give its path from the skill's folder, %s", pattern, dir)
		}
		for _, name := range names {
			if l.included[pattern] = true; name == filepath.Base(file) || slices.Contains(skill.Included, name) {
				continue
			}
			if whole, err = appendFile(whole, dir, name); err != nil {
				return skill, fmt.Errorf("cannot include %s: %w", name, err)
			}
			skill.Included = append(skill.Included, name)
		}
	}
	skill.Text, skill.Digest = whole, ask.Digest(whole)
	skill.NotSent = slices.DeleteFunc(mentionedFiles(dir, text), func(name string) bool {
		return name == filepath.Base(file) || slices.Contains(skill.Included, name)
	})
	return skill, nil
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

var errOutside = errors.New("it lies outside the skill's folder")

// appendFile adds one of a skill's files to a prompt. Neither ".." nor a symlink
// can make it send a file from elsewhere.
func appendFile(text, dir, name string) (string, error) {
	file := filepath.Join(dir, name)
	if rel, err := filepath.Rel(filetree.Real(dir), filetree.Real(file)); !filepath.IsLocal(name) || err != nil || !filepath.IsLocal(rel) {
		if _, err := os.Stat(file); err == nil || !filepath.IsLocal(name) {
			return "", errOutside
		}
	}
	content, err := textfile.ReadText(file, MaxFileSize)
	switch {
	case errors.As(err, new(*textfile.EncodingError)) || strings.ContainsRune(content, 0):
		return "", errors.New("it is not text")
	case err != nil:
		return "", textfile.Cause(err)
	case len(text)+len(content) > MaxFileSize:
		return "", fmt.Errorf("with it the text is over %s", textfile.Size(MaxFileSize))
	}
	return text + "\n\nThe file " + name + ":\n" + ask.Fence("file", content), nil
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

// setBaselineSkill sends the earlier version with its own copies of the files
// that go with the current one.
func (l *loader) setBaselineSkill() error {
	file, err := layout.SkillFile(l.BaselineSkill)
	if err != nil {
		return err
	}
	var first *Scenario
	read := map[string]Skill{} // by the files that go with it
	for i := range l.suite.Scenarios {
		s := &l.suite.Scenarios[i]
		if s.NotRun != nil {
			continue
		}
		if first != nil && filetree.Real(s.Path) != filetree.Real(first.Path) {
			return fmt.Errorf("a baseline skill stands in for one skill, but the scenarios test %s and %s: run one skill's scenarios", first.Path, s.Path)
		}
		key := strings.Join(s.Included, "\x00")
		earlier, ok := read[key]
		if !ok {
			if earlier, err = l.readSkill(file, nil, s.Included); err != nil {
				return err
			}
			read[key] = earlier
		}
		if s.BaselineSkill = &earlier; first != nil {
			continue
		}
		if first = s; earlier.Digest == s.Digest {
			l.warn(diag.Diagnostic{Location: file, Rule: "same-skill", Message: "the baseline skill is the same as the one under test"})
		}
	}
	return nil
}
