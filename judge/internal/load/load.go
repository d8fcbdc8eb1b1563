// Package load reads scenarios in every format, and finds their skills.
package load

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/format/evals"
	"github.com/skilltck/conformance/judge/internal/format/fields"
	"github.com/skilltck/conformance/judge/internal/format/testfile"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
)

const (
	// MaxFileSize limits a scenario file, a skill with its includes, and a prompt with its inputs.
	MaxFileSize = 4 << 20
	// MaxItems limits a checklist.
	MaxItems = 200
	// maxPromptBytes limits the input files that the prompts of a run hold together.
	maxPromptBytes = 256 << 20
)

// useAgent ends the detail of each scenario that only an agent can run.
const useAgent = "run it with --agent builtin"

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
	if err := l.compare(cmp.Or(cmp.Or(paths...), ".")); err != nil {
		l.suite.Close()
		return nil, err
	}
	return &l.suite, nil
}

func read(paths []string, opts scenario.LoadOptions) (l *loader, err error) {
	l = &loader{
		LoadOptions: opts, ids: map[string]int{}, seen: map[string]bool{}, included: map[string]bool{},
		foreign: map[string][]string{}, sources: map[string][]string{},
	}
	if opts.Skill != "" {
		if l.Skill, err = repo.SkillFile(opts.Skill); err != nil {
			return nil, err
		}
	}
	if err := l.readPaths(paths); err != nil {
		return nil, err
	}
	l.warnOfOtherTools()
	for _, pattern := range opts.Include {
		if !l.included[pattern] && len(l.skills) > 0 {
			const advice = "give its path from the skill's folder. A skill's tests are never sent"
			return nil, fmt.Errorf("no skill has a file %q to include; %s", pattern, advice)
		}
	}
	return l, nil
}

// compare applies the options that are about an earlier version, in the checkout of a path.
func (l *loader) compare(path string) (err error) {
	var ref *repo.Ref
	if name := cmp.Or(l.Changed, l.Against); name != "" {
		if ref, err = repo.OpenRef(path, name, l.Against != ""); err != nil {
			return err
		}
		if err := l.keepChanged(ref); err != nil {
			return err
		}
	}
	switch {
	case l.BaselineSkill != "":
		return l.setBaselineSkill()
	case l.BaselineRef != "":
		if ref, err = repo.OpenRef(path, l.BaselineRef, false); err != nil {
			return err
		}
	case l.Against == "":
		return nil
	}
	l.suite.Against = l.Against
	return l.setBaselineRef(ref)
}

type loader struct {
	scenario.LoadOptions
	suite    scenario.Suite
	finder   repo.Finder
	ids      map[string]int      // for each id in use, the last number that a namesake got
	seen     map[string]bool     // the real paths of the tests that were read
	included map[string]bool     // the patterns of Include that matched a file
	allowed  []string            // the real paths of the folders and files that may be read
	foreign  map[string][]string // by tool, the suites that are not read
	sources  map[string][]string // by id, what a scenario was made from and does not name itself
	past     *repo.Ref           // set while the skills of a git ref are read

	// While tests are sought away from the given paths, wanted holds the real
	// paths of the skills that they have to be for.
	wanted map[string]bool

	// What is needed more than once is read once.
	markdown lazy.Map[*testfile.File]        // by path
	data     lazy.Map[*evals.File]           // by path and format
	worlds   lazy.Map[world.World]           // by path
	skills   lazy.Map[scenario.Skill]        // by path and includes
	folders  lazy.Map[*folder]               // by path
	links    lazy.Map[*links]                // by a skill's folder
	ignored  lazy.Map[[]string]              // by repository, the paths that git ignores
	around   lazy.Map[[]repo.Location]       // by repository and the skipped folders that hold the test
	rivals   lazy.Map[[]episode.SkillFolder] // by test file and the skill that they compete with
	added    lazy.Map[[]question]            // by test file, those that a git ref lacked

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
	kept := l.keeps(s.ID, s.Title, filepath.ToSlash(s.File))
	l.suite.Filtered = l.suite.Filtered || !kept
	return kept
}

// keeps reports whether the filters keep what has these names.
func (l *loader) keeps(names ...string) bool {
	return (l.Run == nil || slices.ContainsFunc(names, l.Run.MatchString)) && !slices.ContainsFunc(names, l.excludes)
}

func (l *loader) excludes(name string) bool { return l.Exclude != nil && l.Exclude.MatchString(name) }

// Slug makes a text fit for an id or a file name.
func Slug(text string) string {
	return cmp.Or(strings.TrimRight(plain.Cut(strings.Join(wording.Split(text), "-"), 80), "-…"), "untitled")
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
	case s.NotRun != nil:
	case l.Agent && s.Trigger == nil:
		l.settleItems(&s)
		l.warnOfStage(&s)
	case !l.Agent && s.Trigger != nil:
		s.Refuse(scenario.NeedsAgent, "only an agent chooses a skill: %s", useAgent)
	}
	s.Checklist = scenario.MustFirst(s.Checklist)
	l.suite.Scenarios = append(l.suite.Scenarios, s)
}

func (l *loader) unreadable(file string, err error) {
	d, ok := errors.AsType[diag.Diagnostic](err)
	if !ok {
		d.Message = strings.TrimPrefix(textfile.Cause(err).Error(), file+": ")
	}
	d.Location, d.Rule, d.Severity = file, "unreadable", diag.Error
	l.warn(d)
}

// warn is silent on an excluded file, so that Exclude can set a broken one aside.
func (l *loader) warn(d diag.Diagnostic) {
	if !l.excludes(filepath.ToSlash(d.Location)) {
		d.Severity = cmp.Or(d.Severity, diag.Warning)
		l.suite.Warnings = append(l.suite.Warnings, d)
	}
}

// refuseFor stops a scenario for what its reader found.
func refuseFor(s *scenario.Scenario, problems fields.Problems) {
	if problems.Fault != "" {
		s.Refuse(scenario.Invalid, "%s", problems.Fault)
	}
	if problems.Unsupported != "" {
		s.Refuse(scenario.UnknownCheck, "%s", problems.Unsupported)
	}
}
