package report

import (
	"strconv"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/render/junit"
)

// JUnit has a failure or an error exactly where certify would not exit 0. A
// failed should scenario, like a known failure, is a skipped case.
func JUnit(r *conformance.Report) ([]byte, error) {
	properties := []junit.Property{
		{Name: "kit.version", Value: r.Kit.Version},
		{Name: "kit.digest", Value: r.Kit.Digest},
		{Name: "implementation", Value: implementation(r)},
		{Name: "certifies", Value: strconv.FormatBool(r.Certifies)},
	}
	var suites []junit.Suite
	add := func(suite string, c junit.Case) {
		c.Class = suite
		suites = junit.Append(suites, suite, properties, c)
	}
	for _, s := range r.Scenarios {
		c := junit.Case{Name: s.ID, File: s.File, Line: s.Line}
		note := &junit.Note{Message: headline(s), Text: s.Explain()}
		switch {
		case s.Status == conformance.Error:
			c.Error = note
		case s.Status == conformance.Failed && s.Level == conformance.Must:
			c.Failure = note
		case s.Status == conformance.NotClaimed:
			c.Skipped = &junit.Note{Message: "not claimed"}
		case s.Status != conformance.Passed:
			note.Message = scenarioLabel(s).Text + " (" + string(s.Level) + "): " + note.Message
			c.Skipped = note
		}
		add(string(s.Profile), c)
	}
	for _, stale := range r.Stale {
		add("run", junit.Case{Name: stale.ID, Failure: &junit.Note{Message: "the known failure " + stale.Reason}})
	}
	for _, problem := range r.Problems {
		add("run", junit.Case{Name: problem, Error: &junit.Note{Message: problem}})
	}
	return junit.Marshal("skilltck certify", suites)
}
