// Package behaviour writes the results of package judge for people and for CI:
// as terminal text, JUnit XML and a page.
package behaviour

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

func outcomeTone(o judge.Outcome) term.Tone {
	switch o {
	case judge.OutcomeEffective:
		return term.Good
	case judge.OutcomeMadeWorse, judge.OutcomeFailing, judge.OutcomeGaps, judge.OutcomeNotActivated:
		return term.Bad
	case judge.OutcomeSingleArm:
		return term.Dim
	}
	return term.Warn
}

func verdictTone(v judge.Verdict) term.Tone {
	return cmp.Or(map[judge.Verdict]term.Tone{judge.Pass: term.Good, judge.Fail: term.Bad}[v], term.Warn)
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

// A cell is how one arm did on one item.
type cell struct {
	Text string
	Tone term.Tone
}

func itemCell(r *judge.Result, arm scenario.Arm, item int) cell {
	met, graded := r.Tally(arm, item)
	words := [2]string{"missing", "found"}
	if r.Checklist[item].Prohibition {
		words = [2]string{"broken", "kept"}
	} else if r.Checklist[item].Kind == scenario.MustNot {
		words = [2]string{"present", "absent"}
	}
	switch {
	case graded == 0:
		return cell{"-", term.Dim}
	case met == 0:
		return cell{"✗ " + words[0], term.Bad}
	case met == graded:
		return cell{"✓ " + words[1], term.Good}
	}
	return cell{fmt.Sprintf("flaky %d/%d", met, graded), term.Warn}
}

func percent(x float64) string { return fmt.Sprintf("%.0f%%", 100*x) }

func points(x float64) string { return fmt.Sprintf("%+d", int(math.Round(100*x))) }

func rateText(r *judge.Rate) string {
	if r == nil || r.Graded == 0 {
		return "nothing graded"
	}
	return fmt.Sprintf("%s (%s to %s), %d of %d", percent(r.Value), percent(r.Low), percent(r.High), r.Passed, r.Graded)
}

func liftText(l *judge.Lift) string {
	if l == nil {
		return "not measured"
	}
	text := fmt.Sprintf("%s points (%s to %s)", points(l.Value), points(l.Low), points(l.High))
	if l.Established {
		return text + ", established"
	}
	return text + ", not established"
}

// outcomesText gives "5 scenarios: 3 effective, 2 not-run (2 missing-input)".
func outcomesText(r *judge.Report) string {
	var parts, reasons []string
	for _, reason := range slices.Sorted(maps.Keys(r.Summary.NotRun)) {
		reasons = append(reasons, fmt.Sprintf("%d %s", r.Summary.NotRun[reason], reason))
	}
	if n := len(r.Scenarios) - r.Summary.Outcomes[judge.OutcomeNotRun]; r.DryRun && n > 0 {
		parts = append(parts, fmt.Sprintf("%d to run", n))
	}
	for _, outcome := range []judge.Outcome{
		judge.OutcomeEffective, judge.OutcomeNoEffect, judge.OutcomeGaps, judge.OutcomeFailing,
		judge.OutcomeMadeWorse, judge.OutcomeNotActivated, judge.OutcomeSingleArm, judge.OutcomeError, judge.OutcomeNotRun,
	} {
		if n := r.Summary.Outcomes[outcome]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, outcome))
		}
	}
	if r.Changed != "" && r.Shard.Count == 0 && len(r.Scenarios) == 0 {
		return "Nothing to run: no scenario, skill or input differs from " + r.Changed
	}
	text := strings.TrimSuffix(plain.Count(len(r.Scenarios), "scenario")+": "+strings.Join(parts, ", "), ": ")
	if reasons != nil {
		text += " (" + strings.Join(reasons, ", ") + ")"
	}
	if r.Shard.Count > 0 {
		text = "Shard " + r.Shard.String() + ", " + text
	}
	return text
}

func costText(c episode.Cost) string {
	text := plain.Count(c.Calls, "call")
	switch c.Replayed {
	case 0:
	case c.Calls:
		text += ", all replayed from recordings"
	default:
		text += fmt.Sprintf(", %d of them replayed from recordings", c.Replayed)
	}
	if c.Usage == (llm.Usage{}) {
		return text + "; no token use was reported"
	}
	return fmt.Sprintf("%s; %d tokens in, %d out", text, c.Usage.InputTokens, c.Usage.OutputTokens)
}

// whoText gives "Agent pi 0.73.1, model openai:gpt-5, judge openai:gpt-5".
func whoText(r *judge.Report) string {
	if r.Agent == nil {
		return fmt.Sprintf("Model %s, judge %s", r.Model, r.Judge)
	}
	return fmt.Sprintf("Agent %s, model %s, judge %s", agentText(r.Agent), r.Model, r.Judge)
}

func agentText(a *judge.Agent) string { return strings.TrimSpace(a.Name + " " + a.Version) }

// addedText gives "340 more tokens sent in each GREEN run".
func addedText(tokens int) string {
	if tokens < 0 {
		return fmt.Sprintf("%d fewer tokens sent in a GREEN run", -tokens)
	}
	return fmt.Sprintf("%d more tokens sent in a GREEN run", tokens)
}

// marks are the words that follow a result's title.
func marks(r *judge.Result) []string {
	var words []string
	if r.Known {
		words = append(words, "known failure")
	}
	if r.Replayed() {
		words = append(words, "replayed")
	}
	return words
}
