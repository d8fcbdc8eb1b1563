package conformance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/steps/suite"
)

// splits maps a scenario's id to the ids of the scenarios that took over a part
// of its checks. A check of a body says so in its id: that of loading.crlf.plain
// moved to loading.body-in.crlf-plain.
func splits(all []suite.Scenario, exists map[string]bool) map[string][]string {
	parts := map[string][]string{
		"activation.body":      {"activation.base", "activation.base-elsewhere"},
		"activation.long-body": {"activation.body-of-490-lines"},
	}
	for _, s := range all {
		if row, ok := strings.CutPrefix(s.ID, "loading.nameless."); ok {
			parts["loading.neighbour."+row] = []string{s.ID}
		}
		profile, rest, _ := strings.Cut(s.ID, ".")
		if part := profile + ".body-in." + strings.ReplaceAll(rest, ".", "-"); exists[part] {
			parts[s.ID] = append(parts[s.ID], part)
		}
	}
	return parts
}

// applyKnownFailures excuses wrong answers only: an error stays an error.
func (r *Report) applyKnownFailures(ids []string, all []suite.Scenario, results map[string]*ScenarioResult) {
	exists := map[string]bool{}
	for _, s := range all {
		exists[s.ID] = true
	}
	parts := splits(all, exists)
	r.Stale = []StaleFailure{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if !exists[id] {
			r.Stale = append(r.Stale, StaleFailure{id, "names no scenario"})
			continue
		}
		covered := []*ScenarioResult{results[id]}
		for _, part := range parts[id] {
			if exists[part] && !slices.Contains(ids, part) {
				covered = append(covered, results[part])
			}
		}
		r.excuse(id, covered)
	}
}

// excuse applies one entry to the results that it covers, its own first. A nil
// result is of a scenario that did not run, and that may still need the entry.
func (r *Report) excuse(id string, covered []*ScenarioResult) {
	needed, relaxed := false, ""
	for _, result := range covered {
		switch {
		case result == nil:
			needed = true
		case result.Status == Failed:
			result.Status, needed = KnownFailure, true
		case result.Status == Declined:
			relaxed = "what it checks is optional"
		case result.Status != Passed && result.Status != Unobserved:
			needed = true
		case result.Relaxed != "":
			relaxed = result.Relaxed
		}
	}
	switch {
	case needed:
	case relaxed != "":
		r.Warnings = append(r.Warnings, fmt.Sprintf("the known failure %s is no longer needed, since %s", id, relaxed))
	case covered[0].Status == Unobserved:
		r.Stale = append(r.Stale, StaleFailure{id, "is not checked, since " + covered[0].Message})
	default:
		r.Stale = append(r.Stale, StaleFailure{id, "passes now"})
	}
}
