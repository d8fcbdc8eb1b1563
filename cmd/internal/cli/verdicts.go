package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/behaviour"
	"github.com/skilltck/conformance/internal/base/knownfail"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

// verdictFlags say what test and merge do with a report.
type verdictFlags struct {
	json, record          bool
	junit, html, markdown string
	known                 string
	updateKnown           bool
	minPassRate           float64
	gate                  judge.Gate
}

func (f *verdictFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print the report as JSON")
	flags.StringVar(&f.junit, "junit", "", "write JUnit XML to `FILE`")
	flags.StringVar(&f.html, "html", "", "write a page with every response and quote to `FILE`")
	flags.StringVar(&f.markdown, "markdown", "", "write a short summary, for a comment or a job summary, to `FILE`")
	flags.BoolVar(&f.record, "record", false, "append the results to test-results.md, and update the indexes")
	flags.StringVar(&f.known, "known-failures", "", "a `FILE` of scenarios that may fail, one id a line")
	flags.BoolVar(&f.updateKnown, "update-known-failures", false, "rewrite that file to match this run")
	flags.Float64Var(&f.minPassRate, "min-pass-rate", 0, "pass if GREEN's pass rate is at least this `SHARE`, from 0 to 1")
}

// prepare reads the gate, so that a fault in it is found before any call.
func (f *verdictFlags) prepare(cmd *cobra.Command) (err error) {
	if cmd.Flags().Changed("min-pass-rate") {
		if valid := 0 <= f.minPassRate && f.minPassRate <= 1; !valid {
			return errors.New("--min-pass-rate must be from 0 to 1, such as 0.8")
		}
		f.gate.MinPassRate = &f.minPassRate
	}
	if f.known == "" {
		if f.updateKnown {
			return errors.New("--update-known-failures needs --known-failures FILE")
		}
		return nil
	}
	if f.gate.KnownFailures, err = knownfail.Read(f.known); f.updateKnown && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// report prints first and writes every file that it can, so that one bad path
// loses nothing that was paid for.
func (f *verdictFlags) report(cmd *cobra.Command, report *judge.Report) error {
	var errs []error
	if f.updateKnown {
		errs = append(errs, f.rewriteKnown(report))
	}
	decision := report.Check(f.gate)
	if f.json {
		errs = append(errs, printJSON(cmd.OutOrStdout(), report))
		for _, reason := range slices.Concat(decision.Warnings, decision.Failures, decision.Incomplete) {
			fmt.Fprintln(cmd.ErrOrStderr(), plain.Line(reason))
		}
	} else {
		behaviour.Text(cmd.OutOrStdout(), report, decision)
	}
	errs = append(errs,
		writeFile(f.junit, func() ([]byte, error) { return behaviour.JUnit(report, f.gate, decision) }),
		writeFile(f.html, func() ([]byte, error) { return behaviour.HTML(report, decision) }),
		writeFile(f.markdown, func() ([]byte, error) { return behaviour.Markdown(report, f.gate, decision) }))
	if f.record {
		changed, err := report.Record(time.Now())
		for _, path := range changed {
			fmt.Fprintln(cmd.ErrOrStderr(), "recorded in", plain.Line(path))
		}
		errs = append(errs, err)
	}
	switch err := errors.Join(errs...); {
	case err != nil:
		return err
	case len(decision.Failures) > 0:
		return errFindings
	case len(decision.Incomplete) > 0:
		return errNoResult
	}
	return nil
}

func (f *verdictFlags) rewriteKnown(report *judge.Report) error {
	stale, names := map[string]bool{}, map[string]bool{}
	for _, entry := range report.Check(f.gate).Stale {
		stale[entry] = true
	}
	var failing []knownfail.Entry
	for _, r := range report.Results() {
		names[strings.ToLower(r.ID)], names[strings.ToLower(r.Title)] = true, true
		standing := judge.Gate{}.Standing(r)
		if standing == judge.StandingFailed || r.Change == judge.ChangeWasFailing && !r.Known ||
			standing == judge.StandingUnable && r.NotRun != nil && r.NotRun.Reason != scenario.Stopped {
			failing = append(failing, knownfail.Entry{ID: r.ID, Reason: string(r.Outcome)})
		}
	}
	if err := knownfail.CheckOurs(f.known, func(id string) bool { return names[strings.ToLower(id)] }); err != nil {
		return err
	}
	err := knownfail.Update(f.known, failing, func(id string) bool {
		// A title that names nothing here may name a scenario under another path.
		return stale[id] && (names[strings.ToLower(id)] || strings.Contains(id, "/"))
	})
	if err == nil {
		f.gate.KnownFailures, err = knownfail.Read(f.known)
	}
	return err
}
