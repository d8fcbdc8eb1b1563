package load

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
)

// settingsFile is read by the command, from the working folder or one above it.
const settingsFile = "skilltck.yaml"

// keepChanged leaves out the scenarios, and the warnings, that no change touches.
func (l *loader) keepChanged(ref *repo.Ref) error {
	listingDiffers, err := ref.ListingDiffers()
	if err != nil {
		return err
	}
	before := len(l.suite.Scenarios)
	if before+len(l.suite.Warnings) > 0 {
		l.suite.Changed = ref.Name
	}
	allDiffer, files := settingsDiffer(ref), map[string]bool{}
	l.suite.Scenarios = slices.DeleteFunc(l.suite.Scenarios, func(s scenario.Scenario) bool {
		// Every description competes for every query, and a new name may lose a test its skill.
		usesListing := s.Trigger != nil || s.NotRun != nil && s.NotRun.Reason == scenario.SkillNotFound
		kept := allDiffer || listingDiffers && usesListing || l.differs(ref, s)
		files[s.File], files[s.Path] = files[s.File] || kept, files[s.Path] || kept
		return !kept
	})
	l.suite.Warnings = slices.DeleteFunc(l.suite.Warnings, func(d diag.Diagnostic) bool {
		return !files[d.Location] && !ref.Differs(d.Location)
	})
	l.suite.Filtered = l.suite.Filtered || len(l.suite.Scenarios) < before
	return nil
}

// settingsDiffer looks where the command does, up to the first folder that has
// settings. Those of another checkout have no earlier version here.
func settingsDiffer(ref *repo.Ref) bool {
	for _, dir := range repo.Ancestors(settingsFile) {
		file := filepath.Join(dir, settingsFile)
		differs := repo.Holds(ref.Root, file) && ref.Differs(file)
		if differs || filetree.Exists(file) {
			return differs
		}
	}
	return false
}

// differs reports whether anything that a scenario is made of has changed, apart
// from the skills that only compete with its own. A file that appears is a change too.
func (l *loader) differs(ref *repo.Ref, s scenario.Scenario) bool {
	paths := slices.Concat([]string{s.File}, worldFiles(s.File), l.sources[s.ID])
	if s.NotRun != nil && (s.NotRun.Reason == scenario.MissingInput || s.NotRun.Reason == scenario.Invalid) {
		paths = append(paths, filepath.Dir(s.File)) // an input that is gone has no path
	}
	skills, inputs := []string{s.Path}, []episode.Input{}
	if s.Setup != nil {
		paths = append(paths, s.Setup.Scaffold)
		inputs = slices.Concat(s.Setup.Files, s.Setup.CheckFiles, s.Setup.Plugins)
		for _, skill := range slices.Concat(s.Setup.Skills, companions(s.Setup.Others)) {
			skills, inputs = append(skills, fileOf(skill)), append(inputs, skill.Beside...)
		}
	}
	for _, path := range paths {
		inputs = append(inputs, episode.Input{From: path})
	}
	inputDiffers := func(in episode.Input) bool { return in.From != "" && ref.Differs(in.From, in.Leave...) }
	skillDiffers := func(file string) bool { return file != "" && l.skillDiffers(ref, file) }
	return slices.ContainsFunc(inputs, inputDiffers) || slices.ContainsFunc(slices.Compact(skills), skillDiffers)
}

// skillDiffers looks at a skill's file, at its folder less its tests, and at what it links to.
func (l *loader) skillDiffers(ref *repo.Ref, file string) bool {
	dir := filepath.Dir(file)
	return ref.Differs(file) || ref.Differs(dir, l.folder(dir).leave...) ||
		slices.ContainsFunc(l.linksOf(dir).targets, func(target string) bool { return ref.Differs(target) })
}

// A question is a prompt of a test file, with all that is asked of its response.
type question struct {
	line           int
	prompt, checks string
}

// isNew reports whether the ref lacked a scenario's prompt with this checklist.
func (l *loader) isNew(s *scenario.Scenario) bool {
	if s.PluginCase {
		return l.past.Differs(filepath.Dir(s.File))
	}
	if !l.past.Differs(s.File) {
		return false
	}
	added := l.added.Get(s.File, func() []question {
		old := map[[2]string]bool{}
		for _, q := range l.questionsOf(l.past.Earlier(s.File)) {
			old[[2]string{q.prompt, q.checks}] = true
		}
		isOld := func(q question) bool { return old[[2]string{q.prompt, q.checks}] }
		return slices.DeleteFunc(l.questionsOf(s.File), isOld)
	})
	return slices.ContainsFunc(added, func(q question) bool {
		return q.line == s.Line && strings.HasPrefix(s.Prompt+"\n\n", q.prompt+"\n\n") // inputs may follow
	})
}

// questionsOf reads a test file. One that is absent or broken asks nothing.
func (l *loader) questionsOf(file string) (all []question) {
	if formatOfNamed(file) == markdownFile {
		parsed, err := l.parseMarkdown(file)
		for i := 0; err == nil && i < len(parsed.Tests); i++ {
			test, checks := parsed.Tests[i], ""
			for _, entry := range test.Items {
				checks += fmt.Sprintln(entry.Not, entry.Do, entry.Text)
			}
			all = append(all, question{test.Line, test.Prompt, checks})
			for _, q := range test.Queries {
				all = append(all, question{q.Line, q.Text, fmt.Sprint(q.Not)})
			}
		}
		return all
	}
	parsed, err := l.parseData(file, evalsFile)
	if err != nil {
		return nil
	}
	for _, c := range parsed.Cases {
		checks := fmt.Sprintln(c.Expected, c.Skill, c.Script, c.Activates, c.NoSkill)
		for _, it := range c.Items {
			checks += fmt.Sprintln(it.Kind, it.Text, it.Pattern)
			if r := it.Rule; r != nil {
				checks += fmt.Sprintln(r.Kind, r.Target, r.Pattern, r.Count)
			}
		}
		all = append(all, question{c.Line, c.Prompt, checks})
	}
	for _, q := range parsed.Queries {
		all = append(all, question{q.Line, q.Text, fmt.Sprintln(q.Expected, q.Skill, q.Alternatives, q.Forbidden)})
	}
	return all
}
