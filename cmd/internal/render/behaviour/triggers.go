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

// triggerCell says what became of a query.
func triggerCell(r *judge.Result) cell {
	if r.Verdict(scenario.Green) == judge.Error {
		return cell{"ERROR", term.Warn}
	}
	triggered, _ := r.Choice()
	text := map[[2]bool]string{{true, true}: "✓ hit", {true, false}: "✗ missed", {false, false}: "✓ silent", {false, true}: "✗ false"}[[2]bool{r.Trigger.Expected, triggered}]
	switch {
	case r.Failed() && r.Trigger.Expected && triggered:
		return cell{"✗ shared", term.Bad}
	case r.Failed():
		return cell{text, term.Bad}
	case r.Green.Passed < r.Green.Graded:
		return cell{fmt.Sprintf("flaky %d/%d", r.Green.Passed, r.Green.Graded), term.Warn}
	}
	return cell{text, term.Good}
}

func expectation(r *judge.Result) string {
	text := "MUST NOT trigger"
	if r.Trigger.Expected {
		text = "MUST trigger"
	}
	if r.Trigger.Split != "" {
		text += " (" + r.Trigger.Split + ")"
	}
	return text
}

// query prints a trigger query on one line, and under it what went wrong.
func (p printer) query(r *judge.Result, dryRun bool) {
	text := "“" + plain.Cut(r.Prompt, 160) + "”"
	if words := marks(r); words != nil {
		text += " (" + strings.Join(words, ", ") + ")"
	}
	if r.Change != "" && r.Change != judge.ChangePasses {
		text += ": " + outcomeWord(r)
	}
	switch {
	case dryRun:
		p.labelled(2, term.Dim, expectation(r)+":", text)
		p.labelled(4, term.Dim, "id:", r.ID)
	case r.Green == nil:
		p.labelled(2, term.Dim, "not run in the baseline:", text)
	default:
		p.hang("  "+p.padded(triggerCell(r), armWidth), 2+armWidth, text)
		p.errors(r, []scenario.Arm{scenario.Baseline, scenario.Green})
		if r.Failed() && r.Advice() != "" {
			p.labelled(2+armWidth, term.Dim, "next:", r.Advice())
		}
	}
}

func triggerName(t judge.TriggerSummary) string {
	if t.Split != "" {
		return t.Skill + " (" + t.Split + ")"
	}
	return t.Skill
}

// shareText gives "9 of 10, 90% (60% to 98%)".
func shareText(some, all int, e *judge.Estimate) string {
	if e == nil {
		return "no query"
	}
	if all < leastForRate {
		return fmt.Sprintf("%d of %d", some, all)
	}
	return fmt.Sprintf("%d of %d, %s (%s to %s)", some, all, percent(e.Value), percent(e.Low), percent(e.High))
}

// takenText gives "deploy 2, release 1", the greatest first.
func takenText(t judge.TriggerSummary) string {
	names := slices.Sorted(maps.Keys(t.TakenBy))
	slices.SortStableFunc(names, func(a, b string) int { return t.TakenBy[b] - t.TakenBy[a] })
	for i, name := range names {
		names[i] = fmt.Sprintf("%s %d", name, t.TakenBy[name])
	}
	return strings.Join(names, ", ")
}

func (p printer) triggers(r *judge.Report) {
	for _, t := range r.Triggers {
		if r.DryRun {
			p.line("Triggers of %s: %d should, %d should not", triggerName(t), t.Should, t.ShouldNot)
			continue
		}
		fmt.Fprintln(p.w, p.style.Bold(plain.Line("Triggers of "+triggerName(t))))
		p.labelled(2, term.Dim, "hits:          ", shareText(t.Hit, t.Should, t.HitRate))
		p.labelled(2, term.Dim, "false triggers:", shareText(t.False, t.ShouldNot, t.FalseRate))
		if len(t.TakenBy) > 0 {
			p.labelled(2, term.Dim, "taken by:      ", takenText(t))
		}
		if t.Cut > 0 {
			p.labelled(2, term.Warn, "cut:           ", fmt.Sprintf("%d at the limit on turns (--max-turns)", t.Cut))
		}
		if t.Errors > 0 {
			p.labelled(2, term.Warn, "ERROR:         ", fmt.Sprintf("%d, left out above", t.Errors))
		}
	}
	if len(r.Triggers) > 0 {
		p.blank()
	}
}

// A grid counts queries by what should have been chosen and what was.
type grid struct {
	Chosen []string // the columns; "" is no skill
	Rows   []gridRow
}

type gridRow struct {
	Wanted string
	Cells  []cell
}

func confusion(r *judge.Report) (g grid) {
	type place struct{ wanted, chosen string }
	right, wrong := map[place]int{}, map[place]int{}
	var wanted []string
	for i := range r.Scenarios {
		result := &r.Scenarios[i]
		if result.Trigger == nil || result.Green == nil || result.Green.Verdict == judge.Error {
			continue
		}
		triggered, chosen := result.Choice()
		at := place{triggerName(judge.TriggerSummary{Skill: result.Name, Split: result.Trigger.Split}), chosen}
		if !result.Trigger.Expected {
			at.wanted = "not " + at.wanted
		}
		map[bool]map[place]int{true: right, false: wrong}[triggered == result.Trigger.Expected][at]++
		wanted, g.Chosen = append(wanted, at.wanted), append(g.Chosen, chosen)
	}
	slices.SortFunc(wanted, func(a, b string) int {
		return cmp.Or(strings.Compare(strings.TrimPrefix(a, "not "), strings.TrimPrefix(b, "not ")), len(a)-len(b))
	})
	slices.Sort(g.Chosen)
	g.Chosen = append(slices.DeleteFunc(slices.Compact(g.Chosen), func(name string) bool { return name == "" }), "")
	for _, name := range slices.Compact(wanted) {
		row := gridRow{Wanted: name}
		for _, chosen := range g.Chosen {
			at, c := place{name, chosen}, cell{"", term.Dim}
			if n := right[at] + wrong[at]; wrong[at] > 0 {
				c = cell{fmt.Sprintf("✗ %d", n), term.Bad}
			} else if n > 0 {
				c = cell{fmt.Sprintf("✓ %d", n), term.Good}
			}
			row.Cells = append(row.Cells, c)
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}
