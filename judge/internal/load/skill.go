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

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/digest"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
)

type loadedSkill struct {
	scenario.Skill
	err error
}

// attachSkill gives a scenario the skill that the options name, or else the one
// that was found for it.
func (l *loader) attachSkill(s *scenario.Scenario, include []string, file string, notFound error) {
	if l.Skill != "" {
		file, notFound = l.Skill, nil
	}
	if notFound != nil {
		s.Refuse(scenario.SkillNotFound, "%v", notFound)
		return
	}
	key := strings.Join(append([]string{file}, include...), "\x00")
	loaded, ok := l.skills[key]
	if !ok {
		loaded.Skill, loaded.err = l.readSkill(file, include, l.Include)
		l.skills[key] = loaded
	}
	s.Skill, s.Patterns = loaded.Skill, include
	if loaded.err != nil {
		s.Refuse(scenario.Invalid, "%v", loaded.err)
	}
	if l.Agent {
		s.Setup = &scenario.Setup{World: episode.World{Skills: []episode.SkillFolder{l.installed(s.Name, file)}}}
	}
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
			if err := include(&whole, dir, name); err != nil {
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
		return own.tests[target] || own.leaves(target) && name != path.Clean(pattern)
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

// include adds one of a skill's files to its text. Neither ".." nor a symlink can
// make it send a file from elsewhere.
func include(whole *strings.Builder, dir, name string) error {
	file := filepath.Join(dir, name)
	if !filepath.IsLocal(name) || !repo.Holds(dir, file) {
		return errors.New("it lies outside the skill's folder")
	}
	content, err := readText(file)
	if err != nil {
		return err
	}
	return appendFile(whole, name, content)
}

var errNotText = errors.New("it is not text")

func readText(file string) (string, error) {
	content, err := textfile.ReadText(file, MaxFileSize)
	if errors.As(err, new(*textfile.EncodingError)) || strings.ContainsRune(content, 0) {
		return "", errNotText
	}
	return content, textfile.Cause(err)
}

// appendFile adds a file to a prompt, set off as data.
func appendFile(prompt *strings.Builder, name, content string) error {
	if prompt.Len()+len(content) > MaxFileSize {
		return fmt.Errorf("with it the text is over %s", textfile.Size(MaxFileSize))
	}
	prompt.WriteString("\n\nThe file " + name + ":\n" + plain.Fence("file", content))
	return nil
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
	file, err := repo.SkillFile(l.BaselineSkill)
	if err != nil {
		return err
	}
	var first *scenario.Scenario
	read := map[string]*scenario.Skill{} // by the digest of the current skill with its includes
	for i := range l.suite.Scenarios {
		s := &l.suite.Scenarios[i]
		if s.NotRun != nil || s.Trigger != nil {
			continue
		}
		if first != nil && filetree.Real(s.Path) != filetree.Real(first.Path) {
			return fmt.Errorf("a baseline skill stands in for one skill, but the scenarios test %s and %s: run one skill's scenarios", first.Path, s.Path)
		}
		if read[s.Digest] == nil {
			earlier, err := l.readSkill(file, nil, s.Included)
			if err != nil {
				return err
			}
			read[s.Digest] = &earlier
		}
		s.BaselineSkill = read[s.Digest]
		l.stageEarlier(s)
		if first == nil {
			first = s
			l.compareBaseline(s)
		}
	}
	return nil
}

// compareBaseline warns of a baseline skill that is no earlier version.
func (l *loader) compareBaseline(s *scenario.Scenario) {
	earlier := s.BaselineSkill
	name := repo.DeclaredName(earlier.Path)
	switch {
	case earlier.Digest == s.Digest && (!l.Agent || filetree.Real(earlier.Path) == filetree.Real(s.Path)):
		l.warn(diag.Diagnostic{Location: earlier.Path, Rule: "same-skill", Message: "the baseline skill is the same as the one under test"})
	case name != "" && !strings.EqualFold(name, s.Name):
		l.warn(diag.Diagnostic{
			Location: earlier.Path, Rule: "other-skill", Message: fmt.Sprintf("the baseline skill is %q, and the one under test is %q", name, s.Name),
			Fix: "unless the skill was renamed, give --baseline-skill an earlier version of it",
		})
	}
}
