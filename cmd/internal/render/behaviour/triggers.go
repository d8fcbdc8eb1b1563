package behaviour

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

// triggerCell says what became of a query.
func triggerCell(r *judge.Result) cell {
	switch triggered, _ := r.Choice(); {
	case r.Green.Verdict == judge.Error:
		return cell{"ERROR", term.Warn}
	case r.Failed() && !r.Trigger.Expected:
		return cell{"✗ false", term.Bad}
	case r.Failed() && triggered:
		return cell{"✗ shared", term.Bad}
	case r.Failed():
		return cell{"✗ missed", term.Bad}
	case r.Green.Passed < r.Green.Graded:
		return cell{fmt.Sprintf("flaky %d/%d", r.Green.Passed, r.Green.Graded), term.Warn}
	case triggered:
		return cell{"✓ hit", term.Good}
	}
	return cell{"✓ silent", term.Good}
}

func expectation(r *judge.Result) string {
	return kindLabel(scenario.Item{Kind: scenario.KindOf(!r.Trigger.Expected)}) + " trigger" + aside(r.Trigger.Split)
}

// query prints a trigger query on one line, and under it what went wrong.
func (p printer) query(r *judge.Result, dryRun bool) {
	text := quoted(r.Prompt, 160) + aside(marks(r)...)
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
		if r.Failed() {
			p.labelled(2+armWidth, term.Dim, "next:", r.Advice())
		}
	}
}

func triggerName(t judge.TriggerSummary) string { return t.Skill + aside(t.Split) }
func hitsText(t judge.TriggerSummary) string    { return shareText(t.Hit, t.Should, t.HitRate) }
func falseText(t judge.TriggerSummary) string   { return shareText(t.False, t.ShouldNot, t.FalseRate) }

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
		p.heading("Triggers of "+triggerName(t), "")
		p.labelled(2, term.Dim, "hits:          ", hitsText(t))
		p.labelled(2, term.Dim, "false triggers:", falseText(t))
		p.labelled(2, term.Dim, "taken by:      ", takenText(t))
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

// confusion counts queries by what should have been chosen, in rows, and by what was. The last column is for no skill.
func confusion(r *judge.Report) (s sheet) {
	type place struct{ wanted, chosen string }
	counts, wrong := map[place]int{}, map[place]bool{}
	var wanted []string
	for _, result := range r.Results() {
		if result.Trigger == nil || result.Green == nil || result.Green.Verdict == judge.Error {
			continue
		}
		triggered, chosen := result.Choice()
		at := place{result.Name + aside(result.Trigger.Split), chosen}
		if !result.Trigger.Expected {
			at.wanted = "not " + at.wanted
		}
		counts[at], wrong[at] = counts[at]+1, wrong[at] || triggered != result.Trigger.Expected
		wanted, s.Header = append(wanted, at.wanted), append(s.Header, chosen)
	}
	slices.SortFunc(wanted, func(a, b string) int {
		return cmp.Or(strings.Compare(strings.TrimPrefix(a, "not "), strings.TrimPrefix(b, "not ")), len(a)-len(b))
	})
	slices.Sort(s.Header)
	s.Header = append(slices.DeleteFunc(slices.Compact(s.Header), func(name string) bool { return name == "" }), "")
	for _, name := range slices.Compact(wanted) {
		row := []cell{{Text: name}}
		for _, chosen := range s.Header {
			at, c := place{name, chosen}, cell{"", term.Dim}
			if wrong[at] {
				c = cell{fmt.Sprintf("✗ %d", counts[at]), term.Bad}
			} else if counts[at] > 0 {
				c = cell{fmt.Sprintf("✓ %d", counts[at]), term.Good}
			}
			row = append(row, c)
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}
