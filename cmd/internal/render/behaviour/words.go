// Package behaviour writes the results of package judge for people and for CI:
// as terminal text, Markdown, JUnit XML and a page.
package behaviour

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

// A cell is a few words, and their colour.
type cell struct {
	Text string
	Tone term.Tone
}

// quoted gives the start of a text in quotation marks, or "" for none.
func quoted(text string, most int) string {
	if text == "" {
		return ""
	}
	return "“" + plain.Cut(text, most) + "”"
}

func verdictTone(v judge.Verdict) term.Tone {
	switch v {
	case judge.Pass:
		return term.Good
	case judge.Fail:
		return term.Bad
	}
	return term.Warn
}

func armsOf(r *judge.Report) []scenario.Arm {
	if r.Arm != "" {
		return []scenario.Arm{r.Arm}
	}
	return []scenario.Arm{scenario.Baseline, scenario.Green}
}

// kindLabel names an item's list, and how it is graded if that is out of the ordinary.
func kindLabel(item scenario.Item) string {
	label := "MUST"
	if item.Kind == scenario.MustNot {
		label = "MUST NOT"
	}
	switch {
	case item.Reading.Forbids != "":
		label += " (read as a prohibition: “" + item.Reading.Forbids + "”)"
	case item.Reading.Condition != "":
		label += " (condition: “" + item.Reading.Condition + "”)"
	case item.GreenOnly:
		label += " (GREEN only)"
	case item.Prohibition:
		label += " (prohibition)"
	case item.Pattern != "":
		label += " (pattern)"
	case item.Derived:
		label += " (derived)"
	}
	return label
}

// verdictCell gives an arm's verdict, and its passes if it had several trials.
func verdictCell(rate *judge.Rate) cell {
	switch {
	case rate == nil:
		return cell{"-", term.Dim}
	case rate.Graded > 1:
		return cell{fmt.Sprintf("%s %d/%d", rate.Verdict, rate.Passed, rate.Graded), verdictTone(rate.Verdict)}
	}
	return cell{string(rate.Verdict), verdictTone(rate.Verdict)}
}

// itemCell says how one arm did on one item.
func itemCell(r *judge.Result, arm scenario.Arm, item int) cell {
	met, graded := r.Tally(arm, item)
	bad, good := "missing", "found"
	if r.Checklist[item].Prohibition {
		bad, good = "broken", "kept"
	} else if r.Checklist[item].Forbidden() {
		bad, good = "present", "absent"
	}
	switch {
	case graded == 0:
		return cell{"-", term.Dim}
	case !slices.ContainsFunc(r.GradedRuns(arm), func(run *judge.Trial) bool { return !run.Items[item].Inapplicable }):
		return cell{"n/a", term.Dim}
	case met == 0:
		return cell{"✗ " + bad, term.Bad}
	case met == graded:
		return cell{"✓ " + good, term.Good}
	}
	return cell{fmt.Sprintf("flaky %d/%d", met, graded), term.Warn}
}

// whoText gives "Agent pi 0.73.1, model openai:gpt-5, judge openai:gpt-5".
func whoText(r *judge.Report) string {
	if r.Agent == nil {
		return fmt.Sprintf("Model %s, judge %s", r.Model, r.Judge)
	}
	return fmt.Sprintf("Agent %s, model %s, judge %s", agentText(r.Agent), r.Model, r.Judge)
}

func agentText(a *judge.Agent) string { return strings.TrimSpace(a.Name + " " + a.Version) }

// marks are the words that follow a result's title.
func marks(r *judge.Result) (words []string) {
	if r.Known {
		words = append(words, "known failure")
	}
	if r.New {
		words = append(words, "new")
	}
	if r.Replayed() {
		words = append(words, "replayed")
	}
	return words
}

// aside gives " (a, b)", or "" for no words.
func aside(words ...string) string {
	return strings.TrimSuffix(" ("+strings.Join(words, ", ")+")", " ()")
}

// outcomeWords has each word for what became of a scenario, in the order of a summary.
var outcomeWords = []cell{
	{"broke", term.Bad}, {"new and failing", term.Bad}, {"unsettled", term.Warn}, {"fixed", term.Good},
	{"was failing already", term.Warn}, {"flaky, not your edit", term.Warn},
	{"effective", term.Good}, {"no-effect", term.Warn}, {"passed", term.Good},
	{"gaps", term.Bad}, {"failing", term.Bad}, {"made-worse", term.Bad}, {"not-activated", term.Bad},
	{"failed", term.Bad}, {"error", term.Warn}, {"to run", term.Dim}, {"not-run", term.Warn},
}

// changeWords has the changes that are put to people in other words than their names.
var changeWords = map[judge.Change]string{
	judge.ChangeNewFailing: "new and failing", judge.ChangeWasFailing: "was failing already",
	judge.ChangeFlaky: "flaky, not your edit", judge.ChangePasses: "passed",
}

func outcomeWord(r *judge.Result) string {
	switch {
	case r.Outcome == "":
		return "to run"
	case r.Outcome == judge.OutcomeError && r.Change != judge.ChangeBroke && r.Change != judge.ChangeNewFailing:
		return string(r.Outcome)
	case r.Change != "":
		return cmp.Or(changeWords[r.Change], string(r.Change))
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
	scenarios := slices.DeleteFunc(r.Results(), func(r *judge.Result) bool { return r.Trigger != nil })
	queries := slices.DeleteFunc(r.Results(), func(r *judge.Result) bool { return r.Trigger == nil })
	text := cmp.Or(strings.Trim(tally(scenarios, "scenario")+"; "+tally(queries, "trigger query"), "; "), "0 scenarios")
	if r.Shard.Count > 0 {
		text = "Shard " + r.Shard.String() + ", " + text
	}
	return text
}

// tally gives "5 scenarios: 3 effective, 2 not-run (2 missing-input)", or "" for no results.
func tally(results []*judge.Result, noun string) string {
	if len(results) == 0 {
		return ""
	}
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
			word += aside(reasons...)
		}
		parts = append(parts, fmt.Sprintf("%d %s", counts[at], word))
	}
	return plain.Count(len(results), noun) + ": " + strings.Join(parts, ", ")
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
	for _, result := range r.Results() {
		isInferred := func(run judge.Trial) bool { return run.Episode != nil && run.Inferred && result.Trigger == nil }
		inferred += len(slice.Filter(result.Runs, isInferred))
	}
	if r.Agent != nil && r.Agent.Translated {
		lines = append(lines, "The agent's calls were translated to the format of the model's server.")
	}
	if inferred > 0 {
		lines = append(lines, "What the agent ran, read and wrote was inferred from its calls in "+
			plain.Count(inferred, "episode")+": there was no witness.")
	}
	return lines
}
