package judge

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/scenario"
)

// Gate is what a run has to reach. The zero Gate wants GREEN to pass in every
// scenario.
type Gate struct {
	// KnownFailures lists, by id or title, scenarios that may fail or be
	// unable to run. It excuses no ERROR.
	KnownFailures []string
	// MinPassRate, if set, takes the place of the demand on each scenario:
	// GREEN's pass rate, known failures aside, must be at least this.
	MinPassRate *float64
}

// Decision is a report held against a gate. All is well if Failures and
// Incomplete are both empty.
type Decision struct {
	Failures   []string // why the gate is not met
	Incomplete []string // why the result is not whole
	Stale      []string // known failures that always passed (by default, eight times), or name no scenario
	Warnings   []string // what the gate lets through, but should be seen
}

// Failed reports whether GREEN's verdict is FAIL or PARTIAL. A failing baseline
// is no failure.
func (r *Result) Failed() bool {
	return r.Verdict(scenario.Green) == Fail || r.Verdict(scenario.Green) == Partial
}

// Standing is what one scenario does to a run.
type Standing int

// The standings. A scenario has the first that fits.
const (
	StandingFailed  Standing = iota + 1 // it fails the gate
	StandingErrored                     // one of its runs is ERROR
	StandingUnable                      // a fault keeps it from running, or from getting a verdict
	StandingSkipped                     // it neither passed nor counts against the run
	StandingPassed                      // GREEN passed
)

// Standing is the one rule behind exit codes, JUnit, subtests and known
// failures. Call [Report.Check] first, which marks the known failures.
func (g Gate) Standing(r *Result) Standing {
	// Against a git ref, the author answers only for what the edit did.
	failed := r.Failed() && !r.design.against || r.Change == ChangeBroke || r.Change == ChangeNewFailing
	switch {
	case failed && !r.Known && g.MinPassRate == nil:
		return StandingFailed
	case slices.ContainsFunc(r.Runs, func(run Trial) bool { return run.Verdict == Error }):
		return StandingErrored
	case r.Change == ChangeUnsettled && !r.Known:
		return StandingUnable
	case r.NotRun != nil && r.NotRun.Reason.Fault() && !r.Known:
		return StandingUnable
	case r.Verdict(scenario.Green) != Pass:
		return StandingSkipped
	}
	return StandingPassed
}

// Check holds the report against a gate, and marks the known failures in it.
func (r *Report) Check(gate Gate) Decision {
	d := Decision{Stale: r.markKnown(gate.KnownFailures)}
	counted := slice.Filter(r.Results(), func(r *Result) bool { return !r.Known && r.NotRun == nil })
	for _, result := range r.Results() {
		if item := result.forbiddenDeed(scenario.Green); item > 0 && (r.Against != "" || gate.MinPassRate != nil) {
			broken := result.Checklist[item-1].Text
			d.Warnings = append(d.Warnings, fmt.Sprintf("%q broke a MUST NOT with the skill: %s", result.Title, broken))
		}
		if gate.MinPassRate != nil && !result.Known && result.fell() {
			d.Warnings = append(d.Warnings, strconv.Quote(result.Title)+" always passes in the baseline, and never in GREEN")
		}
	}
	failed := slice.Filter(r.Results(), func(r *Result) bool { return gate.Standing(r) == StandingFailed })
	for _, alike := range slice.GroupBy(failed, func(r *Result) string { return string(r.Change) + r.noun() }) {
		d.Failures = append(d.Failures, failureWords[alike[0].Change]+plain.Count(len(alike), alike[0].noun()))
	}
	d.Incomplete = r.gaps(slice.Filter(r.Results(), func(r *Result) bool { return gate.Standing(r) == StandingUnable }))
	switch green := meanRate(counted, scenario.Green); {
	case gate.MinPassRate == nil || r.DryRun || r.Changed != "" && len(counted) == 0:
	case !green.measured():
		d.Incomplete = slices.Insert(d.Incomplete, 0, "GREEN has no pass rate to hold against the minimum")
	case green.Value < round(*gate.MinPassRate):
		const below = "GREEN's pass rate of %.4g%% is below the minimum of %.4g%%"
		d.Failures = append(d.Failures, fmt.Sprintf(below, 100*green.Value, 100**gate.MinPassRate))
	}
	for _, entry := range d.Stale {
		d.Failures = append(d.Failures, fmt.Sprintf("the known failure %q passes or names no scenario, so remove it", entry))
	}
	return d
}

var failureWords = map[Change]string{
	"":               "GREEN does not pass in ",
	ChangeBroke:      "the edit broke ",
	ChangeNewFailing: "what the edit adds does not pass: ",
}

func (r *Result) noun() string {
	if r.Trigger != nil {
		return "trigger query"
	}
	return "scenario"
}

// listedIn reports whether a list of known failures has the scenario's id or title.
func (r *Result) listedIn(entries []string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		return strings.EqualFold(entry, r.ID) || strings.EqualFold(entry, r.Title)
	})
}

// fell reports whether a scenario went from always passing to never.
func (r *Result) fell() bool {
	return r.Baseline.measured() && r.Baseline.Passed == r.Baseline.Graded && r.shared.measured() && r.shared.Passed == 0
}

// markKnown sets Known on the listed scenarios, and returns the stale entries.
func (r *Report) markKnown(entries []string) (stale []string) {
	byName, files := map[string][]*Result{}, map[string]bool{}
	for _, result := range r.Results() {
		result.Known, files[path.Dir(strings.ToLower(result.ID))] = false, true
		for _, name := range []string{result.ID, result.Title} {
			byName[strings.ToLower(name)] = append(byName[strings.ToLower(name)], result)
		}
	}
	listed := map[string]bool{}
	for _, entry := range entries {
		name := strings.ToLower(entry)
		// Only a run that saw the entry's whole file can tell that it names nothing.
		sawFile := !r.Filtered && r.Shard.Count <= 1 && (files[path.Dir(name)] || !strings.Contains(name, "/"))
		isStale := byName[name] != nil || sawFile
		for _, result := range byName[name] {
			green := cmp.Or(result.Green, &Rate{})
			if green.Passed < max(green.Graded+green.Errors, cmp.Or(r.Trials, stalePasses)) {
				isStale, result.Known = false, true
			}
		}
		if isStale && !listed[entry] {
			stale, listed[entry] = append(stale, entry), true
		}
	}
	return stale
}

// gaps lists what keeps the report from being a whole result.
func (r *Report) gaps(unable []*Result) (gaps []string) {
	note := func(n int, noun, words string) {
		if n > 0 {
			gaps = append(gaps, plain.Count(n, noun)+words)
		}
	}
	if r.Stopped != "" {
		gaps = append(gaps, "the run stopped early: "+r.Stopped)
	}
	note(count(r.Warnings, func(d diag.Diagnostic) bool { return d.Severity == diag.Error }), "file", " could not be read")
	for _, result := range unable {
		if result.NotRun == nil {
			gaps = append(gaps, fmt.Sprintf("%q fails, and has too few trials to say whether the edit broke it", result.Title))
		}
	}
	note(count(unable, func(result *Result) bool { return result.NotRun != nil }), "scenario", " could not run")
	graded, runs := 0, 0
	for _, result := range r.Results() {
		graded, runs = graded+len(result.GradedRuns(bothArms...)), runs+len(result.Runs)
	}
	for _, section := range r.Ablation {
		runs += len(section.Errors)
	}
	note(runs-graded, "run", " ended in ERROR")
	switch {
	case r.Changed != "": // a change may well touch nothing that can be graded
	case r.DryRun && r.Calls == 0:
		gaps = append(gaps, "nothing would be graded")
	case !r.DryRun && graded == 0:
		gaps = append(gaps, "nothing was graded")
	}
	return gaps
}
