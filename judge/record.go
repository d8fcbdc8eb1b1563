package judge

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/resultlog"
	"github.com/skilltck/conformance/judge/scenario"
)

// Init lays out tests/ for the skills of a repository: a scenario file to fill
// in for each of the given skills that has none, and the logs and indexes. A skill
// is a name or a folder. It changes no file that exists, and returns those that it made.
func Init(root string, skills ...string) (created []string, err error) {
	return resultlog.Init(root, skills...)
}

// Record appends the scenarios that ran to the test-results.md beside them. In
// the mirrored tree it also brings the component's index.md and the master
// index up to date. It returns the files that it changed.
//
// Rows go to the last table with the right columns, or to a new one at the end
// of the file; every other byte stays. Each file is replaced whole, under a lock.
func (r *Report) Record(date time.Time) (changed []string, err error) {
	var rows []resultlog.Row
	for _, result := range r.Results() {
		if len(result.Runs) > 0 {
			rows = append(rows, resultlog.Row{
				File: result.File, Title: result.Title, Skill: result.Name, Status: result.status(), Notes: r.notes(result),
				Passed: result.Verdict(scenario.Green) == Pass, Failed: result.Failed(), Replayed: result.Replayed(),
			})
		}
	}
	return resultlog.Append(rows, date)
}

// status gives "Baseline: FAIL / GREEN: PASS", with the passes if there were trials.
func (r *Result) status() string {
	var parts []string
	for _, arm := range bothArms {
		if rate := r.Rate(arm); rate != nil {
			part := arm.Label() + ": " + string(rate.Verdict)
			if trials := rate.Graded + rate.Errors; trials > 1 {
				part += fmt.Sprintf(" (%d of %d pass)", rate.Passed, trials)
			}
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " / ")
}

func (r *Report) notes(result *Result) string {
	notes := []string{string(result.Outcome)}
	if missing := result.unmet(scenario.Must); missing != "" {
		notes = append(notes, "GREEN lacks "+missing)
	}
	if broken := result.unmet(scenario.MustNot); broken != "" {
		notes = append(notes, "GREEN has forbidden "+broken)
	}
	if i := slices.IndexFunc(result.Runs, func(run Trial) bool { return run.Error != "" }); i >= 0 {
		notes = append(notes, plain.Cut(result.Runs[i].Error, 120))
	}
	notes = append(notes, "model "+r.Model, "judge "+r.Judge, "skill "+result.Name+" "+result.Digest)
	if result.BaselineSkill != nil {
		notes = append(notes, "baseline skill "+result.BaselineSkill.Digest)
	}
	if result.Replayed() {
		notes = append(notes, "replayed")
	}
	return strings.Join(notes, "; ")
}
