package load

import (
	"slices"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/evals"
	"github.com/skilltck/conformance/judge/internal/format/item"
	"github.com/skilltck/conformance/judge/internal/format/testfile"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
)

func (l *loader) readMarkdown(file string) error {
	parsed, err := parseMarkdown(file)
	if err != nil {
		return err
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
	finder, read := map[string]found{}, 0
	for _, test := range parsed.Tests {
		skill, ok := finder[test.Skill]
		if !ok {
			skill.file, skill.err = l.finder.ForScenarios(file, test.Skill)
			finder[test.Skill] = skill
		}
		if l.wants(skill.file, skill.err) {
			l.addTest(file, group, test, skill)
			read++
		}
	}
	l.suite.Filtered = l.suite.Filtered || 0 < read && read < len(parsed.Tests)
	return nil
}

func parseMarkdown(file string) (*testfile.File, error) {
	text, err := textfile.ReadText(file, MaxFileSize)
	if err != nil {
		return nil, err
	}
	return testfile.Parse(text)
}

// found is the SKILL.md of a test, or why there is none.
type found struct {
	file string
	err  error
}

// addTest adds a test's scenario, and one for each of its queries.
func (l *loader) addTest(file, group string, test testfile.Test, skill found) {
	s := scenario.Scenario{Title: test.Title, File: file, Line: test.Line, Prompt: test.Prompt}
	onlyQueries := test.Queries != nil && test.Prompt == "" && test.Fault == ""
	if !onlyQueries && l.admit(&s, group, test.Title) {
		readTest(&s, test)
		l.readWorlds(&s, test.Worlds)
		l.attachSkill(&s, test.Include, skill.file, skill.err)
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
		s.Checklist = append(s.Checklist, it)
	}
	// The MUST NOT list comes after the prohibitions of the MUST list, wherever it stands.
	slices.SortStableFunc(s.Checklist, func(a, b scenario.Item) int { return rank(a) - rank(b) })
}

func rank(it scenario.Item) int {
	if it.Forbidden() && !it.Prohibition {
		return 1
	}
	return 0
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
		err := l.stageCheckFiles(s, test.CheckFiles)
		if err == nil {
			err = l.stageFiles(s, test.Files)
		}
		if err != nil {
			s.Refuse(scenario.Invalid, "%v", err)
		}
	}
}
