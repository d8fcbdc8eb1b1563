package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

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
