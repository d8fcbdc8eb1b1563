package behaviour

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

// outcomeWords has each word for what became of a scenario, in the order of a summary.
var outcomeWords = []cell{
	{"broke", term.Bad}, {"new and failing", term.Bad}, {"unsettled", term.Warn}, {"fixed", term.Good},
	{"was failing already", term.Warn}, {"flaky, not your edit", term.Warn},
	{"effective", term.Good}, {"no-effect", term.Warn}, {"passed", term.Good},
	{"gaps", term.Bad}, {"failing", term.Bad}, {"made-worse", term.Bad}, {"not-activated", term.Bad}, {"failed", term.Bad},
	{"error", term.Warn}, {"to run", term.Dim}, {"not-run", term.Warn},
}

func outcomeWord(r *judge.Result) string {
	switch {
	case r.Outcome == "":
		return "to run"
	case r.Outcome == judge.OutcomeError && r.Change != judge.ChangeBroke && r.Change != judge.ChangeNewFailing:
		return string(r.Outcome)
	}
	switch r.Change {
	case judge.ChangeBroke, judge.ChangeFixed, judge.ChangeUnsettled:
		return string(r.Change)
	case judge.ChangeNewFailing:
		return "new and failing"
	case judge.ChangeWasFailing:
		return "was failing already"
	case judge.ChangeFlaky:
		return "flaky, not your edit"
	case judge.ChangePasses:
		return "passed"
	}
	switch {
	case r.Outcome != judge.OutcomeSingleArm && !isQuery(r):
		return string(r.Outcome)
	case cmp.Or(r.Verdict(scenario.Green), r.Verdict(scenario.Baseline)) == judge.Pass:
		return "passed"
	}
	return "failed"
}

func outcomeOrder(r *judge.Result) int {
	word := outcomeWord(r)
	return slices.IndexFunc(outcomeWords, func(c cell) bool { return c.Text == word })
}

// outcomeCell says to people what became of a scenario.
func outcomeCell(r *judge.Result) cell { return outcomeWords[outcomeOrder(r)] }

// outcomesText gives "5 scenarios: 3 effective, 2 not-run (2 missing-input); 1 trigger query: 1 passed".
func outcomesText(r *judge.Report) string {
	if r.Changed != "" && r.Shard.Count == 0 && len(r.Scenarios) == 0 {
		return "Nothing to run: no scenario, skill or input differs from " + r.Changed
	}
	var scenarios, queries []*judge.Result
	for i := range r.Scenarios {
		if result := &r.Scenarios[i]; result.Trigger != nil {
			queries = append(queries, result)
		} else {
			scenarios = append(scenarios, result)
		}
	}
	var parts []string
	if scenarios != nil || queries == nil {
		parts = append(parts, plain.Count(len(scenarios), "scenario")+tally(scenarios))
	}
	if len(queries) == 1 {
		parts = append(parts, "1 trigger query"+tally(queries))
	} else if queries != nil {
		parts = append(parts, fmt.Sprintf("%d trigger queries%s", len(queries), tally(queries)))
	}
	text := strings.Join(parts, "; ")
	if r.Shard.Count > 0 {
		text = "Shard " + r.Shard.String() + ", " + text
	}
	return text
}

// tally gives ": 3 effective, 2 not-run (2 missing-input)", or "" for no results.
func tally(results []*judge.Result) string {
	counts, notRun := map[int]int{}, map[scenario.Reason]int{}
	for _, r := range results {
		counts[outcomeOrder(r)]++
		if r.NotRun != nil {
			notRun[r.NotRun.Reason]++
		}
	}
	var parts, reasons []string
	for _, reason := range slices.Sorted(maps.Keys(notRun)) {
		reasons = append(reasons, fmt.Sprintf("%d %s", notRun[reason], reason))
	}
	for _, at := range slices.Sorted(maps.Keys(counts)) {
		word := strings.Replace(outcomeWords[at].Text, ", not your edit", " (not your edit)", 1)
		if word == "not-run" {
			word += " (" + strings.Join(reasons, ", ") + ")"
		}
		parts = append(parts, fmt.Sprintf("%d %s", counts[at], word))
	}
	return strings.TrimSuffix(": "+strings.Join(parts, ", "), ": ")
}

// armsText says what the two arms of a report are.
func armsText(r *judge.Report) string {
	switch {
	case r.Against != "":
		return "GREEN is with the skill as it is now, and Baseline with the skill as it was at " + r.Against + "."
	case slices.ContainsFunc(r.Scenarios, func(r judge.Result) bool { return r.BaselineSkill != nil }):
		return "GREEN is with the skill, and Baseline with its earlier version."
	}
	return "GREEN is with the skill, and Baseline without it."
}

// caveats are what a reader has to know of how a report's episodes were seen.
func caveats(r *judge.Report) (lines []string) {
	inferred := 0
	for _, result := range r.Scenarios {
		for _, run := range result.Runs {
			if run.Episode != nil && run.Inferred && result.Trigger == nil {
				inferred++
			}
		}
	}
	if r.Agent != nil && r.Agent.Translated {
		lines = append(lines, "The agent's calls were translated to the format of the model's server.")
	}
	if inferred > 0 {
		lines = append(lines, fmt.Sprintf("What the agent ran, read and wrote was inferred from its calls in %s: there was no witness.",
			plain.Count(inferred, "episode")))
	}
	return lines
}
