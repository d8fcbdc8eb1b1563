package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

var errNothingFailed = errors.New("nothing failed")

// keepFailed leaves in a suite the scenarios that kept a saved report from passing.
func keepFailed(suite *judge.Suite, path string) error {
	report, err := judge.ReadReport(path)
	if err != nil {
		return fmt.Errorf("--failed: %w", err)
	}
	failed := map[string]bool{}
	for i := range report.Scenarios {
		result := &report.Scenarios[i]
		if standing := (judge.Gate{}).Standing(result); standing != judge.StandingPassed && standing != judge.StandingSkipped {
			failed[result.ID] = true
		}
	}
	if len(failed) == 0 {
		return errNothingFailed
	}
	suite.Filtered = true
	suite.Scenarios = slices.DeleteFunc(suite.Scenarios, func(sc scenario.Scenario) bool { return !failed[sc.ID] })
	if len(suite.Scenarios) == 0 {
		return fmt.Errorf("--failed: none of the scenarios that failed in %s is here; give the paths of that run", path)
	}
	return nil
}
