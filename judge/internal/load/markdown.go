package load

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/evals"
	"github.com/skilltck/conformance/judge/internal/format/item"
	"github.com/skilltck/conformance/judge/internal/format/testfile"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
)

func (l *loader) readMarkdown(file string) {
	parsed, err := l.parseMarkdown(file)
	if err != nil {
		l.unreadable(file, err)
		return
	}
	if parsed.Lacks != "" {
		l.warn(diag.Diagnostic{
			Location: file, Rule: "not-a-scenario-file", Message: "not run: it has " + parsed.Lacks,
			Fix: `give each scenario a "# Test:" heading, a "## Prompt" and a "## MUST Contain" list, or rename the file`,
		})
	}
	group := repo.Stem(file)
	if component, ok := repo.ComponentOf(file); ok {
		group = component.Name + "/" + group
	}
	var skills lazy.Map[found]
	read := 0
	for _, test := range parsed.Tests {
		skill := skills.Get(test.Skill, func() found { return foundAs(l.finder.ForScenarios(file, test.Skill)) })
		if l.wants(skill) {
			l.addTest(file, group, test, skill)
			read++
		}
	}
	l.suite.Filtered = l.suite.Filtered || 0 < read && read < len(parsed.Tests)
}

func (l *loader) parseMarkdown(file string) (*testfile.File, error) {
	return l.markdown.Try(file, func() (*testfile.File, error) { return testfile.Read(file, MaxFileSize) })
}

// addTest adds a test's scenario, and one for each of its queries.
func (l *loader) addTest(file, group string, test testfile.Test, skill found) {
	s := scenario.Scenario{Title: test.Title, File: file, Line: test.Line, Prompt: test.Prompt}
	onlyQueries := test.Queries != nil && test.Prompt == "" && test.Fault == ""
	if !onlyQueries && l.admit(&s, group, test.Title) {
		readTest(&s, test)
		l.readWorlds(&s, test.Worlds)
		l.attachSkill(&s, test.Include, skill)
		l.stageTest(&s, test)
		l.add(s)
	}
	if test.Fault != "" {
		return
	}
	for _, entry := range test.Queries {
		query := evals.Query{Text: entry.Text, Line: entry.Line, Expected: !entry.Not}
		if s, ok := l.query(file, group, query, skill); ok {
			l.readWorlds(&s, test.Worlds)
			l.stageTest(&s, testfile.Test{Files: test.Files})
			l.add(s)
		}
	}
}

func readTest(s *scenario.Scenario, test testfile.Test) {
	if test.Fault != "" {
		s.Refuse(scenario.Invalid, "%s", test.Fault)
	}
	if test.Stub {
		s.Refuse(scenario.ToDo, "write its prompt and its items")
	}
	var forbidden []scenario.Item
	for _, entry := range test.Items {
		it, err := item.Read(entry.Text, item.List{Not: entry.Not, Do: entry.Do})
		if err == nil && it.Rule != nil {
			err = check.Validate(it.Rule)
			if it.Rule.Kind == check.Matches {
				it.Rule.Source = "" // all that the agent said, and not only its final answer
			}
		}
		if err != nil {
			s.Refuse(scenario.Invalid, "line %d: %v", entry.Line, err)
		}
		if it.Forbidden() && !it.Prohibition {
			forbidden = append(forbidden, it)
		} else {
			s.Checklist = append(s.Checklist, it)
		}
	}
	// The MUST NOT list comes after the prohibitions of the MUST list, wherever it stands.
	s.Checklist = append(s.Checklist, forbidden...)
}

// stageTest puts a test's files in the workspace. Without an agent there is none.
func (l *loader) stageTest(s *scenario.Scenario, test testfile.Test) {
	hasRule := slices.ContainsFunc(s.Checklist, func(it scenario.Item) bool { return it.Rule != nil })
	switch {
	case s.NotRun != nil || s.Trigger != nil && !l.Agent:
	case !l.Agent && hasRule:
		s.Refuse(scenario.NeedsAgent, "it checks what an agent does: %s", useAgent)
	case !l.Agent && test.Files != nil:
		s.Refuse(scenario.NeedsAgent, `"Files:" fills the workspace of an agent: %s`, useAgent)
	case l.Agent:
		l.stageCheckFiles(s, test.CheckFiles)
		files, _ := l.sift(s, l.besideTest(s, test.Files, s.Prompt))
		s.Setup.Files = resolveCollisions(files)
	}
}

// besideTest finds the entries of a "Files:" or "Check files:" line. A folder
// gives its content, and a file goes to the path that the text names for it.
func (l *loader) besideTest(s *scenario.Scenario, names []string, text string) (inputs []input) {
	for _, name := range names {
		name = strings.ReplaceAll(name, `\`, "/")
		file, err := l.locate(s, name, filepath.Dir(s.File))
		if err != nil {
			s.Refuse(scenario.Invalid, "the file %q: %v; give its path from %s", name, err, filepath.Dir(s.File))
			return nil
		}
		in := input{name, episode.Input{To: ".", From: file}}
		if !filetree.IsFolder(file) {
			in.To = placeOf(text, name, file)
		}
		inputs = append(inputs, in)
	}
	return inputs
}

// stageCheckFiles also keeps them out of the skill's folder, should they lie there.
func (l *loader) stageCheckFiles(s *scenario.Scenario, names []string) {
	var commands strings.Builder
	for _, it := range s.Checklist {
		if it.Rule != nil && it.Rule.Kind == check.Passes {
			commands.WriteString(it.Rule.Target + "\n")
		}
	}
	inputs := l.besideTest(s, names, commands.String())
	s.Setup.CheckFiles = resolveCollisions(inputs)
	own := &s.Setup.Skills[0]
	for _, in := range inputs {
		if name, inside := repo.Within(own.Dir, in.From); inside && name != "." && !l.folder(own.Dir).leaves(name) {
			own.Leave = append(own.Leave, name)
		}
	}
}
