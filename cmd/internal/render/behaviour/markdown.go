package behaviour

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

// shownRows keeps a summary well under the 65,536 characters of a GitHub comment.
const shownRows = 20

// Markdown gives a short summary for a pull request's comment or a job's summary.
func Markdown(r *judge.Report, gate judge.Gate, d judge.Decision) ([]byte, error) {
	var b strings.Builder
	verdict := "passed"
	if len(d.Failures) > 0 {
		verdict = "failed"
	} else if len(d.Incomplete) > 0 {
		verdict = "incomplete"
	}
	title := "Behaviour tests"
	if r.Against != "" {
		title += " against " + inert(r.Against)
	}
	fmt.Fprintf(&b, "### %s: %s\n\n%s\n", title, verdict, inert(outcomesText(r)))
	list(&b, slices.Concat(prefixed("Failed: ", d.Failures), prefixed("Incomplete: ", d.Incomplete), prefixed("Warning: ", d.Warnings)))
	if r.Against != "" {
		changeTable(&b, r, gate)
	} else {
		rateTables(&b, r, gate)
	}
	var sections [][]string
	for _, s := range r.Ablation {
		sections = append(sections, []string{s.Skill + ": " + s.Title, strconv.Itoa(s.Tokens), needCell(s).Text})
	}
	table(&b, []string{"Section", "Tokens", "Ablation"}, sections)
	list(&b, caveats(r))
	if len(r.Scenarios) > 0 {
		fmt.Fprintf(&b, "\n%s. %s.\n", inert(whoText(r)), inert(billText(r)))
	}
	return []byte(b.String()), nil
}

// changeTable has a row for each scenario that did not simply pass, the worst first.
func changeTable(b *strings.Builder, r *judge.Report, gate judge.Gate) {
	var results []*judge.Result
	for i := range r.Scenarios {
		result := &r.Scenarios[i]
		if result.Change != "" && result.Change != judge.ChangePasses || needsLook(result, gate) {
			results = append(results, result)
		}
	}
	slices.SortStableFunc(results, func(a, b *judge.Result) int { return outcomeOrder(a) - outcomeOrder(b) })
	var rows [][]string
	for _, result := range results {
		rows = append(rows, []string{
			outcomeWord(result), result.Title, result.Name, countText(result.Baseline), countText(result.Green), unmetText(result),
		})
	}
	table(b, []string{"Result", "Scenario", "Skill", "Passes before", "Passes after", "Why"}, rows)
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

func needsLook(r *judge.Result, gate judge.Gate) bool {
	standing := gate.Standing(r)
	return r.Failed() && !r.Known || standing == judge.StandingErrored || standing == judge.StandingUnable
}

func rateTables(b *strings.Builder, r *judge.Report, gate judge.Gate) {
	var skills, triggers, attention [][]string
	for _, s := range r.Summary.Skills {
		skills = append(skills, []string{s.Skill, rateText(s.Baseline), rateText(s.Green), liftBeside(s.Comparison)})
	}
	for _, t := range r.Triggers {
		triggers = append(triggers, []string{triggerName(t), shareText(t.Hit, t.Should, t.HitRate), shareText(t.False, t.ShouldNot, t.FalseRate), takenText(t)})
	}
	for i := range r.Scenarios {
		result := &r.Scenarios[i]
		if needsLook(result, gate) {
			attention = append(attention, []string{result.Title, result.Name, outcomeWord(result), result.Advice()})
		}
	}
	table(b, []string{"Skill", "Baseline passes", "GREEN (with the skill) passes", "Lift"}, skills)
	table(b, []string{"Triggers", "Hits", "False triggers", "Taken by"}, triggers)
	table(b, []string{"Scenario", "Skill", "Outcome", "Next"}, attention)
}

func prefixed(prefix string, lines []string) (all []string) {
	for _, line := range lines {
		all = append(all, prefix+line)
	}
	return all
}

func list(b *strings.Builder, lines []string) {
	if len(lines) > 0 {
		b.WriteString("\n")
	}
	for _, line := range lines[:min(len(lines), shownRows)] {
		b.WriteString("- " + inert(line) + "\n")
	}
	if len(lines) > shownRows {
		fmt.Fprintf(b, "- and %d more\n", len(lines)-shownRows)
	}
}

func table(b *strings.Builder, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	b.WriteString("\n")
	for i, row := range append([][]string{header}, rows[:min(len(rows), shownRows)]...) {
		for _, text := range row {
			b.WriteString("| " + inert(text) + " ")
		}
		b.WriteString("|\n")
		if i == 0 {
			b.WriteString(strings.Repeat("|---", len(header)) + "|\n")
		}
	}
	if len(rows) > shownRows {
		fmt.Fprintf(b, "\nAnd %d more.\n", len(rows)-shownRows)
	}
}

// A word joiner keeps GitHub from reading a mention, an issue's number, an
// address or a command in a comment, and cannot be seen.
var mentions = strings.NewReplacer("@", "@\u2060", "#", "#\u2060", "://", ":\u2060//", "www.", "www\u2060.", "_", `\_`, "~", `\~`, "$", `\$`)

// inert makes any text stay text in a comment.
func inert(text string) string { return mentions.Replace(plain.Markdown(plain.Cut(text, 200))) }
