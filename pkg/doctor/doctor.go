// Package doctor finds every fault of SKILL.md files and skill YAML, and
// repairs those that have one right answer.
//
// [Check] searches folders as package skills does, so it explains the files that
// a listing skips, but it passes by what git ignores. An error means that a file will
// not load, or breaks a MUST of its format; a warning means that it merely travels badly.
// [Rules] lists the ids. The result never depends on timing.
//
// In a folder, a YAML file is checked only if its top-level keys are those of
// skill YAML; one that is named is always checked, as a package document if its
// keys are those of one.
//
// [Report.Diff] shows the repairs, and [Report.Fix] makes them. A repair changes
// only the bytes concerned, keeps the file's mode and any symlink to it, is
// atomic, and never overwrites another file.
package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// Options says what to check.
type Options struct {
	Paths  []string          // folders, SKILL.md files, skill YAML and package documents
	Ignore []string          // the ids of rules to leave out, and not to repair
	Env    map[string]string // the environment for ${VAR} in skill YAML
	// Targets names what the skills are for, from [Targets], or by the path of a
	// preset file, NAME.yaml, with NAME.facts.json beside it. The rules about agents
	// apply only to these, and a key that one of them honours is no finding.
	Targets []string
	// Skip, if it is not nil, is asked of each file and folder found below Paths,
	// and the search passes by those for which it is true.
	Skip func(location string) bool
	// KnownFailures names a file of findings that are counted and not reported.
	KnownFailures string
	// UpdateKnownFailures first makes that file list the findings of this check.
	// It keeps comments, and the entries for what was not checked.
	UpdateKnownFailures bool

	targets *targets
	here    string // the working folder
	// wholeRepository is set if a path is the root of a repository. Its skills are
	// then a catalogue to choose from, and need not be installed as they lie.
	wholeRepository bool
}

// Finding is a fault, and whether [Report.Fix] mends it.
type Finding = skillmd.Finding

// Report is the result of a check.
type Report struct {
	Files    int       `json:"files"`    // how many were checked
	Findings []Finding `json:"findings"` // file by file, in the order of their lines

	// Fixed is what [Report.Fix] mended before this check.
	Fixed []Finding `json:"fixed,omitempty"`
	// Repeats are left out of Findings, since one of those says the same.
	Repeats []Finding `json:"repeats,omitempty"`
	// Notes tell of what a target does with every skill, or every one of a kind.
	// They are no faults.
	Notes []string `json:"notes,omitempty"`
	// Known is how many findings were left out as known failures.
	Known int `json:"known,omitempty"`
	// Skills holds each SKILL.md, in the order of the search.
	Skills []Skill `json:"skills,omitempty"`

	opts Options
}

// Skill is what one skill costs, and what the targets do with it.
type Skill struct {
	Name     string `json:"name"`     // from the frontmatter; empty if that has none
	Location string `json:"location"` // of its SKILL.md
	Tokens   Tokens `json:"tokens"`   // estimated, since each model counts in its own way
	// Agents has an entry for each agent among the targets, by its name.
	Agents map[string]Fate `json:"agents,omitempty"`
}

// Tokens is how much of a model's context a skill takes.
type Tokens struct {
	Always     int `json:"always"`     // its name and description, which every request holds
	Activation int `json:"activation"` // its body, from the moment that it is used
}

// Check examines all that opts.Paths lead to. The error is for a bad option: a
// missing path is a finding, and the others are still checked.
func Check(opts Options) (_ *Report, err error) {
	opts.targets, err = targetsOf(opts.Targets)
	if err := cmp.Or(checkRuleIDs(opts.Ignore), err); err != nil {
		return nil, err
	}
	opts.here, _ = os.Getwd()
	opts.wholeRepository = slices.ContainsFunc(opts.Paths, func(path string) bool {
		return filetree.Exists(filepath.Join(path, ".git"))
	})
	all := withoutLinkTargets(discover.Map(discover.Search{Skip: opts.Skip, Repository: true}, opts.Paths, opts.examine))
	compareSkills(all)
	checkPluginSkills(all)
	noteConventions(all)
	report := &Report{Notes: notesOn(all, opts.targets.agents), opts: opts}
	for _, a := range opts.targets.agents {
		report.Notes = append(report.Notes, checkListings(all, a)...)
	}
	for _, e := range all {
		if e.checked {
			report.Files++
		}
		if e.Kind == discover.Skill {
			report.Skills = append(report.Skills, Skill{e.name, e.Location, e.tokens, e.fates})
		}
		e.drop(func(f Finding) bool { return slices.Contains(opts.Ignore, f.Rule) })
		slices.SortStableFunc(e.findings, func(a, b Finding) int { return a.Line - b.Line })
	}
	stale, err := report.setKnownAside(all)
	if err != nil {
		return nil, err
	}
	report.Findings, report.Repeats = foldRepeats(all)
	report.Findings = append(report.Findings, stale...)
	return report, nil
}

// Count returns the number of findings of a severity.
func (r *Report) Count(severity diag.Severity) int {
	return len(slice.Filter(r.Findings, func(f Finding) bool { return f.Severity == severity }))
}

// Fixable returns the number of findings that [Report.Fix] would mend.
func (r *Report) Fixable() int {
	return len(slice.Filter(r.Findings, func(f Finding) bool { return f.Fixable }))
}

// Complete reports whether there was something to check, and every path could
// be searched. If not, an absence of errors proves nothing.
func (r *Report) Complete() bool { return r.Files > 0 && !breaks(r.Findings, rule.RootMissing) }

// Rule is one kind of fault. Its id never changes its meaning.
type Rule = diag.Rule

// Rules returns every rule: those for SKILL.md, then those for skill YAML and
// package documents.
func Rules() []Rule { return slices.Clone(rule.All) }

func checkRuleIDs(ids []string) error {
	for _, id := range ids {
		if id == rule.RootMissing.ID {
			return fmt.Errorf("the rule %s cannot be ignored: a wrong path would then pass", id)
		}
		if _, known := rule.ByID[id]; !known {
			nearest, _ := suggest.Nearest(id, slices.Sorted(maps.Keys(rule.ByID)))
			return fmt.Errorf("there is no rule %q; the nearest is %s (skilltck doctor --rules lists them)", id, nearest)
		}
	}
	return nil
}

// Tally is how often one rule was broken.
type Tally struct {
	Rule
	Findings, Files int
}

// Tallies sums the findings up by rule: errors first, then the most frequent.
func (r *Report) Tallies() (tallies []Tally) {
	kind := func(f Finding) Rule {
		return Rule{ID: f.Rule, Severity: f.Severity, Summary: rule.ByID[f.Rule].Summary}
	}
	for _, group := range slice.GroupBy(r.Findings, kind) {
		files := slices.Compact(slice.Map(group, func(f Finding) string { return f.Location }))
		tallies = append(tallies, Tally{kind(group[0]), len(group), len(files)})
	}
	slices.SortFunc(tallies, func(a, b Tally) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), b.Findings-a.Findings, cmp.Compare(a.ID, b.ID))
	})
	return tallies
}
