package judge

import (
	"cmp"
	"slices"

	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// Verdict is the grade of one response. It is computed from the findings, and
// never taken from the judge.
type Verdict string

// The verdicts.
const (
	Pass    Verdict = "PASS"    // every MUST is present, and no MUST NOT
	Partial Verdict = "PARTIAL" // no MUST NOT is present, but some MUST is missing or a limit ended the episode
	Fail    Verdict = "FAIL"    // a MUST NOT is present, no MUST is, or no item applies
	Error   Verdict = "ERROR"   // there is no answer to grade, or no grading to trust
)

// verdict grades a run on the items that count in an arm.
func verdict(s *scenario.Scenario, t *Trial, arm scenario.Arm) Verdict {
	if t.brokeExpect() {
		return Fail
	}
	verdict := verdictOf(slices.DeleteFunc(slices.Clone(t.Items), func(f scenario.Finding) bool { return !f.CountsIn(arm) }))
	if verdict == Pass && t.cutShort(s) {
		return Partial
	}
	return verdict
}

// weightedScore is the weighted share of an arm's items that a run of a plugin's case met.
func weightedScore(s *scenario.Scenario, t *Trial) *float64 {
	var met, all float64
	for _, f := range t.Items {
		if !f.CountsIn(t.Arm) {
			continue
		}
		all += cmp.Or(f.Weight, 1)
		if f.Met() {
			met += cmp.Or(f.Weight, 1)
		}
	}
	if !s.PluginCase || all == 0 {
		return nil
	}
	return new(met / all)
}

func verdictOf(findings []scenario.Finding) Verdict {
	found, missing, inapplicable := 0, 0, 0
	for _, f := range findings {
		switch {
		case f.Inapplicable:
			inapplicable++
		case f.Kind == scenario.MustNot && f.Present:
			return Fail
		case f.Present:
			found++
		case f.Kind != scenario.MustNot:
			missing++
		}
	}
	switch {
	case inapplicable > 0 && inapplicable == len(findings):
		return Fail
	case missing == 0:
		return Pass
	case found == 0:
		return Fail
	}
	return Partial
}

// cutShort reports whether a limit or the agent ended this run of a scenario before
// the model had finished. Such a run is graded as it stands, and is never a PASS.
// A plugin's case may set a few turns on purpose, so that limit does not count there.
func (t *Trial) cutShort(s *scenario.Scenario) bool {
	if t.Episode != nil && s.PluginCase && t.Stop == llm.StopTurns {
		return false
	}
	return t.Episode != nil && s.Trigger == nil && t.Stop != "" && t.Stop != llm.StopEnd
}
