package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/render/term"
)

// Rerun gives the command that runs one scenario alone.
type Rerun func(id string) string

// Text writes the report for a terminal: what went wrong first, so that the
// verdicts end the output. Unless verbose, a long run of failures is cut
// short, and known failures are only counted.
func Text(w io.Writer, r *conformance.Report, rerun Rerun, verbose bool) {
	const inBrief = 15
	style := term.For(w)
	for _, kind := range []struct {
		title  string
		inFull int
		match  func(conformance.ScenarioResult) bool
	}{
		{"KNOWN", 0, func(s conformance.ScenarioResult) bool { return verbose && s.Status == conformance.KnownFailure }},
		{"FAIL", 3, func(s conformance.ScenarioResult) bool {
			return s.Status == conformance.Failed && s.Level == conformance.Should
		}},
		{"FAIL", 10, func(s conformance.ScenarioResult) bool {
			return s.Status == conformance.Failed && s.Level == conformance.Must
		}},
		{"ERROR", 3, func(s conformance.ScenarioResult) bool { return s.Status == conformance.Error }},
	} {
		shown := 0
		for _, s := range r.Scenarios {
			if !kind.match(s) {
				continue
			}
			title := style.In(scenarioLabel(s).Tone, kind.title) + " " + style.Bold(plain.Line(s.ID)) + " (" + string(s.Level) + ")"
			if shown++; verbose || shown <= kind.inFull {
				detail := plain.Block(s.Explain() + "\nrerun: " + rerun(s.ID))
				fmt.Fprintf(w, "%s\n  %s\n\n", title, strings.ReplaceAll(detail, "\n", "\n  "))
			} else if shown <= kind.inFull+inBrief {
				fmt.Fprintf(w, "%s: %s\n", title, plain.Line(headline(s)))
			}
		}
		if more := shown - kind.inFull - inBrief; !verbose && more > 0 {
			fmt.Fprintf(w, "… and %d more\n", more)
		}
		if !verbose && shown > kind.inFull {
			fmt.Fprintf(w, "%s\n\n", style.Dim("--verbose shows each of these in full, and --id ID runs one alone."))
		}
	}
	summary(w, style, r)
}

func summary(w io.Writer, style term.Style, r *conformance.Report) {
	fmt.Fprintf(w, "%s %s\n\n", style.Bold(plain.Line(implementation(r))), style.Dim("("+kit(r.Kit)+")"))
	rows := [][]label{{{"profile", term.Dim}, {"must", term.Dim}, {"should", term.Dim}, {"result", term.Dim}}}
	for _, p := range r.Profiles {
		rows = append(rows, []label{{Text: string(p.Name)}, {Text: score(p, p.Must)}, {Text: score(p, p.Should)}, profileLabel(r, p), {notes(p), term.Dim}})
	}
	table(w, style, rows)
	fmt.Fprintf(w, "\n%s.\n", totals(r))
	if text := caveat(r); text != "" {
		fmt.Fprintln(w, style.Warn(plain.Line(text)))
	}
	for _, text := range complaints(r) {
		fmt.Fprintln(w, style.Bad(plain.Line(text)))
	}
}

// complaints are what fails a run beside its scenarios.
func complaints(r *conformance.Report) (all []string) {
	for _, stale := range r.Stale {
		all = append(all, fmt.Sprintf("The known failure %s %s: remove it from the file.", stale.ID, stale.Reason))
	}
	for _, problem := range r.Problems {
		all = append(all, "No result: "+problem+".")
	}
	return all
}

// table aligns its columns, which text/tabwriter cannot do around colour codes.
func table(w io.Writer, style term.Style, rows [][]label) {
	widths := map[int]int{}
	for _, row := range rows {
		for i := range row {
			row[i].Text = plain.Line(row[i].Text)
			widths[i] = max(widths[i], plain.Width(row[i].Text))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if cell.Text != "" {
				line.WriteString(style.In(cell.Tone, cell.Text))
			}
			line.WriteString(strings.Repeat(" ", widths[i]-plain.Width(cell.Text)+2))
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}
