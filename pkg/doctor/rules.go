package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// Rule is one kind of fault. Its id never changes its meaning.
type Rule = diag.Rule

// Rules returns every rule: those for SKILL.md, then those for skill YAML and
// package documents.
func Rules() []Rule { return slices.Clone(rule.All) }

func checkRuleIDs(ids []string) error {
	var known []string
	for _, r := range Rules() {
		known = append(known, r.ID)
	}
	for _, id := range ids {
		if id == rule.RootMissing.ID {
			return fmt.Errorf("the rule %s cannot be ignored: a wrong path would then pass", id)
		}
		if !slices.Contains(known, id) {
			nearest, _ := suggest.Nearest(id, known)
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
func (r *Report) Tallies() []Tally {
	summaries := map[string]string{}
	for _, known := range Rules() {
		summaries[known.ID] = known.Summary
	}
	var tallies []Tally
	index, lastFile := map[Rule]int{}, map[int]string{}
	for _, f := range r.Findings {
		key := Rule{ID: f.Rule, Severity: f.Severity, Summary: summaries[f.Rule]}
		i, seen := index[key]
		if !seen {
			i, tallies = len(tallies), append(tallies, Tally{Rule: key})
			index[key] = i
		}
		tallies[i].Findings++
		if lastFile[i] != f.Location {
			lastFile[i] = f.Location
			tallies[i].Files++
		}
	}
	slices.SortFunc(tallies, func(a, b Tally) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), b.Findings-a.Findings, cmp.Compare(a.ID, b.ID))
	})
	return tallies
}
