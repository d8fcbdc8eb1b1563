// Package behaviour writes the results of package judge for people and for CI:
// as terminal text, JUnit XML and a page.
package behaviour

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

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
func verdictCell(r *judge.Result, arm scenario.Arm) cell {
	rate := r.Rate(arm)
	switch {
	case rate == nil:
		return cell{"-", term.Dim}
	case rate.Graded > 1:
		return cell{fmt.Sprintf("%s %d/%d", rate.Verdict, rate.Passed, rate.Graded), verdictTone(rate.Verdict)}
	}
	return cell{string(rate.Verdict), verdictTone(rate.Verdict)}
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
	case !slices.ContainsFunc(r.Runs, func(run judge.Trial) bool {
		return run.Arm == arm && run.Verdict != judge.Error && !run.Items[item].Inapplicable
	}):
		return cell{"n/a", term.Dim}
	case met == 0:
		return cell{"✗ " + words[0], term.Bad}
	case met == graded:
		return cell{"✓ " + words[1], term.Good}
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
func marks(r *judge.Result) []string {
	var words []string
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
