package cli

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/doctor"
)

// manyFindings is how many it takes before a count by rule helps.
const manyFindings = 10

func (f *doctorFlags) printText(stdout io.Writer, report *doctor.Report) error {
	style, w := term.For(stdout), bufio.NewWriterSize(stdout, 64<<10)
	switch {
	case f.github:
		fmt.Fprint(term.Exact(stdout), report.GitHub())
	case !f.summary:
		for _, m := range report.Fixed {
			fmt.Fprintf(w, "%s:%d: %s: %s [%s]\n", plain.Line(m.Location), m.Line, style.Good("fixed"), plain.Line(m.Message), m.Rule)
		}
		if len(report.Fixed) > 0 {
			fmt.Fprintln(w)
		}
		for _, finding := range report.Findings {
			level := string(finding.Severity)
			painted := paintSeverity(style, finding.Severity, level)
			fmt.Fprintln(w, strings.Replace(term.Diagnostic(finding.Diagnostic), ": "+level+": ", ": "+painted+": ", 1))
		}
	}
	if n := len(report.Findings); n > 0 && f.summary || n >= manyFindings {
		printTallies(w, style, report.Tallies())
	}
	for _, note := range report.Notes {
		fmt.Fprintf(w, "note: %s.\n", plain.Line(note))
	}
	printCosts(w, style, report.Skills, f.tokens)
	verdict := style.Good("no faults")
	if report.Known > 0 {
		verdict = style.Good("no new faults")
	}
	if len(report.Findings) > 0 {
		verdict = plain.Count(report.Count(diag.Error), "error") + ", " + plain.Count(report.Count(diag.Warning), "warning")
	}
	fmt.Fprintf(w, "%s checked: %s", plain.Count(report.Files, "file"), verdict)
	if report.Known > 0 {
		fmt.Fprintf(w, "; %d known", report.Known)
	}
	if len(report.Fixed) > 0 {
		fmt.Fprintf(w, "; %d fixed", len(report.Fixed))
	} else if fixable := report.Fixable(); fixable > 0 {
		fmt.Fprintf(w, "; --fix mends %d, and --diff shows how", fixable)
	}
	fmt.Fprintln(w, ".")
	return w.Flush()
}

// printCosts sums up what the skills cost. With each, it first lists them, the
// most costly first.
func printCosts(w io.Writer, style term.Style, skills []doctor.Skill, each bool) {
	skills = slice.Filter(skills, func(s doctor.Skill) bool { return s.Name != "" })
	if len(skills) == 0 {
		return
	}
	slices.SortStableFunc(skills, func(a, b doctor.Skill) int { return b.Tokens.Activation - a.Tokens.Activation })
	always, names := 0, map[string]bool{}
	for _, skill := range skills {
		if !names[skill.Name] { // an agent lists one skill of a name
			names[skill.Name] = true
			always += skill.Tokens.Always
		}
	}
	most, hint := strconv.Itoa(skills[0].Tokens.Activation), ""
	if len(names) > 1 {
		most, hint = "up to "+most, " (--tokens lists each)"
	}
	if each {
		hint = ""
		fmt.Fprintln(w, style.Bold("always  on activation  skill"))
		for _, skill := range skills {
			fmt.Fprintf(w, "%6d  %13d  %s  %s\n", skill.Tokens.Always, skill.Tokens.Activation, plain.Line(skill.Name), style.Dim(plain.Line(skill.Location)))
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "%s: about %d tokens always, and %s more on activation%s.\n", plain.Count(len(names), "skill"), always, most, hint)
}

func paintSeverity(style term.Style, severity diag.Severity, text string) string {
	if severity == diag.Error {
		return style.Bad(text)
	}
	return style.Warn(text)
}

func printTallies(w io.Writer, style term.Style, tallies []doctor.Tally) {
	width := 0
	for _, t := range tallies {
		width = max(width, len(t.ID))
	}
	fmt.Fprintln(w, style.Bold(fmt.Sprintf("%-7s  %-*s  %6s  %6s", "level", width, "rule", "count", "files")))
	for _, t := range tallies {
		level := paintSeverity(style, t.Severity, fmt.Sprintf("%-7s", t.Severity))
		fmt.Fprintf(w, "%s  %-*s  %6d  %6d  %s\n", level, width, t.ID, t.Findings, t.Files, style.Dim(t.Summary))
	}
	fmt.Fprintln(w)
}

// useSlashes rewrites a report's paths for JSON, where they have slashes on every system.
func useSlashes(report *doctor.Report, toSlash func(string) string) {
	for _, findings := range [][]doctor.Finding{report.Findings, report.Fixed, report.Repeats} {
		for i := range findings {
			findings[i].Location = toSlash(findings[i].Location)
		}
	}
	for i := range report.Skills {
		report.Skills[i].Location = toSlash(report.Skills[i].Location)
	}
}

func printRules(stdout io.Writer, asJSON bool) error {
	if asJSON {
		return printJSON(stdout, struct {
			Version int           `json:"version"`
			Rules   []doctor.Rule `json:"rules"`
		}{1, doctor.Rules()})
	}
	w := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for _, rule := range doctor.Rules() {
		fmt.Fprintf(w, "%s\t%s\t%s\n", rule.ID, rule.Severity, rule.Summary)
	}
	return w.Flush()
}

// printPatch escapes what could act on a terminal. In a pipe it keeps CRLF,
// byte order marks and the direction marks of Arabic and Hebrew, so that the
// patch applies.
func printPatch(stdout io.Writer, patch string) error {
	style, terminal, w := term.For(stdout), term.Is(stdout), bufio.NewWriter(term.Exact(stdout))
	for line := range strings.Lines(term.Inert(patch)) {
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		shown := plain.Block(text)
		switch {
		case !terminal && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }):
			shown = text
		case strings.HasPrefix(text, "+"):
			shown = style.Good(shown)
		case strings.HasPrefix(text, "-"):
			shown = style.Bad(shown)
		}
		fmt.Fprint(w, shown+line[len(text):])
	}
	return w.Flush()
}
