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
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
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
		if isUsersOwn(file, filepath.Dir(s.Path)) {
			return "", errors.New("it may hold your keys, settings or results: give a sample among the fixtures")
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

// addInputs gives an eval its files: in the workspace with an agent, and otherwise
// in the prompt. One that is a part of the skill goes to GREEN alone.
func (l *loader) addInputs(s *scenario.Scenario, named []evals.Input) {
	if s.NotRun != nil {
		return
	}
	listed := l.listInputs(s, named)
	inputs, parts := l.sift(s, listed)
	switch {
	case s.NotRun != nil:
	case l.Agent:
		s.Setup.Files = l.addMentioned(s, resolveCollisions(inputs))
		s.Setup.ReleasedFiles = s.Setup.Files
		if l.keepFolders(s, listed) {
			inputs, _ = l.sift(s, listed)
			s.Setup.Files = l.addMentioned(s, resolveCollisions(inputs))
		}
	default:
		l.attachSkill(s, parts, found{file: s.Path})
		l.appendInputs(s, inputs)
	}
}

// listInputs finds the files that an eval names, less a copy of the skill in the eval itself.
func (l *loader) listInputs(s *scenario.Scenario, named []evals.Input) (listed []input) {
	dir := filepath.Dir(s.Path)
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
		file, err := l.locate(s, name, dir, filepath.Dir(s.File), repo.EvalsOwner(s.File), l.finder.Repository(s.File))
		if err != nil {
			s.Refuse(scenario.MissingInput, "the input file %s: %v", in.Path, err)
			continue
		}
		placed := episode.Input{To: placeOf(s.Prompt, name, file), From: file}
		if fromSkill, inside := repo.Within(dir, file); inside && filepath.Join(dir, name) != file {
			name = fromSkill
		}
		listed, l.sources[s.ID] = append(listed, input{name, placed}), append(l.sources[s.ID], file)
	}
	return listed
}

// sift keeps the skill, its tests and the scenario's checkers out of the inputs. A
// folder that holds any is given as its other files. The skill's own files come
// back as paths from its folder.
func (l *loader) sift(s *scenario.Scenario, inputs []input) (kept []input, parts []string) {
	for _, in := range inputs {
		files, holdsSkill := filesIn(in.From), filetree.IsFolder(in.From) && repo.Holds(in.From, s.Path)
		var allowed []input
		for _, file := range files {
			rel, _ := filepath.Rel(in.From, file) // it was found there
			rel = filepath.ToSlash(rel)
			switch {
			case l.isSkills(s, file):
				if name, inside := repo.Within(filepath.Dir(s.Path), file); inside && !repo.SameText(file, s.Path) {
					parts = append(parts, name)
				}
			case l.holdsChecks(s, file):
				if file == in.From {
					const advice = "which no arm may see: remove it from the inputs"
					s.Refuse(scenario.Invalid, "the input file %s holds checks, %s", in.name, advice)
				}
			case file != in.From && !repo.Holds(in.From, file):
			case holdsSkill && (isBystander(file) || covers(l.ignoredIn(in.From), rel)):
			default:
				placed := episode.Input{To: path.Join(in.To, rel), From: file}
				allowed = append(allowed, input{path.Join(in.name, rel), placed})
			}
		}
		if len(allowed) == len(files) {
			allowed = []input{in}
		}
		kept = append(kept, allowed...)
	}
	return kept, parts
}

// filesIn lists a folder's files, or else the one file. An input with content of its own has none.
func filesIn(from string) (files []string) {
	if from == "" {
		return nil
	}
	if !filetree.IsFolder(from) {
		return []string{from}
	}
	for file := range filetree.Files(from) {
		files = append(files, file)
	}
	return files
}

// appendInputs adds text files to the prompt of a run that has no workspace.
func (l *loader) appendInputs(s *scenario.Scenario, inputs []input) {
	var prompt strings.Builder
	prompt.WriteString(s.Prompt)
	for _, in := range inputs {
		if err := in.appendTo(&prompt); err != nil {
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

// appendTo adds a text file to a prompt, set off as data.
func (in input) appendTo(prompt *strings.Builder) (err error) {
	if in.From != "" {
		in.Content, err = textfile.ReadText(in.From, MaxFileSize)
	}
	switch {
	case filetree.IsFolder(in.From):
		return errors.New("it is a folder")
	case errors.As(err, new(*textfile.EncodingError)) || in.From != "" && strings.ContainsRune(in.Content, 0):
		return errors.New("it is not text")
	case err != nil:
		return textfile.Cause(err)
	case prompt.Len()+len(in.Content) > MaxFileSize:
		return fmt.Errorf("with it the text is over %s", textfile.Size(MaxFileSize))
	}
	prompt.WriteString("\n\nThe file " + in.name + ":\n" + plain.Fence("file", in.Content))
	return nil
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
				isFixture := repo.Holds(tests, file) && !filetree.IsFolder(file) && !l.isSkills(s, file)
				if !taken && isFixture && !l.holdsChecks(s, file) {
					files = append(files, episode.Input{To: match, From: file})
				}
			}
		}
	}
	return files
}
