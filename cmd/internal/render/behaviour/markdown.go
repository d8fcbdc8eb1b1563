package behaviour

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

// Markdown gives a short summary for a pull request's comment or a job's summary.
func Markdown(r *judge.Report, gate judge.Gate, d judge.Decision) ([]byte, error) {
	verdict := "passed"
	if len(d.Failures) > 0 {
		verdict = "failed"
	} else if len(d.Incomplete) > 0 {
		verdict = "incomplete"
	}
	title := "Behaviour tests"
	skills := newSheet("", "Skill", "Baseline passes", "GREEN (with the skill) passes", "Lift")
	if r.Against != "" { // the old skill ran too seldom to have a rate
		title += " against " + inert(r.Against)
	} else {
		for _, s := range r.Summary.Skills {
			skills.add(s.Skill, rateText(s.Baseline), rateText(s.Green), liftBeside(s.Comparison))
		}
	}
	sections := newSheet("", "Section", "Tokens", "Ablation")
	for _, s := range r.Ablation {
		sections.add(s.Skill+": "+s.Title, fmt.Sprint(s.Tokens), needCell(s).Text)
	}
	text := fmt.Sprintf("### %s: %s\n\n%s\n", title, verdict, inert(outcomesText(r)))
	text += list("Failed: ", d.Failures) + list("Incomplete: ", d.Incomplete) + list("Warning: ", d.Warnings)
	text += skills.markdown() + notable(r, gate).markdown() + triggerSheet(r).markdown() + sections.markdown()
	text += list("", caveats(r))
	if len(r.Scenarios) > 0 {
		text += fmt.Sprintf("\n%s. %s.\n", inert(whoText(r)), inert(billText(r.Bill)))
	}
	return []byte(text), nil
}

// notable has the scenarios that need a look, or that an edit changed, in the order of a summary.
func notable(report *judge.Report, gate judge.Gate) *sheet {
	s := newSheet("", "Result", "Scenario", "Skill", "Baseline passes", "GREEN passes", "Next")
	if report.Against != "" {
		s = newSheet("", "Result", "Scenario", "Skill", "Passes before", "Passes after", "Why")
	}
	results := report.Results()
	slices.SortStableFunc(results, func(a, b *judge.Result) int { return outcomeOrder(a) - outcomeOrder(b) })
	for _, r := range results {
		standing := gate.Standing(r)
		troubled := r.Failed() && !r.Known || standing == judge.StandingErrored || standing == judge.StandingUnable
		if troubled || r.Change != "" && r.Change != judge.ChangePasses {
			s.add(outcomeWord(r), r.Title, r.Name, countText(r.Baseline), countText(r.Green), unmetText(r))
		}
	}
	return s
}

// unmetText names the item that GREEN met least often.
func unmetText(r *judge.Result) string {
	if r.Change == "" || r.Outcome == judge.OutcomeError || r.Trigger != nil {
		return r.Advice()
	}
	text, most := "", 0
	for i, item := range r.Checklist {
		if met, graded := r.Tally(scenario.Green, i); graded-met > most {
			text, most = kindLabel(item)+": "+item.Text, graded-met
		}
	}
	return text
}

// shownRows keeps a summary well under the 65,536 characters of a GitHub comment.
const shownRows = 20

// markdown gives the first rows.
func (s *sheet) markdown() (text string) {
	if len(s.Rows) == 1 {
		return ""
	}
	for i, row := range s.Rows[:min(len(s.Rows), 1+shownRows)] {
		for _, c := range row {
			text += "| " + inert(c.Text) + " "
		}
		text += "|\n"
		if i == 0 {
			text += strings.Repeat("|---", len(row)) + "|\n"
		}
	}
	if more := len(s.Rows) - 1 - shownRows; more > 0 {
		text += fmt.Sprintf("\nAnd %d more.\n", more)
	}
	return "\n" + text
}

// list gives the first lines, each after a label.
func list(label string, lines []string) (text string) {
	for _, line := range lines[:min(len(lines), shownRows)] {
		text = cmp.Or(text, "\n") + "- " + label + inert(line) + "\n"
	}
	if len(lines) > shownRows {
		text += fmt.Sprintf("- and %d more\n", len(lines)-shownRows)
	}
	return text
}

// A word joiner keeps GitHub from reading a mention, an issue's number, an
// address or a command in a comment, and cannot be seen.
var mentions = strings.NewReplacer("@", "@\u2060", "#", "#\u2060", "://", ":\u2060//", "www.", "www\u2060.",
	"_", `\_`, "~", `\~`, "$", `\$`)

// inert makes any text stay text in a comment.
func inert(text string) string { return mentions.Replace(plain.Markdown(plain.Cut(text, 200))) }
