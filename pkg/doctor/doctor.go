// Package doctor finds every fault of SKILL.md files and skill YAML, and
// repairs those that have one right answer.
//
// [Check] searches folders as package skills does, so it explains exactly the
// files that a listing skips. An error means that a file will not load, or
// breaks a MUST of its format; a warning means that it merely travels badly.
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
	"fmt"
	"slices"

	"github.com/skilltck/conformance/pkg/diag"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// Options says what to check.
type Options struct {
	Paths  []string          // folders, SKILL.md files, skill YAML and package documents
	Ignore []string          // the ids of rules to leave out, and not to repair
	Env    map[string]string // the environment for ${VAR} in skill YAML
}

// Finding is a fault, and whether [Report.Fix] mends it.
type Finding = skillmd.Finding

// Report is the result of a check.
type Report struct {
	Files    int       `json:"files"`    // how many were checked
	Findings []Finding `json:"findings"` // file by file, in the order of their lines

	// Fixed is what [Report.Fix] mended before this check.
	Fixed []Finding `json:"fixed,omitempty"`

	opts Options
}

// Check examines all that opts.Paths lead to. The error is for a bad option: a
// missing path is a finding, and the others are still checked.
func Check(opts Options) (*Report, error) {
	if err := checkRuleIDs(opts.Ignore); err != nil {
		return nil, err
	}
	return check(opts), nil
}

func check(opts Options) *Report {
	report := &Report{Findings: []Finding{}, opts: opts}
	winners := map[string]string{}
	for _, e := range withoutLinkTargets(slices.Collect(discover.Map(discover.Walk(opts.Paths), opts.examine))) {
		if e.checked {
			report.Files++
		}
		if winner, taken := winners[e.name]; taken {
			e.addClash(winner)
		} else if e.name != "" {
			winners[e.name] = fmt.Sprintf("%s:%d", e.nameAt.Location, e.nameAt.Line)
		}
		for _, finding := range e.findings {
			if !slices.Contains(opts.Ignore, finding.Rule) {
				report.Findings = append(report.Findings, finding)
			}
		}
	}
	return report
}

// Count returns the number of findings of a severity.
func (r *Report) Count(severity diag.Severity) int {
	return r.count(func(f *Finding) bool { return f.Severity == severity })
}

// Fixable returns the number of findings that [Report.Fix] would mend.
func (r *Report) Fixable() int { return r.count(func(f *Finding) bool { return f.Fixable }) }

func (r *Report) count(match func(*Finding) bool) int {
	n := 0
	for i := range r.Findings {
		if match(&r.Findings[i]) {
			n++
		}
	}
	return n
}

// Complete reports whether there was something to check, and every path could
// be searched. If not, an absence of errors proves nothing.
func (r *Report) Complete() bool {
	return r.Files > 0 && r.count(func(f *Finding) bool { return f.Rule == rule.RootMissing.ID }) == 0
}

// examined is the result for one file, before names are compared.
type examined struct {
	discover.Entry
	checked  bool
	name     string // of a skill that loads
	nameAt   diag.Diagnostic
	findings []Finding
}

func (e *examined) addClash(winner string) {
	clash := e.nameAt
	clash.Message = fmt.Sprintf("the name %q is taken by %s, so this skill does not load", e.name, winner)
	at := slices.IndexFunc(e.findings, func(f Finding) bool { return f.Line > clash.Line })
	if at < 0 {
		at = len(e.findings)
	}
	e.findings = slices.Insert(e.findings, at, Finding{Diagnostic: clash})
}

func (opts Options) examine(entry discover.Entry) (e examined) {
	switch entry.Kind {
	case discover.Skill:
		e = examineSkill(entry.Location)
	case discover.Miscased:
		e = examineMiscased(entry)
	case discover.YAML:
		e = examineYAML(entry, opts.Env)
	case discover.Fault:
		e.findings = []Finding{{Diagnostic: *entry.Fault}}
	case discover.Other:
		e.findings = []Finding{{Diagnostic: rule.RootMissing.In(entry.Location, "this is not a folder, a SKILL.md or a YAML file", "name one of those")}}
	}
	e.Entry = entry
	return e
}

func examineSkill(location string) examined {
	file, findings := skillmd.Validate(location)
	e := examined{checked: true, findings: findings}
	if file != nil {
		e.name, e.nameAt = file.Name, file.Locate("name", rule.NameDuplicate.At(0, 0, "", "rename or remove one of the two"))
	}
	return e
}
