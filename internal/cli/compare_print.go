package cli

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/render/term"
	"github.com/skilltck/conformance/pkg/compare"
)

// printComparison writes the skills on which a loader differs, then the totals.
func printComparison(stdout io.Writer, report *compare.Report) error {
	style, w := term.For(stdout), bufio.NewWriter(stdout)
	differing := 0
	for _, skill := range report.Skills {
		if skill.Differs() {
			differing++
		}
		// A loader that broke on the listing is named once, below.
		if skill.Differs() || slices.ContainsFunc(skill.Results, func(r compare.Result) bool { return r.Detail != "" }) {
			printComparedSkill(w, style, skill)
		}
	}
	for _, loader := range report.Loaders {
		printLoaderNotes(w, style, loader)
	}
	printLoaderTotals(w, report.Loaders)

	skills := plain.Count(len(report.Skills), "skill")
	switch report.ExitCode() {
	case 0:
		fmt.Fprintf(w, "\n%s\n", style.Good(skills+", read as written by every loader."))
	case 1:
		fmt.Fprintf(w, "\n%s, %s (skilltck doctor shows the fixes).\n", skills, style.Bad(strconv.Itoa(differing)+" dropped or changed by some loader"))
	default:
		fmt.Fprintf(w, "\n%s, %s.\n", skills, style.Bad("but a loader broke"))
	}
	return w.Flush()
}

// printComparedSkill gives one line to all the loaders that did the same.
func printComparedSkill(w io.Writer, style term.Style, skill compare.Skill) {
	fmt.Fprintln(w, style.Bold(plain.Line(skill.Location)))
	if skill.Fault != "" {
		fmt.Fprintf(w, "  %s\n", style.Dim(plain.Line(skill.Fault)))
	}
	var outcomes []compare.Result
	loaders := map[compare.Result][]string{}
	for _, result := range skill.Results {
		name := result.Loader
		result.Loader, result.Detail = "", ""
		if loaders[result] == nil {
			outcomes = append(outcomes, result)
		}
		loaders[result] = append(loaders[result], name)
	}
	for _, outcome := range outcomes {
		if outcome.Status == compare.Loaded {
			continue
		}
		fmt.Fprintf(w, "  %s: %s\n", style.Bad(outcomeWords(outcome)), plain.Line(strings.Join(loaders[outcome], ", ")))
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
		if text != "" {
			fmt.Fprintf(w, "%s\n  %s\n\n", style.Warn(plain.Line(loader.Name)+" "+title), strings.ReplaceAll(plain.Block(text), "\n", "\n  "))
		}
	}
	note("refused the whole listing:", loader.Refusal)
	note("broke:", loader.Error)
	note("also takes these for skills:", strings.Join(loader.AlsoLoaded, "\n"))
}

// printLoaderTotals has a column for each status that occurred.
func printLoaderTotals(w io.Writer, loaders []compare.Summary) {
	columns := slices.DeleteFunc([]compare.Status{
		compare.Loaded, compare.Changed, compare.Rejected, compare.NotFound, compare.Shadowed, compare.Blocked, compare.Error,
	}, func(status compare.Status) bool {
		return !slices.ContainsFunc(loaders, func(l compare.Summary) bool { return l.Counts[status] > 0 })
	})
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "loader\tversion")
	for _, status := range columns {
		fmt.Fprintf(table, "\t%s", status)
	}
	for _, loader := range loaders {
		fmt.Fprintf(table, "\n%s\t%s", plain.Line(loader.Name), plain.Line(loader.Version))
		for _, status := range columns {
			fmt.Fprintf(table, "\t%d", loader.Counts[status])
		}
	}
	fmt.Fprintln(table)
	table.Flush()
}
