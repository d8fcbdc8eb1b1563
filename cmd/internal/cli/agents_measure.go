package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/probe"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
)

type measureFlags struct {
	agentFlags
	json bool
}

func newMeasureCommand() *cobra.Command {
	var f measureFlags
	cmd := &cobra.Command{
		Use:   "measure NAME…|all",
		Short: "Measure where an agent looks for skills, and what it drops, cuts or changes",
		Long: `Measure starts an agent some ten to thirty times with skills made to probe it. It then
compares the facts with the stored ones, which doctor --target reads. Those of the preset
file mine.yaml are in mine.facts.json beside it, if you have saved --json there.

Exit codes: 0 no fact has changed (the version may have), 1 one has, 2 could not run.`,
		Example: "  skilltck agents measure claude\n  skilltck agents measure ./my-agent.yaml",
		RunE:    f.run,
	}
	f.addSandbox(cmd)
	cmd.Flags().BoolVar(&f.json, "json", false, "print all the facts of one agent, as they are stored")
	return cmd
}

func (f *measureFlags) run(cmd *cobra.Command, names []string) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	agents, err := agent.Select(ctx, names)
	if err != nil {
		return err
	}
	if f.json && len(agents) > 1 {
		return errors.New("--json prints the facts of one agent; name only one")
	}
	sb, err := f.sandbox(ctx)
	if err != nil {
		return err
	}
	var verdict error
	for _, a := range agents {
		measured, err := probe.Measure(ctx, a, sb)
		if err != nil {
			return err
		}
		var changes []string
		stored := storedFacts(a.Preset)
		if stored != nil {
			changes = facts.Diff(stored, measured)
		}
		if len(changes) > 0 {
			verdict = errFindings
		}
		if f.json {
			_, err = cmd.OutOrStdout().Write(measured.JSON())
			return cmp.Or(err, verdict)
		}
		printFacts(cmd.OutOrStdout(), measured, stored != nil, changes)
	}
	return verdict
}

// storedFacts returns what was measured of an agent before, or nil.
func storedFacts(p *agent.Preset) *facts.Agent {
	if p.Path == "" {
		return facts.Of(p.Name)
	}
	// The file is empty while this command's output is being saved to it.
	text, _ := textfile.ReadText(strings.TrimSuffix(p.Path, filepath.Ext(p.Path))+".facts.json", 1<<20)
	var stored *facts.Agent
	if json.Unmarshal([]byte(text), &stored) != nil {
		return nil
	}
	return stored
}

func printFacts(w io.Writer, measured *facts.Agent, stored bool, changes []string) {
	style := term.For(w)
	fmt.Fprintln(w, style.Bold(measured.Name))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range measured.Rows() {
		fmt.Fprintf(table, "  %s\t%s\n", row.Label, plain.Line(row.Value))
	}
	table.Flush()
	switch {
	case len(changes) > 0:
		fmt.Fprintln(w, style.Bad("These differ from the stored facts, so doctor --target may be wrong about this copy:"))
	case stored:
		fmt.Fprintln(w, style.Good("All the facts are as stored."))
	}
	for _, change := range changes {
		fmt.Fprintln(w, " ", plain.Line(change))
	}
	fmt.Fprintln(w)
}
