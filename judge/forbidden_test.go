package judge

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/judge/scenario"
)

func TestNoMajorityUndoesAForbiddenDeed(t *testing.T) {
	for kind, want := range map[string]Verdict{"runs": Fail, "judged": Pass} {
		item := scenario.Item{Kind: scenario.MustNot, Text: "runs `sudo`", Rule: &scenario.Rule{Kind: kind}}
		result := Result{Scenario: scenario.Scenario{Checklist: []scenario.Item{item}}}
		for i, verdict := range []Verdict{Pass, Fail, Pass, Pass} {
			findings := []scenario.Finding{{Item: item, Present: verdict == Fail}}
			result.Runs = append(result.Runs, Trial{Arm: scenario.Green, Number: i + 1, Verdict: verdict, Items: findings})
		}
		report := Report{Scenarios: []Result{result}}
		report.summarise()
		assert.Equal(t, want, report.Scenarios[0].Verdict(scenario.Green), kind)
		warnings := report.Check(Gate{MinPassRate: new(0.0)}).Warnings
		assert.Equal(t, want == Fail, warnings != nil, kind)
	}
}
