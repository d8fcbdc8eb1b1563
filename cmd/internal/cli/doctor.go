package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/doctor"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

type doctorFlags struct {
	strict, fix, diff, json, github, summary, rules, tokens bool
	options                                                 doctor.Options
	sarif                                                   string
}

func newDoctorCommand() *cobra.Command {
	var f doctorFlags
	cmd := &cobra.Command{
		Use:   "doctor PATH...",
		Short: "Explain every fault of SKILL.md files and skill YAML, and fix what it can",
		Long: `Doctor checks each PATH: a folder to search, a SKILL.md, a skill YAML file or a
package document. An error means that a file will not load, or breaks a MUST of
its format. A warning means that it loads here, but may not in another client.

With --target it also says what each agent was measured to do with such a file:
drop it, cut it, or change it. No agent is started. Defaults for the flags come
from skilltck.yaml, and a search passes by what git ignores.

Exit codes: 0 no errors, 1 errors (with --strict also warnings, with --diff also
repairs to make), 2 a PATH is missing, nothing was found, or a repair failed.`,
		Example: "  skilltck doctor skills\n  skilltck doctor --target claude,codex .\n  skilltck doctor --diff skills\n  skilltck doctor --strict --ignore unknown-key --sarif doctor.sarif .",
		PreRunE: applyDefaults(&f.options.Skip),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if f.rules {
				return printRules(cmd.OutOrStdout(), f.json)
			}
			// In "--sarif skills/*/SKILL.md", the flag takes the first skill for its file.
			if slices.Contains([]string{".md", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(f.sarif))) {
				return fmt.Errorf("--sarif would write over %s, which is named like a file to check; name a file such as doctor.sarif", f.sarif)
			}
			if len(paths) == 0 {
				return errors.New("name a folder or file to check, as in: skilltck doctor skills")
			}
			if f.options.UpdateKnownFailures && f.options.KnownFailures == "" {
				return errors.New("--update-known-failures needs --known-failures FILE")
			}
			f.options.Paths, f.options.Env = paths, skillconfig.Environ(os.Environ())
			return f.run(cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	f.register(cmd)
	return cmd
}

func (f *doctorFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.options.Targets, "target", nil,
		"also check what these `AGENTS` do with the skills: "+strings.Join(doctor.Targets(), ", ")+", or a preset file")
	flags.BoolVar(&f.strict, "strict", false, "fail on warnings too")
	flags.BoolVar(&f.fix, "fix", false, "repair what has one right answer, then report what is left")
	flags.BoolVar(&f.diff, "diff", false, "show the repairs as a patch, and change nothing")
	flags.StringSliceVar(&f.options.Ignore, "ignore", nil, "switch off the rules with these `IDS`")
	flags.StringVar(&f.options.KnownFailures, "known-failures", "", "count the findings listed in `FILE`, and do not report them")
	flags.BoolVar(&f.options.UpdateKnownFailures, "update-known-failures", false, "make that file list today's findings")
	flags.BoolVar(&f.tokens, "tokens", false, "list what each skill costs in tokens")
	flags.BoolVar(&f.summary, "summary", false, "print only the count for each rule")
	flags.BoolVar(&f.json, "json", false, "print one JSON document")
	flags.BoolVar(&f.github, "github", false, "print the findings as GitHub Actions annotations")
	flags.StringVar(&f.sarif, "sarif", "", "also write the findings to `FILE` as SARIF")
	flags.BoolVar(&f.rules, "rules", false, "list the rules, and check nothing")
	cmd.MarkFlagsMutuallyExclusive("json", "github", "diff", "summary")
	cmd.MarkFlagsMutuallyExclusive("update-known-failures", "fix")
	cmd.MarkFlagsMutuallyExclusive("update-known-failures", "diff")
	ids := slice.Map(doctor.Rules(), func(r doctor.Rule) string { return r.ID + "\t" + r.Summary })
	for flag, words := range map[string][]string{"target": doctor.Targets(), "ignore": ids} {
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	}
}

func (f *doctorFlags) run(stdout, stderr io.Writer) error {
	// The heap is small and the run short, so the default would spend a tenth of it collecting.
	debug.SetGCPercent(300)
	report, err := doctor.Check(f.options)
	if err != nil {
		return err
	}
	var failures error
	if f.fix && !f.diff {
		report, failures = report.Fix()
	}
	if err := errors.Join(failures, f.print(stdout, stderr, report), writeFile(f.sarif, report.SARIF)); err != nil {
		return err
	}
	switch {
	case report.Files == 0 && len(report.Findings) == 0:
		return fmt.Errorf("found no SKILL.md or skill YAML in %s", strings.Join(f.options.Paths, ", "))
	case !report.Complete():
		return errNoResult
	case report.Count(diag.Error) > 0, f.strict && len(report.Findings) > 0, f.diff && report.Fixable() > 0:
		return errFindings
	}
	return nil
}

func (f *doctorFlags) print(stdout, stderr io.Writer, report *doctor.Report) error {
	switch {
	case f.json:
		useSlashes(report, filepath.ToSlash)
		return printJSON(stdout, struct {
			Version int `json:"version"`
			*doctor.Report
		}{1, report})
	case report.Files == 0 && len(report.Findings) == 0:
		return nil
	case f.diff:
		patch, err := report.Diff()
		err = errors.Join(err, printPatch(stdout, patch))
		for _, finding := range report.Findings {
			if finding.Rule == "root-missing" {
				fmt.Fprint(stderr, term.Diagnostic(finding.Diagnostic))
			}
		}
		fmt.Fprintf(stderr, "--fix would mend %d of %s.\n", report.Fixable(), plain.Count(len(report.Findings), "finding"))
		return err
	}
	return f.printText(stdout, report)
}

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
	always, names := 0, slice.GroupBy(skills, func(s doctor.Skill) string { return s.Name })
	for _, copies := range names {
		always += copies[0].Tokens.Always // an agent lists one skill of a name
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
	width := slices.Max(slice.Map(tallies, func(t doctor.Tally) int { return len(t.ID) }))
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
