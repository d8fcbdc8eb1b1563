package report

import (
	"slices"
	"strconv"
	"time"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/cmd/internal/render/junit"
	"github.com/skilltck/conformance/pkg/contract"
)

// JUnit has a failure or an error exactly where certify would not exit 0. Any
// other scenario that did not pass is a skipped case. times holds how long each
// scenario took, by its id.
func JUnit(r *conformance.Report, times map[string]time.Duration) ([]byte, error) {
	properties := []junit.Property{
		{Name: "kit.version", Value: r.Kit.Version},
		{Name: "kit.digest", Value: r.Kit.Digest},
		{Name: "implementation", Value: implementation(r)},
		{Name: "certifies", Value: strconv.FormatBool(r.Certifies)},
	}
	var suites []junit.Suite
	add := func(suite string, c junit.Case) {
		c.Class = suite
		own := properties
		if library := contract.Profile(suite).Library(); library != "" {
			own = append(slices.Clip(properties), junit.Property{Name: "follows", Value: library})
		}
		suites = junit.Append(suites, suite, own, c)
	}
	for _, s := range r.Scenarios {
		c := junit.Case{Name: s.ID, File: s.File, Line: s.Line, Time: times[s.ID]}
		note := &junit.Note{Message: headline(s), Text: s.Explain()}
		if r.Notice != "" {
			note.Text = r.Notice + "\n" + note.Text
		}
		switch {
		case s.Status == conformance.Error:
			c.Error = note
		case r.Fails(s):
			c.Failure = note
		case s.Status == conformance.NotClaimed:
			c.Skipped = &junit.Note{Message: "not claimed"}
		case s.Status != conformance.Passed:
			note.Message = scenarioLabel(r, s).Text + " (" + string(s.Level) + "): " + note.Message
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
