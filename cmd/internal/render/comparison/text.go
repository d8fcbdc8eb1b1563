// Package comparison shows the report of "skilltck compare", in a terminal or as a page.
package comparison

import (
	"bufio"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/skilltck/conformance/cmd/internal/render/page"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/compare"
)

// Text writes the skills on which an adapter differs, then the causes of what
// agents do differently, each with its skills, then the totals.
func Text(stdout io.Writer, report *compare.Report) {
	style, w := term.For(stdout), bufio.NewWriter(stdout)
	defer w.Flush()
	for _, skill := range report.Skills {
		skill.Results = slices.DeleteFunc(slices.Clone(skill.Results), ofAgent)
		// A loader that broke on the listing is named once, below.
		if skill.Differs() || slices.ContainsFunc(skill.Results, func(r compare.Result) bool { return r.Detail != "" }) {
			printComparedSkill(w, style, skill)
		}
	}
	for _, g := range groups(report) {
		printGroup(w, style, g)
	}
	for _, loader := range report.Loaders {
		printLoaderNotes(w, style, loader)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range totals(report) {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	table.Flush()

	verdict, tone := verdict(report)
	fmt.Fprintf(w, "\n%s\n", style.In(tone, verdict))
}

func ofAgent(r compare.Result) bool { return r.Delivered != compare.Delivered{} }

// printComparedSkill gives one line to all the loaders that did the same.
func printComparedSkill(w io.Writer, style term.Style, skill compare.Skill) {
	fmt.Fprintln(w, style.Bold(plain.Line(skill.Location)))
	if skill.Fault != "" {
		fmt.Fprintf(w, "  %s\n", style.Dim(plain.Line(skill.Fault)))
	}
	for _, alike := range slice.GroupBy(skill.Results, func(r compare.Result) compare.Result {
		r.Loader, r.Detail = "", ""
		return r
	}) {
		outcome, loaders := alike[0], slice.Map(alike, func(r compare.Result) string { return r.Loader })
		if outcome.Status == compare.Loaded {
			continue
		}
		fmt.Fprintf(w, "  %s: %s\n", style.Bad(outcomeWords(outcome)), plain.Line(strings.Join(loaders, ", ")))
		if outcome.Status == compare.Changed || outcome.Name+outcome.Description != "" {
			printChangedField(w, "name", outcome.Name, skill.Name)
			printChangedField(w, "description", outcome.Description, skill.Description)
		}
	}
	for _, result := range skill.Results {
		if first, _, _ := strings.Cut(result.Detail, "\n"); first != "" {
			fmt.Fprintf(w, "  %s\n", style.Dim(plain.Line(result.Loader+": "+plain.Cut(first, 240))))
		}
	}
	fmt.Fprintln(w)
}

func outcomeWords(result compare.Result) string {
	switch {
	case result.TooDeep:
		return "not found at this depth"
	case result.Status == compare.NotFound:
		return "not found in this folder"
	case result.Status == compare.Shadowed:
		return "shadowed by a skill of the same name"
	case result.Status == compare.Blocked:
		return "blocked by another file"
	}
	return string(result.Status)
}

// printChangedField shows two values from just before the place where they part.
func printChangedField(w io.Writer, field, got, want string) {
	const lead, width = 30, 70
	if got == want {
		return
	}
	a, b := []rune(got), []rune(want)
	common := 0
	for common < min(len(a), len(b)) && a[common] == b[common] {
		common++
	}
	if skip := common - lead; skip > 1 {
		got, want = "…"+string(a[skip:]), "…"+string(b[skip:])
	}
	fmt.Fprintf(w, "    %-11s %q\n", field, plain.Cut(got, width))
	if want != "" {
		fmt.Fprintf(w, "    %-11s %q\n", "in place of", plain.Cut(want, width))
	}
}

func printLoaderNotes(w io.Writer, style term.Style, loader compare.Summary) {
	note := func(title, text string) {
		if indented := strings.ReplaceAll(plain.Block(text), "\n", "\n  "); text != "" {
			fmt.Fprintf(w, "%s\n  %s\n\n", style.Warn(plain.Line(loader.Name)+" "+title), indented)
		}
	}
	note("refused the whole listing:", loader.Refusal)
	note("broke:", loader.Error)
	note("also takes these for skills:", strings.Join(loader.AlsoLoaded, "\n"))
}

// printGroup writes one cause, and under it the skills of each set of agents.
func printGroup(w io.Writer, style term.Style, g group) {
	const most = 10
	title := style.In(g[0].Tone, plain.Line(g[0].Title))
	if g[0].Rule != "" {
		title += " " + style.Dim("["+g[0].Rule+"]")
	}
	fmt.Fprintln(w, title)
	for _, set := range g.Sets() {
		agents := style.Bold(plain.Line(set[0].Agents()))
		if g[0].Everywhere {
			fmt.Fprintf(w, "  %s: %s\n", agents, plain.Count(len(set), "skill"))
			continue
		}
		fmt.Fprintf(w, "  %s\n", agents)
		for _, skill := range set[:min(len(set), most)] {
			fmt.Fprintf(w, "    %s\n", plain.Line(skill[0].Location))
			for _, detail := range skill.Details() {
				fmt.Fprintf(w, "      %s\n", style.Dim(plain.Line(detail)))
			}
		}
		if len(set) > most {
			fmt.Fprintf(w, "    and %d more, which --html and --json list\n", len(set)-most)
		}
	}
	fmt.Fprintln(w)
}

//go:embed grid.html
var gridTemplate string

type row struct {
	compare.Skill
	Cells []cell
	rank  int
}

type cell struct {
	Text   string
	Tone   term.Tone
	Detail string
}

// HTML draws the report as a grid of skills and loaders, the worst skills first.
func HTML(report *compare.Report) ([]byte, error) {
	weights := map[term.Tone]int{term.Bad: 100, term.Warn: 1}
	habits := make([]string, len(report.Loaders)) // what each does to every skill
	var rows []row
	for _, skill := range report.Skills {
		r := row{Skill: skill}
		for i, result := range skill.Results {
			c, habit := cellOf(result)
			habits[i] = cmp.Or(habits[i], habit)
			r.Cells, r.rank = append(r.Cells, c), r.rank+weights[c.Tone]
		}
		rows = append(rows, r)
	}
	slices.SortStableFunc(rows, func(a, b row) int { return b.rank - a.rank })
	verdict, tone := verdict(report)
	return page.Render(gridTemplate, template.FuncMap{"line": plain.Line}, map[string]any{
		"Noun": noun(report), "Verdict": verdict, "Tone": tone, "Totals": totals(report), "Groups": groups(report),
		"Loaders": report.Loaders, "Habits": habits, "Rows": rows,
	})
}

// cellOf leaves out of the cell what the agent does to every skill, and returns it for the column's head.
func cellOf(r compare.Result) (c cell, habit string) {
	if !ofAgent(r) && r.Status != compare.Loaded {
		return cell{string(r.Status), term.Bad, strings.TrimSpace(outcomeWords(r) + "\n" + r.Detail)}, ""
	}
	var effects, details []string
	for _, f := range findings(r) {
		details = append(details, strings.TrimSuffix(f.Summary+": "+f.Detail, ": "))
		if f.Everywhere {
			habit, c.Tone = f.effect, cmp.Or(c.Tone, term.Dim)
			continue
		}
		effects = append(effects, f.effect)
		if c.Tone != term.Bad {
			c.Tone = f.Tone
		}
	}
	return cell{cmp.Or(strings.Join(effects, ", "), "✓"), cmp.Or(c.Tone, term.Good), strings.Join(details, "\n")}, habit
}
