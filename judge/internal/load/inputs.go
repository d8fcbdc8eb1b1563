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
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/evals"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
)

// An input is a file or a folder that a test gives both arms.
type input struct {
	name string // as a prompt in text calls it
	episode.Input
}

var errOutside = errors.New("it lies outside the folders of the skill and of its tests")

// locate finds what a test names, from the first base that has it. Neither ".."
// nor a symlink can make it give a model a file from elsewhere.
func (l *loader) locate(s *scenario.Scenario, name string, bases ...string) (string, error) {
	if filepath.IsAbs(name) || strings.HasPrefix(name, "/") {
		return "", errOutside
	}
	allowed := []string{filepath.Dir(s.Path), repo.EvalsOwner(s.File)}
	for _, dir := range repo.Ancestors(s.File) {
		if repo.IsTestFolder(filepath.Base(filetree.Real(dir))) && repo.Holds(l.finder.Repository(s.File), dir) {
			allowed = append(allowed, dir)
		}
	}
	err := errors.New("no such file or directory")
	for _, base := range bases {
		file := filepath.Join(base, name)
		if _, statErr := os.Stat(file); statErr != nil {
			continue
		}
		for _, dir := range allowed {
			if repo.Holds(dir, file) && l.confine(file) == nil {
				return file, nil
			}
		}
		err = errOutside
	}
	return "", err
}

// evalBases are the folders that an eval's paths may start from.
func (l *loader) evalBases(s *scenario.Scenario) []string {
	return []string{filepath.Dir(s.Path), filepath.Dir(s.File), repo.EvalsOwner(s.File), l.finder.Repository(s.File)}
}

// addInputs gives an eval its files: in the workspace with an agent, and otherwise
// in the prompt. One that is a part of the skill goes to GREEN alone.
func (l *loader) addInputs(s *scenario.Scenario, named []evals.Input) {
	if s.NotRun != nil {
		return
	}
	var listed, inputs []input
	var parts []string
	for _, in := range named {
		name := strings.ReplaceAll(in.Path, `\`, "/")
		if in.Inline {
			if !filepath.IsLocal(name) {
				s.Refuse(scenario.MissingInput, "the input file %s lies outside the workspace: give a relative path", in.Path)
			}
			if body := strings.TrimSpace(textfile.LF(in.Content)); len(body) < 20 || !strings.HasPrefix(s.Text, body) {
				listed = append(listed, input{name, episode.Input{To: path.Clean(name), Content: in.Content}})
			}
			continue
		}
		file, err := l.locate(s, name, l.evalBases(s)...)
		if err != nil {
			s.Refuse(scenario.MissingInput, "the input file %s: %v", in.Path, err)
			continue
		}
		s.Sources = append(s.Sources, scenario.Dependency{Path: file, Given: true})
		placed := episode.Input{To: placeOf(s.Prompt, name, file), From: file}
		listed = append(listed, input{labelOf(s, name, file), placed})
	}
	flat := slices.Clone(listed)
	l.keepFolders(s, listed)
	var released []input
	for i, in := range listed {
		kept, withheld := l.sift(s, in)
		inputs, parts = append(inputs, kept...), append(parts, withheld...)
		if flat[i].To != in.To {
			kept, _ = l.sift(s, flat[i])
		}
		released = append(released, kept...)
	}
	switch {
	case s.NotRun != nil:
	case l.Agent:
		s.Setup.Files = l.addMentioned(s, resolveCollisions(inputs))
		s.Setup.ReleasedFiles = l.addMentioned(s, resolveCollisions(released))
	default:
		l.attachSkill(s, parts, s.Path, nil)
		l.appendInputs(s, inputs)
	}
}

// labelOf names an input by its path from the skill's folder, if it lies there.
func labelOf(s *scenario.Scenario, name, file string) string {
	dir := filepath.Dir(s.Path)
	if rel, ok := repo.Within(dir, file); ok && filepath.Join(dir, name) != file {
		return rel
	}
	return name
}

// sift keeps the skill, its tests and the scenario's checkers out of an input. A
// folder that holds any is given as its other files. The skill's own files come
// back as paths from its folder.
func (l *loader) sift(s *scenario.Scenario, in input) (kept []input, parts []string) {
	if in.From == "" {
		return []input{in}, nil
	}
	files, whole := []string{in.From}, true
	if isFolder(in.From) {
		files = nil
		for file := range filetree.Files(in.From) {
			files = append(files, file)
		}
	}
	for _, file := range files {
		rel, _ := filepath.Rel(in.From, file) // it was found there
		switch {
		case l.isSkills(s, file):
			name, inside := repo.Within(filepath.Dir(s.Path), file)
			if inside && !repo.SameText(file, s.Path) {
				parts = append(parts, name)
			}
		case file == in.From && (l.isChecklist(s, file) || isChecker(s, file)):
			s.Refuse(scenario.Invalid, "the input file %s holds checks, which no arm may see: remove it from the inputs", in.name)
		case l.isChecklist(s, file) || isChecker(s, file) || file != in.From && !repo.Holds(in.From, file):
		case file != in.From && repo.Holds(in.From, s.Path) &&
			(isBystander(file) || covers(l.ignoredIn(in.From), filepath.ToSlash(rel))):
		default:
			rel = filepath.ToSlash(rel)
			kept = append(kept, input{path.Join(in.name, rel), episode.Input{To: path.Join(in.To, rel), From: file}})
			continue
		}
		whole = false
	}
	if whole {
		return []input{in}, nil
	}
	return kept, parts
}

func isChecker(s *scenario.Scenario, file string) bool {
	return s.Setup != nil && slices.ContainsFunc(s.Setup.CheckFiles, func(f episode.Input) bool { return repo.Holds(f.From, file) })
}

// appendInputs adds text files to the prompt of a run that has no workspace.
func (l *loader) appendInputs(s *scenario.Scenario, inputs []input) {
	var prompt strings.Builder
	prompt.WriteString(s.Prompt)
	for _, in := range inputs {
		content, err := l.textOf(in)
		if err == nil {
			err = appendFile(&prompt, in.name, content)
		}
		if err != nil {
			s.Refuse(scenario.NeedsAgent, "the input file %s: %v, so it cannot stand in a prompt: %s",
				in.name, err, useAgent)
			return
		}
	}
	l.promptBytes += prompt.Len() - len(s.Prompt)
	if l.promptBytes > maxPromptBytes && inputs != nil {
		s.Refuse(scenario.Invalid, "with its input files the prompts of this run are over %s: run fewer scenarios at once, or %s", textfile.Size(maxPromptBytes), useAgent)
		return
	}
	s.Prompt = prompt.String()
}

func (l *loader) textOf(in input) (string, error) {
	switch {
	case in.From == "":
		return in.Content, nil
	case isFolder(in.From):
		return "", errors.New("it is a folder")
	}
	return readText(in.From)
}

var blank = lazy.Regexp(`<\w+>`)

// addMentioned adds the fixtures that a prompt tells the agent to read, although
// the eval does not list them. In a path, "<N>" stands for any name.
func (l *loader) addMentioned(s *scenario.Scenario, files []episode.Input) []episode.Input {
	tests := filepath.Dir(s.File)
	if repo.Holds(tests, s.Path) {
		return files
	}
	for _, named := range pathsIn(blank().ReplaceAllString(s.Prompt, "*")) {
		if !strings.Contains(named, "/") || !filepath.IsLocal(named) {
			continue
		}
		for _, base := range []string{repo.EvalsOwner(s.File), tests} {
			matches, _ := fs.Glob(os.DirFS(base), named) // a bad pattern matches nothing
			for _, match := range matches {
				file := filepath.Join(base, match)
				taken := slices.ContainsFunc(files, func(f episode.Input) bool { return f.To == match })
				if !taken && repo.Holds(tests, file) && !isFolder(file) && !l.isSkills(s, file) && !l.isChecklist(s, file) {
					files = append(files, episode.Input{To: match, From: file})
				}
			}
		}
	}
	return files
}

// besideTest finds the entries of a "Files:" or "Check files:" line. A folder
// gives its content, and a file goes to the path that the text names for it.
func (l *loader) besideTest(s *scenario.Scenario, names []string, text string) (inputs []input, err error) {
	for _, name := range names {
		name = strings.ReplaceAll(name, `\`, "/")
		file, err := l.locate(s, name, filepath.Dir(s.File))
		if err != nil {
			return nil, fmt.Errorf("the file %q: %w; give its path from %s", name, err, filepath.Dir(s.File))
		}
		in := input{name, episode.Input{To: ".", From: file}}
		if !isFolder(file) {
			in.To = placeOf(text, name, file)
		}
		inputs = append(inputs, in)
	}
	return inputs, nil
}

func (l *loader) stageFiles(s *scenario.Scenario, names []string) error {
	named, err := l.besideTest(s, names, s.Prompt)
	var inputs []input
	for _, in := range named {
		kept, _ := l.sift(s, in)
		inputs = append(inputs, kept...)
	}
	s.Setup.Files = resolveCollisions(inputs)
	return err
}

// stageCheckFiles also keeps them out of the skill's folder, should they lie there.
func (l *loader) stageCheckFiles(s *scenario.Scenario, names []string) error {
	var commands strings.Builder
	for _, it := range s.Checklist {
		if it.Rule != nil && it.Rule.Kind == check.Passes {
			commands.WriteString(it.Rule.Target + "\n")
		}
	}
	inputs, err := l.besideTest(s, names, commands.String())
	s.Setup.CheckFiles = resolveCollisions(inputs)
	own := &s.Setup.Skills[0]
	for _, in := range inputs {
		if name, inside := repo.Within(own.Dir, in.From); inside && name != "." && !l.folder(own.Dir).leaves(name) {
			own.Leave = append(own.Leave, name)
		}
	}
	return err
}
