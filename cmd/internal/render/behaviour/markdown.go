package behaviour

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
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
	title, tables := "Behaviour tests", rateTables
	if r.Against != "" {
		title, tables = title+" against "+inert(r.Against), changeTable
	}
	// These need a look, or are what an edit changed.
	notable := slices.DeleteFunc(r.Results(), func(r *judge.Result) bool {
		standing := gate.Standing(r)
		troubled := r.Failed() && !r.Known || standing == judge.StandingErrored || standing == judge.StandingUnable
		return !troubled && (r.Change == "" || r.Change == judge.ChangePasses)
	})
	sections := newSheet("", "Section", "Tokens", "Ablation")
	for _, s := range r.Ablation {
		sections.add(s.Skill+": "+s.Title, strconv.Itoa(s.Tokens), needCell(s).Text)
	}
	text := fmt.Sprintf("### %s: %s\n\n%s\n", title, verdict, inert(outcomesText(r)))
	text += list(prefixed("Failed: ", d.Failures), prefixed("Incomplete: ", d.Incomplete),
		prefixed("Warning: ", d.Warnings))
	text += tables(r, notable) + sections.markdown() + list(caveats(r))
	if len(r.Scenarios) > 0 {
		text += fmt.Sprintf("\n%s. %s.\n", inert(whoText(r)), inert(billText(r.Bill)))
	}
	return []byte(text), nil
}

func rateTables(r *judge.Report, notable []*judge.Result) string {
	skills := newSheet("", "Skill", "Baseline passes", "GREEN (with the skill) passes", "Lift")
	for _, s := range r.Summary.Skills {
		skills.add(s.Skill, rateText(s.Baseline), rateText(s.Green), liftBeside(s.Comparison))
	}
	triggers := newSheet("", "Triggers", "Hits", "False triggers", "Taken by")
	for _, t := range r.Triggers {
		triggers.add(triggerName(t), hitsText(t), falseText(t), takenText(t))
	}
	next := newSheet("", "Scenario", "Skill", "Outcome", "Next")
	for _, result := range notable {
		next.add(result.Title, result.Name, outcomeWord(result), result.Advice())
	}
	return skills.markdown() + triggers.markdown() + next.markdown()
}

// changeTable has the worst first.
func changeTable(_ *judge.Report, notable []*judge.Result) string {
	slices.SortStableFunc(notable, func(a, b *judge.Result) int { return outcomeOrder(a) - outcomeOrder(b) })
	changes := newSheet("", "Result", "Scenario", "Skill", "Passes before", "Passes after", "Why")
	for _, r := range notable {
		changes.add(outcomeWord(r), r.Title, r.Name, countText(r.Baseline), countText(r.Green), unmetText(r))
	}
	return changes.markdown()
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

func prefixed(prefix string, lines []string) (all []string) {
	for _, line := range lines {
		all = append(all, prefix+line)
	}
	return all
}

func list(groups ...[]string) (text string) {
	lines := slices.Concat(groups...)
	if len(lines) > shownRows {
		lines = append(lines[:shownRows], fmt.Sprintf("and %d more", len(lines)-shownRows))
	}
	for _, line := range lines {
		text = cmp.Or(text, "\n") + "- " + inert(line) + "\n"
	}
	return text
}

// A word joiner keeps GitHub from reading a mention, an issue's number, an
// address or a command in a comment, and cannot be seen.
var mentions = strings.NewReplacer("@", "@\u2060", "#", "#\u2060", "://", ":\u2060//", "www.", "www\u2060.",
	"_", `\_`, "~", `\~`, "$", `\$`)

// inert makes any text stay text in a comment.
func inert(text string) string { return mentions.Replace(plain.Markdown(plain.Cut(text, 200))) }
