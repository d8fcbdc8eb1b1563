package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/cmd/internal/render/report"
	"github.com/skilltck/conformance/internal/base/knownfail"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/adapter"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
	"github.com/skilltck/conformance/steps"
)

type certifyFlags struct {
	options                           conformance.Options
	adapter                           adapter.Options
	agents                            agentFlags
	profiles                          []string
	known, writeKnown                 string
	junit, html, badge                string
	json, verbose, trace, list, steps bool

	several   bool     // whether --agent names more than one
	rerunWith []string // the flags that name the agent being certified
}

// filesOfOneRun are the flags whose file several agents cannot share.
var filesOfOneRun = []string{"known-failures", "write-known-failures", "junit", "badge"}

func newCertifyCommand() *cobra.Command {
	var f certifyFlags
	cmd := &cobra.Command{
		Use:   "certify [flags] [-- ADAPTER ARG…]",
		Short: "Run the kit against an adapter, a real agent or the reference",
		Long: `Run the kit's scenarios against the implementation behind ADAPTER, or without one,
against skilltck's reference implementation.

With --agent, run the profile agent against real agents, with no adapter and no key:
skilltck plays the model, and checks what each agent sends it. In the name of a
file, {agent} stands for the agent's name.

Exits 1 if a must scenario fails that is not a known failure, or a known failure
is stale. With --strict, a should scenario counts too. Otherwise exits 2 if a
scenario ends in an error or nothing ran.`,
		Example: `  skilltck certify
  skilltck certify --agent claude,codex
  skilltck certify --html report.html -- node adapter.js
  skilltck certify --strict --known-failures known.txt -- python3 adapter.py`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.agents.add(cmd, "certify these `agents`: names, preset files or all")
	flags.StringSliceVar(&f.profiles, "profile", nil, "run only these `profiles`, which must be claimed")
	flags.StringSliceVar(&f.options.IDs, "id", nil, "run only the scenarios with these `ids`; * matches any text")
	flags.StringVar(&f.options.Name, "name", "", "run only the scenarios whose name matches this `regexp`")
	flags.StringVar(&f.options.Features, "features", "", "run the feature files in `DIR` in place of the kit's own")
	flags.StringVar(&f.known, "known-failures", "", "expect the scenarios listed in `FILE` to fail")
	flags.StringVar(&f.writeKnown, "write-known-failures", "",
		"list this run's failures in `FILE`, keeping its comments")
	flags.BoolVar(&f.options.Strict, "strict", false, "fail on a should scenario too, unless it is a known failure")
	flags.BoolVar(&f.json, "json", false, "print the report as JSON")
	flags.StringVar(&f.junit, "junit", "", "also write JUnit XML to `FILE`")
	flags.StringVar(&f.html, "html", "", "also write a self-contained page to `FILE`")
	flags.StringVar(&f.badge, "badge", "", "also write an SVG badge to `FILE`")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show every failure in full")
	flags.BoolVar(&f.options.KeepFixtures, "keep", false, "keep the folder of each scenario that does not pass")
	flags.BoolVar(&f.trace, "trace", false, "print the adapter's messages to stderr")
	flags.DurationVar(&f.options.Timeout, "timeout", conformance.DefaultTimeout,
		"time for one scenario; an adapter has three times this to start, and an agent by default 2m for a launch")
	flags.IntVar(&f.adapter.Processes, "processes", 8,
		"the most adapter processes to run at once, or agents, by default one for each processor")
	flags.BoolVar(&f.list, "list", false, "list the scenarios, and run nothing")
	flags.BoolVar(&f.steps, "steps", false, "list the step phrases, and run nothing")
	for _, output := range []string{"junit", "html", "badge", "write-known-failures"} {
		cmd.MarkFlagsMutuallyExclusive("list", "steps", output)
	}
	cmd.MarkFlagsMutuallyExclusive("json", "steps")
	profiles := slice.Map(contract.AllProfiles(), func(p contract.Profile) string { return string(p) })
	_ = cmd.RegisterFlagCompletionFunc("profile", cobra.FixedCompletions(profiles, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (f *certifyFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.settle(cmd, args); err != nil {
		return err
	}
	if f.list || f.steps {
		return f.printLists(cmd)
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	if cmd.Flag("agent").Changed {
		return f.runAgents(ctx, cmd)
	}
	if err := f.readKnownFailures(); err != nil {
		return err
	}
	var impl contract.Implementation = reference.Implementation{}
	if len(args) > 0 {
		client, err := adapter.Start(ctx, f.adapter)
		if err != nil {
			return err
		}
		defer client.Close()
		impl = client
	}
	r, err := f.certify(ctx, cmd, impl)
	if err != nil {
		return err
	}
	return verdict(r)
}

// certify makes one report, prints it and writes its files. The report is nil
// only if the run gave none.
func (f *certifyFlags) certify(ctx context.Context, cmd *cobra.Command, impl contract.Implementation) (
	*conformance.Report, error) {
	times := map[string]time.Duration{}
	f.options.Timed = func(id string, took time.Duration) { times[id] = took }
	r, err := conformance.Run(ctx, impl, f.options)
	if err != nil {
		return nil, err
	}
	saveErr := f.saveKnownFailures(cmd, r)
	switch out := cmd.OutOrStdout(); {
	case !f.several && f.json:
		err = printJSON(out, r)
	case !f.several:
		report.Text(out, r, f.rerun, f.verbose)
	case !f.json && (f.verbose || r.ExitCode() != 0): // otherwise the matrix tells enough
		report.Text(out, r, f.rerun, f.verbose)
		fmt.Fprintln(out)
	}
	return r, errors.Join(err, saveErr,
		writeFile(f.junit, func() ([]byte, error) { return report.JUnit(r, times) }),
		writeFile(f.html, func() ([]byte, error) { return report.HTML(r, f.rerun) }),
		writeFile(f.badge, func() ([]byte, error) { return report.Badge(r), nil }),
	)
}

// verdict is how the command ends. As within one report, a failure comes before an error.
func verdict(reports ...*conformance.Report) error {
	for _, code := range []int{1, 2} {
		if slices.ContainsFunc(reports, func(r *conformance.Report) bool { return r.ExitCode() == code }) {
			return exitCode(code)
		}
	}
	return nil
}

// settle checks the command line and completes the options.
func (f *certifyFlags) settle(cmd *cobra.Command, args []string) error {
	// An empty shell variable must not turn a run into one of the reference, or of everything.
	switch dash := cmd.ArgsLenAtDash(); {
	case dash > 0 || dash < 0 && len(args) > 0:
		return fmt.Errorf("unexpected %q; the adapter's command goes after --, "+
			"as in: skilltck certify -- node adapter.js", args[0])
	case dash == 0 && len(args) == 0:
		return errors.New("-- is not followed by the adapter's command")
	case f.options.Timeout <= 0 || f.adapter.Processes <= 0:
		return errors.New("--timeout and --processes must be above zero")
	case f.trace && len(args) == 0:
		return errors.New("--trace shows an adapter's messages, so name one, " +
			"as in: skilltck certify --trace -- skilltck adapter")
	}
	for _, name := range append([]string{"profile", "id", "name", "features", "html"}, filesOfOneRun...) {
		if flag := cmd.Flag(name); flag.Changed && strings.Trim(flag.Value.String(), "[]") == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	for _, name := range f.profiles {
		f.options.Profiles = append(f.options.Profiles, contract.Profile(strings.ToLower(strings.TrimSpace(name))))
	}
	f.adapter.Command, f.adapter.StartTimeout = args, 3*f.options.Timeout
	if f.trace {
		f.adapter.Trace = cmd.ErrOrStderr()
	}
	return f.settleAgents(cmd)
}

func (f *certifyFlags) readKnownFailures() (err error) {
	if f.known != "" {
		f.options.KnownFailures, err = knownfail.Read(f.known)
	}
	return err
}

func (f *certifyFlags) rerun(id string) string {
	words := slices.Concat([]string{"skilltck", "certify"}, f.rerunWith, []string{"--id", id, "--keep"})
	if f.options.Features != "" {
		words = append(words, "--features", f.options.Features)
	}
	if f.options.Timeout != conformance.DefaultTimeout {
		words = append(words, "--timeout", f.options.Timeout.String())
	}
	if len(f.adapter.Command) > 0 {
		words = slices.Concat(words, []string{"--"}, f.adapter.Command)
	}
	return proc.Join(words...)
}

// saveKnownFailures leaves alone the entries of scenarios that gave no answer
// in this run.
func (f *certifyFlags) saveKnownFailures(cmd *cobra.Command, r *conformance.Report) error {
	if f.writeKnown == "" {
		return nil
	}
	all, err := conformance.List(conformance.Options{Features: f.options.Features})
	if err != nil {
		return err
	}
	mayFail := map[string]bool{}
	for _, s := range all {
		mayFail[s.ID] = true
	}
	if err := knownfail.CheckOurs(f.writeKnown, func(id string) bool { return mayFail[id] }); err != nil {
		return err
	}
	var failing []knownfail.Entry
	for _, s := range r.Scenarios {
		mayFail[s.ID] = s.Status != conformance.Passed && s.Status != conformance.Unobserved &&
			s.Status != conformance.Declined
		if s.Wrong() {
			failing = append(failing, knownfail.Entry{ID: s.ID, Reason: string(s.Level) + ": " + s.Name})
		}
	}
	if err := knownfail.Update(f.writeKnown, failing, func(id string) bool { return !mayFail[id] }); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Listed %s in %s.\n", plain.Count(len(failing), "failure"), f.writeKnown)
	return nil
}

func (f *certifyFlags) printLists(cmd *cobra.Command) error {
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	if f.steps {
		for _, d := range steps.Definitions() {
			fmt.Fprintf(w, "%s\t%s\n", d.Profile, d.Phrase)
		}
		return w.Flush()
	}
	scenarios, err := conformance.List(f.options)
	if err != nil {
		return err
	}
	if f.json {
		return printJSON(cmd.OutOrStdout(), map[string]any{"version": 1, "scenarios": scenarios})
	}
	for _, s := range scenarios {
		fmt.Fprintf(w, "%s\t%s\t%s%s\n", plain.Line(s.ID), s.Level, plain.Line(s.Name), report.LibraryNote(s.Profile))
	}
	return w.Flush()
}

func newAdapterCommand() *cobra.Command {
	var schema bool
	cmd := &cobra.Command{
		Use:   "adapter",
		Short: "Serve the reference implementation over the adapter protocol",
		Long: `Answer adapter requests on stdin with the reference implementation, one JSON-RPC
message a line. Use it to see what a correct reply looks like.`,
		Example: "  skilltck certify --trace --profile inventory -- skilltck adapter",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if schema {
				_, err := cmd.OutOrStdout().Write(adapter.Schema())
				return err
			}
			return adapter.Serve(cmd.Context(), reference.Implementation{}, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&schema, "schema", false, "print the protocol's JSON Schema, and serve nothing")
	return cmd
}
