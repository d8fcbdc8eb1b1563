package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/cmd/internal/render/report"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/knownfail"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/steps/blackbox"
)

// agentMark stands for an agent's name in the files that certify's flags name.
const agentMark = "{agent}"

// agentCertification is one run of certify --agent.
type agentCertification struct {
	flags *certifyFlags
	cmd   *cobra.Command
	// names are the values of --agent, one by one.
	names []string
}

// settleAgents checks the flags that go with --agent.
func (f *certifyFlags) settleAgents(cmd *cobra.Command) error {
	if !cmd.Flag("agent").Changed {
		if cmd.Flag("sandbox").Changed || cmd.Flag("allow-network").Changed {
			return errors.New("--sandbox and --allow-network confine an agent, so name one, as in: skilltck certify --agent claude")
		}
		return nil
	}
	if len(f.adapter.Command) > 0 {
		return errors.New("an agent needs no adapter: give --agent or a command after --, but not both")
	}
	if slices.ContainsFunc(f.options.Profiles, func(p contract.Profile) bool { return p != contract.ProfileAgent }) {
		return errors.New("--agent runs the profile agent and no other; leave out --profile")
	}
	f.options.Profiles = []contract.Profile{contract.ProfileAgent}
	return nil
}

// runAgents certifies each agent that --agent names, one after another.
func (f *certifyFlags) runAgents(ctx context.Context, cmd *cobra.Command) error {
	c := agentCertification{f, cmd, agent.SplitNames(f.agents.names)}
	if err := c.checkFiles(); err != nil {
		return err
	}
	agents, err := f.agents.agents(ctx)
	if err != nil {
		return err
	}
	// Every file of known failures is read before the first, slow run.
	runs := make([]certifyFlags, len(agents))
	for i, a := range agents {
		runs[i], err = c.flagsFor(a)
		if err != nil {
			return err
		}
	}
	launcher, err := c.launcher(ctx)
	if err != nil {
		return err
	}
	var reports []*conformance.Report
	var faults []error
	for i, a := range agents {
		fmt.Fprintf(cmd.ErrOrStderr(), "Certifying %s…\n", plain.Line(strings.TrimSpace(a.Name+" "+a.Version)))
		launcher.Agent = a
		certify := func(ctx context.Context, options conformance.Options) (*conformance.Report, error) {
			return conformance.Run(ctx, launcher, options)
		}
		r, err := runs[i].certifyAndSave(ctx, cmd, certify, c.printOne(&runs[i]))
		if r == nil {
			return err
		}
		reports, faults = append(reports, r), append(faults, err)
	}
	if c.several() {
		faults = append(faults, c.printAll(reports))
	}
	return cmp.Or(errors.Join(faults...), verdict(reports...))
}

// several follows what was asked for and not what is installed, so that one
// command line always prints one shape.
func (c agentCertification) several() bool {
	return len(c.names) > 1 || slices.Contains(c.names, agent.All)
}

// checkFiles refuses a file that several agents would have to share.
func (c agentCertification) checkFiles() error {
	for _, name := range []string{"known-failures", "write-known-failures", "junit", "badge"} {
		path := c.cmd.Flag(name).Value.String()
		if c.several() && path != "" && !strings.Contains(path, agentMark) {
			return fmt.Errorf("--%s needs a file for each agent: put %s in its name", name, agentMark)
		}
	}
	return nil
}

// sharedPage is whether --html names one page for several agents, which is their matrix.
func (c agentCertification) sharedPage() bool {
	return c.several() && !strings.Contains(c.flags.html, agentMark)
}

// flagsFor returns the flags as they apply to one agent.
func (c agentCertification) flagsFor(a *agent.Agent) (f certifyFlags, err error) {
	f = *c.flags
	if c.sharedPage() {
		f.html = ""
	}
	for _, path := range []*string{&f.known, &f.writeKnown, &f.junit, &f.html, &f.badge} {
		*path = strings.ReplaceAll(*path, agentMark, a.Name)
	}
	f.rerunWith = []string{"--agent", c.typed(a)}
	if f.agents.options.Mode != sandbox.Auto {
		f.rerunWith = append(f.rerunWith, "--sandbox", f.agents.options.Mode)
	}
	if f.agents.options.AllowNetwork {
		f.rerunWith = append(f.rerunWith, "--allow-network")
	}
	if f.known != "" {
		f.options.KnownFailures, err = knownfail.Read(f.known)
	}
	return f, err
}

// typed returns the value of --agent that names this agent: its name, or its preset's path.
func (c agentCertification) typed(a *agent.Agent) string {
	for _, name := range c.names {
		preset, err := agent.Load(name)
		if err == nil && preset.Name == a.Name {
			return name
		}
	}
	return a.Name
}

// launcher has no agent yet. The kit's fixtures are harmless, so where there is
// no sandbox it warns and goes on, unless the user asked for one.
func (c agentCertification) launcher(ctx context.Context) (blackbox.Launcher, error) {
	var l blackbox.Launcher
	if c.cmd.Flag("timeout").Changed {
		l.Timeout = c.flags.options.Timeout
	}
	if c.cmd.Flag("processes").Changed {
		l.Processes = c.flags.adapter.Processes
	}
	var err error
	l.Sandbox, err = c.flags.agents.sandbox(ctx)
	if !errors.Is(err, sandbox.ErrUnavailable) || c.cmd.Flag("sandbox").Changed || c.flags.options.Features != "" {
		return l, err
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	fmt.Fprintf(c.cmd.ErrOrStderr(), "warning: %s\nThe agent runs unconfined, with a fresh HOME and only the kit's own skills. "+
		"--sandbox auto refuses this, and --sandbox none leaves out this warning.\n", cause)
	l.Sandbox, err = sandbox.New(ctx, sandbox.Options{Mode: sandbox.None, AllowNetwork: c.flags.agents.options.AllowNetwork})
	return l, err
}

// printOne prints one agent's report. Of several, the matrix tells enough
// unless the report fails the run.
func (c agentCertification) printOne(f *certifyFlags) func(*cobra.Command, *conformance.Report) error {
	return func(cmd *cobra.Command, r *conformance.Report) error {
		if !c.several() {
			return f.print(cmd, r)
		}
		if !f.json && (f.verbose || r.ExitCode() != 0) {
			report.Text(cmd.OutOrStdout(), r, f.rerun, f.verbose)
			fmt.Fprintln(cmd.OutOrStdout())
		}
		return nil
	}
}

func (c agentCertification) printAll(reports []*conformance.Report) (err error) {
	names := make([]string, len(reports))
	for i, r := range reports {
		names[i] = r.Implementation.Name
	}
	matrix := report.NewMatrix(names, reports)
	if c.flags.json {
		err = printJSON(c.cmd.OutOrStdout(), struct {
			Version int                   `json:"version"`
			Reports []*conformance.Report `json:"reports"`
		}{1, reports})
	} else {
		matrix.Text(c.cmd.OutOrStdout())
	}
	if c.sharedPage() {
		err = errors.Join(err, writeFile(c.flags.html, matrix.HTML))
	}
	return err
}
