package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
)

// Text writes the report for a terminal: the failures by cause, with must before
// should, and then the verdicts. Unless verbose, only the first failure of the
// largest causes is shown in full, and known failures are only counted. rerun gives
// the command that runs one scenario alone.
func Text(w io.Writer, r *conformance.Report, rerun func(id string) string, verbose bool) {
	p := printer{w, term.For(w), r, rerun, verbose}
	if r.Notice != "" {
		fmt.Fprintf(w, "%s\n\n", p.style.Warn(plain.Line(r.Notice)))
	}
	failed := func(level conformance.Level) func(result) bool {
		return func(s result) bool { return s.Status == conformance.Failed && s.Level == level }
	}
	cut := p.failures("FAIL", 6, failed(conformance.Must))
	cut = p.failures("ERROR", 3, func(s result) bool { return s.Status == conformance.Error }) || cut
	// Beside a must failure, one that fails nothing gets a line and no more.
	inFull := 3
	if !r.Strict && slices.ContainsFunc(r.Scenarios, r.Fails) {
		inFull = 0
	}
	cut = p.failures("FAIL", inFull, failed(conformance.Should)) || cut
	p.failures("KNOWN", 0, func(s result) bool { return verbose && s.Status == conformance.KnownFailure })
	p.failures("MAY", 0, func(s result) bool { return verbose && s.Status == conformance.Declined })
	if cut {
		fmt.Fprintf(w, "%s\n\n", p.style.Dim("--verbose shows each failure in full, and --id ID runs one alone."))
	}
	p.summary()
}

type printer struct {
	w       io.Writer
	style   term.Style
	report  *conformance.Report
	rerun   func(id string) string
	verbose bool
}

// inBrief is how many lines a list of causes or of complaints may take.
const inBrief = 15

// failures prints the results of one kind, and reports whether it left any out.
func (p printer) failures(word string, inFull int, kind func(result) bool) (cut bool) {
	groups := byCause(p.report.Scenarios, kind)
	for i, group := range groups {
		switch {
		case p.verbose:
			for _, s := range group {
				fmt.Fprintf(p.w, "%s\n\n", p.inFull(word, s))
			}
		case i < inFull:
			fmt.Fprintf(p.w, "%s%s\n\n", p.inFull(word, group[0]), p.others(group))
		case i < inFull+inBrief:
			title := p.title(word, group[0])
			if len(group) > 1 {
				title += fmt.Sprintf(" and %d like it", len(group)-1)
			}
			fmt.Fprintf(p.w, "%s: %s\n", title, plain.Line(plain.Cut(headline(group[0]), 100)))
		}
		cut = cut || !p.verbose && (len(group) > 1 || i >= inFull)
	}
	if more := len(groups) - inFull - inBrief; !p.verbose && more > 0 {
		fmt.Fprintf(p.w, "… and %s\n", plain.Count(more, "more cause"))
	}
	if !p.verbose && len(groups) > inFull {
		fmt.Fprintln(p.w)
	}
	return cut
}

func (p printer) title(word string, s result) string {
	tone := scenarioLabel(p.report, s).Tone
	return fmt.Sprintf("%s %s (%s)", p.style.In(tone, word), p.style.Bold(plain.Line(s.ID)), s.Level)
}

func (p printer) inFull(word string, s result) string {
	detail := plain.Block(s.Explain() + "\nrerun: " + p.rerun(s.ID))
	return p.title(word, s) + "\n  " + strings.ReplaceAll(detail, "\n", "\n  ")
}

// others names the rest of a group, below its first result.
func (p printer) others(group []result) string {
	if len(group) == 1 {
		return ""
	}
	title := fmt.Sprintf("%d more with the same error:", len(group)-1)
	if group[0].Status != conformance.Error {
		title = fmt.Sprintf("%d more like it (%s):", len(group)-1, group[0].Cause)
	}
	return "\n  " + p.style.Bold(plain.Line(title)) + "\n    " + plain.Line(some(ids(group[1:]), 3))
}

func (p printer) summary() {
	w, style, r := p.w, p.style, p.report
	fmt.Fprintf(w, "%s %s\n\n", style.Bold(plain.Line(implementation(r))), style.Dim("("+kit(r.Kit)+")"))
	rows := [][]label{cells(term.Dim, "profile", "must", "should", "result")}
	for _, profile := range r.Profiles {
		row := cells("", profileName(profile.Name), score(profile, profile.Must), score(profile, profile.Should))
		rows = append(rows, append(row, profileLabel(r, profile), label{notes(profile), term.Dim}))
	}
	term.Table(w, "", rows)
	p.reach()
	fmt.Fprintf(w, "\n%s.\n", totals(r))
	p.lines(term.Dim, unobserved(r))
	p.lines(term.Warn, caveat(r))
	p.lines(term.Warn, warnings(r)...)
	p.lines(term.Bad, complaints(r)...)
}

// lines prints each text that is not empty.
func (p printer) lines(tone term.Tone, texts ...string) {
	if !p.verbose && len(texts) > inBrief {
		texts = append(texts[:inBrief], fmt.Sprintf("… and %d more, which --verbose shows.", len(texts)-inBrief))
	}
	for _, text := range slice.Filter(texts, func(text string) bool { return text != "" }) {
		fmt.Fprintln(p.w, p.style.In(tone, plain.Line(text)))
	}
}

func (p printer) reach() {
	reach := reachOf(p.report)
	if reach == nil {
		return
	}
	fmt.Fprintln(p.w)
	if reach.Contagious {
		p.lines(term.Bad, contagionSentence(reach))
	}
	fmt.Fprintln(p.w, reachSentence(reach))
	gains := reach.Gains
	if !p.verbose {
		gains = gains[:min(len(gains), 5)]
	}
	if len(gains) == 0 {
		return
	}
	rows := [][]label{cells(term.Dim, "to load more, mend", "wins", "affects")}
	for _, gain := range gains {
		rows = append(rows, cells("", gain.ID, strconv.Itoa(gain.Wins), strconv.Itoa(gain.Affects)))
	}
	term.Table(p.w, "  ", rows)
}

// unobserved says what the implementation would have to show for every scenario to be checked.
func unobserved(r *conformance.Report) string {
	var hidden []string
	for _, s := range r.Scenarios {
		what := strings.TrimPrefix(s.Message, "the implementation does not show ")
		if s.Status == conformance.Unobserved && !slices.Contains(hidden, what) {
			hidden = append(hidden, what)
		}
	}
	if len(hidden) == 0 {
		return ""
	}
	return "Not shown by the implementation, and so not checked: " + strings.Join(hidden, ", ") + "."
}

func cells(tone term.Tone, texts ...string) []label {
	return slice.Map(texts, func(text string) label { return label{text, tone} })
}

// Text writes the matrix for a terminal.
func (m *Matrix) Text(w io.Writer) {
	style := term.For(w)
	for _, s := range m.sections() {
		summary := [][]label{append(cells("", s.Title), cells(term.Dim, "reach", "must", "should", "result")...)}
		grid := [][]label{cells(term.Dim, "scenario", "level")}
		for i, e := range s.Entries {
			name := label{Text: fmt.Sprintf("%2d %s", i+1, e.Name)}
			summary = append(summary, []label{name, reachLabel(e.Reach), {Text: e.Must}, {Text: e.Should}, e.Result})
			grid[0] = append(grid[0], label{strconv.Itoa(i + 1), term.Dim})
		}
		for i := 0; i < len(summary) && !s.HasReach; i++ {
			summary[i] = slices.Delete(summary[i], 1, 2)
		}
		for _, row := range s.Rows {
			marks := slice.Map(row.Cells, func(c cell) label { return c.label })
			grid = append(grid, append(cells("", row.ID, string(row.Level)), marks...))
		}
		term.Table(w, "", summary)
		fmt.Fprintln(w)
		if len(s.Rows) > 0 {
			term.Table(w, "", grid)
			fmt.Fprintf(w, "%s\n\n", style.Dim(fmt.Sprintf("%s. None failed the other %d.", legend, s.Agreed)))
		}
	}
	fmt.Fprintln(w, style.Dim(plain.Line(kit(m.Reports[0].Kit))))
	for _, warning := range m.Warnings {
		fmt.Fprintln(w, style.Warn(plain.Line(warning)))
	}
}

// Markdown is the matrix's totals as a table, and the causes as another.
func (m *Matrix) Markdown() []byte {
	text := plain.Markdown
	var b, causes strings.Builder
	b.WriteString("| Profile | Implementation | Reach | Must | Should | Result |\n|---|---|---|---|---|---|\n")
	for _, s := range m.sections() {
		for _, e := range s.Entries {
			fmt.Fprintf(&b, "| %s | %s | %s | %s | %s | %s |\n",
				s.Title, text(e.Name), reachLabel(e.Reach).Text, e.Must, e.Should, e.Result.Text)
		}
		for _, c := range s.Causes {
			fmt.Fprintf(&causes, "| %s | %s | %s | %s |\n", text(c.Name), c.Level, text(c.Scenarios), text(c.Cause))
		}
	}
	if causes.Len() > 0 {
		b.WriteString("\n| Implementation | Level | Fails | Cause |\n|---|---|---|---|\n" + causes.String())
	}
	for _, line := range append([]string{kit(m.Reports[0].Kit)}, m.Warnings...) {
		fmt.Fprintf(&b, "\n%s\n", text(line))
	}
	return []byte(b.String())
}

// warnings are the report's own, as sentences.
func warnings(r *conformance.Report) []string {
	return slice.Map(r.Warnings, func(warning string) string { return "Warning: " + warning + "." })
}

// complaints are what fails a run beside its scenarios.
func complaints(r *conformance.Report) []string {
	all := slice.Map(r.Problems, func(problem string) string { return "No result: " + problem + "." })
	for _, stale := range r.Stale {
		all = append(all, fmt.Sprintf("The known failure %s %s: remove it from the file.", stale.ID, stale.Reason))
	}
	return all
}
