package behaviour

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/junit"
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/judge"
)

// JUnit gives a suite for each file and a case for each scenario. Whatever else
// makes the run fail is a case too, so that CI's page agrees with the exit code.
func JUnit(r *judge.Report, gate judge.Gate, d judge.Decision) ([]byte, error) {
	properties := []junit.Property{
		{Name: "model", Value: r.Model}, {Name: "judge", Value: r.Judge},
		{Name: "replayed", Value: strconv.FormatBool(r.Replayed > 0)},
	}
	if r.Dollars != nil {
		properties = append(properties, junit.Property{Name: "dollars", Value: strconv.FormatFloat(*r.Dollars, 'f', -1, 64)})
	}
	if r.Agent != nil {
		properties = append(properties, junit.Property{Name: "agent", Value: agentText(r.Agent)})
	}
	var suites []junit.Suite
	hasError := false
	add := func(suite string, c junit.Case) {
		suites, hasError = junit.Append(suites, suite, properties, c), hasError || c.Error != nil
	}
	for _, result := range r.Results() {
		add(result.File, junitCase(r, result, gate))
	}
	for _, warning := range r.Warnings {
		if file := warning.Location; warning.Severity == diag.Error {
			note := &junit.Note{Message: warning.Message}
			add(file, junit.Case{Name: "the file is read", Class: file, File: file, Error: note})
		}
	}
	whole := junit.Case{Name: "the run as a whole", Class: "skilltck"}
	switch {
	case len(d.Stale) > 0 || gate.MinPassRate != nil && len(d.Failures) > 0:
		whole.Failure = &junit.Note{Message: strings.Join(d.Failures, "; ")}
		add("gate", whole)
	case len(d.Incomplete) > 0 && !hasError:
		whole.Error = &junit.Note{Message: strings.Join(d.Incomplete, "; ")}
		add("gate", whole)
	}
	return junit.Marshal("skilltck test", suites)
}

func junitCase(report *judge.Report, r *judge.Result, gate judge.Gate) junit.Case {
	var detail strings.Builder
	newPrinter(&detail).result(r, armsOf(report), report.Trials)
	c := junit.Case{Name: r.Title, Class: r.ID, File: r.File, Line: r.Line}
	for _, run := range r.Runs {
		c.Time += run.Elapsed
	}
	note := &junit.Note{Message: strings.TrimSuffix(outcomeWord(r)+": "+r.Advice(), ": "), Text: detail.String()}
	switch gate.Standing(r) {
	case judge.StandingFailed:
		c.Failure = note
	case judge.StandingErrored:
		note.Message = r.Runs[slices.IndexFunc(r.Runs, func(run judge.Trial) bool { return run.Verdict == judge.Error })].Error
		c.Error = note
	case judge.StandingUnable:
		c.Error = note
	case judge.StandingSkipped:
		c.Skipped = note
	default:
		c.Output = detail.String()
	}
	return c
}
