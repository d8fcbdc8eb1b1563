// Package load reads scenarios in every format, and finds their skills.
package load

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
)

const (
	// MaxFileSize limits a scenario file, a skill with its includes, and a prompt with its inputs.
	MaxFileSize = 4 << 20
	// MaxItems limits a checklist.
	MaxItems = 200
	// maxPromptBytes limits the input files that the prompts of a run hold together.
	maxPromptBytes = 256 << 20
)

// Load reads the scenarios under the paths.
func Load(paths []string, opts scenario.LoadOptions) (*scenario.Suite, error) {
	if opts.BaselineSkill != "" && opts.BaselineRef != "" {
		return nil, errors.New("the baseline gets either a skill or a git ref: give only one")
	}
	if opts.Against != "" && opts.Changed+opts.BaselineRef+opts.BaselineSkill != "" {
		return nil, errors.New("a run against a git ref has its own baseline: give no other ref or baseline skill")
	}
	l, err := read(paths, opts)
	if err != nil {
		return nil, err
	}
	if err := l.compare(paths); err != nil {
		l.suite.Close()
		return nil, err
	}
	return &l.suite, nil
}

func read(paths []string, opts scenario.LoadOptions) (*loader, error) {
	l := &loader{
		LoadOptions: opts, ids: map[string]int{}, included: map[string]bool{},
		skills: map[string]loadedSkill{}, folders: map[string]*folder{}, rivals: map[string][]episode.SkillFolder{},
		ignored: map[string][]string{}, around: map[string][]neighbour{}, worlds: map[string]loadedWorld{},
		foreign: map[string][]string{}, settings: settingsFiles(),
	}
	if opts.Skill != "" {
		var err error
		l.Skill, err = repo.SkillFile(opts.Skill)
		if err != nil {
			return nil, err
		}
	}
	if err := l.readPaths(paths); err != nil {
		return nil, err
	}
	l.warnOfOtherTools()
	for _, pattern := range opts.Include {
		if !l.included[pattern] && len(l.skills) > 0 {
			return nil, fmt.Errorf("no skill has a file %q to include; give its path from the skill's folder. A skill's tests are never sent", pattern)
		}
	}
	return l, nil
}

// compare applies the options that are about an earlier version.
func (l *loader) compare(paths []string) error {
	if name := cmp.Or(l.Changed, l.Against); name != "" {
		ref, err := openRef(paths, name, l.Against != "")
		if err == nil {
			err = l.keepChanged(ref)
		}
		if err != nil {
			return err
		}
		if l.Against != "" {
			l.suite.Against = name
			return l.setBaselineRef(ref)
		}
	}
	switch {
	case l.BaselineSkill != "":
		return l.setBaselineSkill()
	case l.BaselineRef == "":
		return nil
	}
	ref, err := openRef(paths, l.BaselineRef, false)
	if err != nil {
		return err
	}
	return l.setBaselineRef(ref)
}

type loader struct {
	scenario.LoadOptions
	suite    scenario.Suite
	finder   repo.Finder
	ids      map[string]int      // for each id in use, the last number that a namesake got
	included map[string]bool     // the patterns of Include that matched a file
	allowed  []string            // the real paths of the folders and files that may be read
	settings []string            // where the run's settings may lie
	foreign  map[string][]string // by tool, the suites that are not read
	past     *past               // set while the skills of a git ref are read

	// While tests are sought away from the given paths, wanted holds the real
	// paths of the skills that they have to be for.
	wanted map[string]bool
	// agentOnly is set while a file is read whose format only an agent can run.
	agentOnly bool

	// What many scenarios share is read once.
	skills  map[string]loadedSkill           // by path and includes
	folders map[string]*folder               // by path
	rivals  map[string][]episode.SkillFolder // by test file and the skill that they compete with
	ignored map[string][]string              // by repository, the paths that git ignores
	around  map[string][]neighbour           // by repository and the skipped folders that hold the test
	worlds  map[string]loadedWorld           // by path

	promptBytes int // of the input files in all prompts
}

// MustItem reads a line of a MUST list for the judge. No quote can show that
// something is absent, so a prohibition there is graded as a MUST NOT.
func MustItem(text string) scenario.Item {
	forbids := wording.IsProhibition(text) && !wording.AlsoDemands(text)
	return scenario.Item{Text: text, Kind: scenario.KindOf(forbids), Prohibition: forbids}
}

// admit gives a scenario its id, and reports whether the filters keep it.
func (l *loader) admit(s *scenario.Scenario, group, name string) bool {
	parts := strings.Split(group, "/")
	for i, part := range parts {
		parts[i] = Slug(part)
	}
	base := strings.Join(append(parts, Slug(name)), "/")
	for s.ID = base; l.ids[s.ID] > 0; s.ID = fmt.Sprintf("%s-%d", base, l.ids[base]) {
		l.ids[base]++
	}
	l.ids[s.ID] = 1
	kept := (l.Run == nil || matchesAny(l.Run, s.ID, s.Title, filepath.ToSlash(s.File))) && !matchesAny(l.Exclude, s.ID, s.Title, filepath.ToSlash(s.File))
	l.suite.Filtered = l.suite.Filtered || !kept
	return kept
}

func matchesAny(pattern *regexp.Regexp, texts ...string) bool {
	return pattern != nil && slices.ContainsFunc(texts, pattern.MatchString)
}

// Slug makes a text fit for an id or a file name.
func Slug(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(strings.TrimRight(plain.Cut(strings.Join(words, "-"), 80), "-…"), "untitled")
}

// add makes the checks that hold for every format, and keeps the scenario.
func (l *loader) add(s scenario.Scenario) {
	switch {
	case len(s.Checklist) == 0:
		s.Refuse(scenario.NoItems, "it has nothing to check: add a MUST or a MUST NOT item")
	case len(s.Checklist) > MaxItems:
		s.Refuse(scenario.Invalid, "it has %d items, and the limit is %d: split it", len(s.Checklist), MaxItems)
	}
	l.attachWorld(&s)
	switch {
	case l.Agent:
		l.settleItems(&s)
		l.warnOfStage(&s)
	case l.agentOnly:
		s.NotRun = &scenario.NotRun{Reason: scenario.NeedsAgent, Detail: "only an agent can run a file of this format: " + useAgent}
	case s.Trigger != nil:
		s.Refuse(scenario.NeedsAgent, "only an agent chooses a skill: %s", useAgent)
	}
	s.Checklist, s.Sources = scenario.MustFirst(s.Checklist), l.sourcesOf(s)
	l.suite.Scenarios = append(l.suite.Scenarios, s)
}

func (l *loader) unreadable(file string, err error) {
	d, ok := errors.AsType[diag.Diagnostic](err)
	if !ok {
		d.Message = strings.TrimPrefix(textfile.Cause(err).Error(), file+": ")
	}
	d.Location, d.Rule, d.Severity = file, "unreadable", diag.Error
	if l.agentOnly && !l.Agent {
		d.Severity = diag.Warning
	}
	l.warn(d)
}

// warn is silent on an excluded file, so that Exclude can set a broken one aside.
func (l *loader) warn(d diag.Diagnostic) {
	if !matchesAny(l.Exclude, filepath.ToSlash(d.Location)) {
		d.Severity = cmp.Or(d.Severity, diag.Warning)
		l.suite.Warnings = append(l.suite.Warnings, d)
	}
}
