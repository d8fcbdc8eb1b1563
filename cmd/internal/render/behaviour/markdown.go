package behaviour

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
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
	fmt.Fprintf(&b, "### Behaviour tests: %s\n\n%s\n", verdict, inert(outcomesText(r)))
	list(&b, slices.Concat(prefixed("Failed: ", d.Failures), prefixed("Incomplete: ", d.Incomplete), prefixed("Warning: ", d.Warnings)))
	var skills, triggers, attention, sections [][]string
	for _, s := range r.Summary.Skills {
		skills = append(skills, []string{s.Skill, rateText(s.Baseline), rateText(s.Green), liftText(s.Lift)})
	}
	for _, t := range r.Triggers {
		triggers = append(triggers, []string{triggerName(t), shareText(t.Hit, t.Should, t.HitRate), shareText(t.False, t.ShouldNot, t.FalseRate), takenText(t)})
	}
	for i := range r.Scenarios {
		result := &r.Scenarios[i]
		if standing := gate.Standing(result); result.Failed() && !result.Known || standing == judge.StandingErrored || standing == judge.StandingUnable {
			attention = append(attention, []string{result.Title, result.Name, string(result.Outcome), result.Advice()})
		}
	}
	for _, s := range r.Ablation {
		sections = append(sections, []string{s.Skill + ": " + s.Title, strconv.Itoa(s.Tokens), needCell(s).Text})
	}
	table(&b, []string{"Skill", "Baseline passes", "GREEN passes", "Lift"}, skills)
	table(&b, []string{"Triggers", "Hits", "False triggers", "Taken by"}, triggers)
	table(&b, []string{"Scenario", "Skill", "Outcome", "Next"}, attention)
	table(&b, []string{"Section", "Tokens", "Ablation"}, sections)
	if len(r.Scenarios) > 0 {
		fmt.Fprintf(&b, "\n%s. %s.\n", inert(whoText(r)), inert(costText(r.Cost)))
	}
	return []byte(b.String()), nil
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
