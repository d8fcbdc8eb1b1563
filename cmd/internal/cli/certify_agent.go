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
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/steps/blackbox"
)

// agentMark stands for an agent's name in the files that certify's flags name.
const agentMark = "{agent}"

// settleAgents checks the flags that go with --agent.
func (f *certifyFlags) settleAgents(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	switch {
	case !given("agent") && (given("sandbox") || given("allow-network")):
		return errors.New("--sandbox and --allow-network confine an agent, so name one, " +
			"as in: skilltck certify --agent claude")
	case !given("agent"):
		return nil
	case len(f.adapter.Command) > 0:
		return errors.New("an agent needs no adapter: give --agent or a command after --, but not both")
	case slices.ContainsFunc(f.options.Profiles, func(p contract.Profile) bool { return p != contract.ProfileAgent }):
		return errors.New("--agent runs the profile agent and no other; leave out --profile")
	}
	f.options.Profiles = []contract.Profile{contract.ProfileAgent}
	// This follows what was asked for and not what is installed, so that one command line always prints one shape.
	names := agent.SplitNames(f.agents.names)
	f.several = len(names) > 1 || slices.Contains(names, agent.All)
	for _, name := range filesOfOneRun {
		if f.several && given(name) && !strings.Contains(cmd.Flag(name).Value.String(), agentMark) {
			return fmt.Errorf("--%s needs a file for each agent: put %s in its name", name, agentMark)
		}
	}
	return nil
}

// runAgents certifies each agent that --agent names, one after another.
func (f *certifyFlags) runAgents(ctx context.Context, cmd *cobra.Command) error {
	agents, err := agent.Select(ctx, f.agents.names)
	if err != nil {
		return err
	}
	matrixPage := ""
	if f.several && !strings.Contains(f.html, agentMark) {
		matrixPage, f.html = f.html, ""
	}
	// Every file of known failures is read before the first, slow run.
	runs := make([]certifyFlags, len(agents))
	for i, a := range agents {
		runs[i] = f.forAgent(a)
		if err := runs[i].readKnownFailures(); err != nil {
			return err
		}
	}
	launcher, err := f.launcher(ctx, cmd)
	if err != nil {
		return err
	}
	var names []string
	var reports []*conformance.Report
	var faults error
	for i, a := range agents {
		fmt.Fprintf(cmd.ErrOrStderr(), "Certifying %s…\n", plain.Line(strings.TrimSpace(a.Name+" "+a.Version)))
		launcher.Agent = a
		r, err := runs[i].certify(ctx, cmd, launcher)
		if r == nil {
			return err
		}
		names, reports, faults = append(names, a.Name), append(reports, r), errors.Join(faults, err)
	}
	matrix := report.NewMatrix(names, reports)
	if f.several {
		err = show(cmd, f.json, map[string]any{"version": 1, "reports": reports}, matrix.Text)
	}
	return cmp.Or(errors.Join(faults, err, writeFile(matrixPage, matrix.HTML)), verdict(reports...))
}

// forAgent returns the flags as they apply to one agent.
func (f *certifyFlags) forAgent(a *agent.Agent) certifyFlags {
	own := *f
	for _, path := range []*string{&own.known, &own.writeKnown, &own.junit, &own.html, &own.badge} {
		*path = strings.ReplaceAll(*path, agentMark, a.Name)
	}
	own.rerunWith = []string{"--agent", cmp.Or(a.Path, a.Name)}
	if f.agents.options.Mode != sandbox.Auto {
		own.rerunWith = append(own.rerunWith, "--sandbox", f.agents.options.Mode)
	}
	if f.agents.options.AllowNetwork {
		own.rerunWith = append(own.rerunWith, "--allow-network")
	}
	return own
}

// launcher has no agent yet. The kit's fixtures are harmless, so where there is
// no sandbox it warns and goes on, unless the user asked for one.
func (f *certifyFlags) launcher(ctx context.Context, cmd *cobra.Command) (l blackbox.Launcher, err error) {
	given := cmd.Flags().Changed
	if given("timeout") {
		l.Timeout = f.options.Timeout
	}
	if given("processes") {
		l.Processes = f.adapter.Processes
	}
	l.Sandbox, err = sandbox.New(ctx, f.agents.options)
	if !errors.Is(err, sandbox.ErrUnavailable) || given("sandbox") || f.options.Features != "" {
		return l, err
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	fmt.Fprintln(cmd.ErrOrStderr(), "warning:", cause)
	fmt.Fprintln(cmd.ErrOrStderr(), "The agent runs unconfined, with a fresh HOME and only the kit's own skills.",
		"--sandbox auto refuses this, and --sandbox none leaves out this warning.")
	l.Sandbox, err = sandbox.New(ctx, sandbox.Options{Mode: sandbox.None, AllowNetwork: f.agents.options.AllowNetwork})
	return l, err
}
