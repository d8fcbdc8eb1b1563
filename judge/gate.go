package judge

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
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

// counts reports whether the scenario failed in a way that the author must answer for.
func (r *Result) counts() bool {
	if r.design.against {
		return r.Change == ChangeBroke || r.Change == ChangeNewFailing
	}
	return r.Failed()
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
	switch {
	case r.counts() && !r.Known && g.MinPassRate == nil:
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
	var d Decision
	var counted, failed, unable []*Result
	d.Stale = r.markKnown(gate.KnownFailures)
	for i := range r.Scenarios {
		result := &r.Scenarios[i]
		switch gate.Standing(result) {
		case StandingFailed:
			failed = append(failed, result)
		case StandingUnable:
			unable = append(unable, result)
		}
		if item := result.forbiddenDeed(scenario.Green); item > 0 && (result.design.against || gate.MinPassRate != nil) {
			broken := result.Checklist[item-1].Text
			d.Warnings = append(d.Warnings, fmt.Sprintf("%q broke a MUST NOT with the skill: %s", result.Title, broken))
		}
		if !result.Known && result.NotRun == nil {
			counted = append(counted, result)
		}
		if gate.MinPassRate != nil && !result.Known && result.fell() {
			d.Warnings = append(d.Warnings, fmt.Sprintf("%q always passes in the baseline, and never in GREEN", result.Title))
		}
	}
	green := meanRate(counted, scenario.Green)
	switch {
	case failed != nil:
		d.Failures = append(d.Failures, describeFailures(failed)...)
	case gate.MinPassRate == nil || r.DryRun || r.Changed != "" && counted == nil:
	case !green.measured():
		d.Incomplete = append(d.Incomplete, "GREEN has no pass rate to hold against the minimum")
	case green.Value < round(*gate.MinPassRate):
		d.Failures = append(d.Failures, fmt.Sprintf("GREEN's pass rate of %.4g%% is below the minimum of %.4g%%", 100*green.Value, 100**gate.MinPassRate))
	}
	for _, entry := range d.Stale {
		d.Failures = append(d.Failures, fmt.Sprintf("the known failure %q passes or names no scenario, so remove it", entry))
	}
	d.Incomplete = append(d.Incomplete, r.gaps(unable)...)
	return d
}

func describeFailures(failed []*Result) (lines []string) {
	for _, kind := range []struct {
		change Change
		words  string
	}{{"", "GREEN does not pass in "}, {ChangeBroke, "the edit broke "}, {ChangeNewFailing, "what the edit adds does not pass: "}} {
		var scenarios, queries int
		for _, r := range failed {
			switch {
			case r.Change != kind.change:
			case r.Trigger != nil:
				queries++
			default:
				scenarios++
			}
		}
		if scenarios > 0 {
			lines = append(lines, kind.words+plain.Count(scenarios, "scenario"))
		}
		if queries > 0 {
			lines = append(lines, kind.words+strings.Replace(plain.Count(queries, "trigger query"), "querys", "queries", 1))
		}
	}
	return lines
}

// listedIn reports whether a list of known failures has the scenario's id or title.
func (r *Result) listedIn(entries []string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		return strings.EqualFold(entry, r.ID) || strings.EqualFold(entry, r.Title)
	})
}

// fell reports whether a scenario went from always passing to never.
func (r *Result) fell() bool {
	shared := r.measure(scenario.Green, scenario.Baseline)
	return r.Baseline.measured() && r.Baseline.Passed == r.Baseline.Graded && shared.measured() && shared.Passed == 0
}

// markKnown sets Known on the listed scenarios, and returns the stale entries.
func (r *Report) markKnown(entries []string) (stale []string) {
	byName, files := map[string][]*Result{}, map[string]bool{}
	for i := range r.Scenarios {
		result := &r.Scenarios[i]
		result.Known, files[path.Dir(strings.ToLower(result.ID))] = false, true
		for _, name := range []string{result.ID, result.Title} {
			byName[strings.ToLower(name)] = append(byName[strings.ToLower(name)], result)
		}
	}
	listed := map[string]bool{}
	for _, entry := range entries {
		name := strings.ToLower(entry)
		// Only a run that saw the entry's whole file can tell that it names nothing.
		isStale := byName[name] != nil || !r.Filtered && r.Shard.Count <= 1 && (files[path.Dir(name)] || !strings.Contains(name, "/"))
		for _, result := range byName[name] {
			green := result.Green
			if green != nil && green.Passed == green.Graded+green.Errors && green.Passed >= cmp.Or(r.Trials, stalePasses) {
				continue
			}
			isStale, result.Known = false, true
		}
		if isStale && !listed[entry] {
			stale, listed[entry] = append(stale, entry), true
		}
	}
	return stale
}

// gaps lists what keeps the report from being a whole result.
func (r *Report) gaps(unable []*Result) (gaps []string) {
	graded, errored, unread := 0, 0, 0
	for _, result := range r.Scenarios {
		for _, rate := range []*Rate{result.Baseline, result.Green} {
			if rate != nil {
				graded, errored = graded+rate.Graded, errored+rate.Errors
			}
		}
	}
	for _, section := range r.Ablation {
		errored += len(section.Errors)
	}
	for _, warning := range r.Warnings {
		if warning.Severity == diag.Error {
			unread++
		}
	}
	if r.Stopped != "" {
		gaps = append(gaps, "the run stopped early: "+r.Stopped)
	}
	if unread > 0 {
		gaps = append(gaps, plain.Count(unread, "file")+" could not be read")
	}
	notRun := 0
	for _, result := range unable {
		if result.NotRun != nil {
			notRun++
			continue
		}
		gaps = append(gaps, fmt.Sprintf("%q fails, and has too few trials to say whether the edit broke it", result.Title))
	}
	if notRun > 0 {
		gaps = append(gaps, plain.Count(notRun, "scenario")+" could not run")
	}
	if errored > 0 {
		gaps = append(gaps, plain.Count(errored, "run")+" ended in ERROR")
	}
	switch {
	case r.Changed != "": // a change may well touch nothing that can be graded
	case r.DryRun && r.Calls == 0:
		gaps = append(gaps, "nothing would be graded")
	case !r.DryRun && graded == 0:
		gaps = append(gaps, "nothing was graded")
	}
	return gaps
}
