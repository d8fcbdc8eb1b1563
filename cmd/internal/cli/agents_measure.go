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

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/probe"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/llm"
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
	agents, sb, err := f.find(ctx, names)
	if f.json && len(agents) > 1 {
		return errors.New("--json prints the facts of one agent; name only one")
	}
	if err != nil {
		return err
	}
	var verdict error
	for _, a := range agents {
		measured, err := probe.Measure(ctx, a, sb)
		if err != nil {
			return err
		}
		changes, stored := changedFacts(a.Preset, measured)
		if changes != "" {
			verdict = errFindings
		}
		if f.json {
			_, err = cmd.OutOrStdout().Write(measured.JSON())
			return cmp.Or(err, verdict)
		}
		printFacts(cmd.OutOrStdout(), measured, stored, changes)
	}
	return verdict
}

// changedFacts compares an agent's facts, apart from its version, with those that were stored, if any were.
func changedFacts(p *agent.Preset, measured *facts.Agent) (changes string, stored bool) {
	var before facts.Agent
	// The file is empty while this command's output is being saved to it.
	text, _ := textfile.ReadText(strings.TrimSuffix(p.Path, filepath.Ext(p.Path))+".facts.json", 1<<20)
	if builtIn := facts.Of(p.Name); p.Path == "" && builtIn != nil {
		before = *builtIn
	} else if json.Unmarshal([]byte(text), &before) != nil {
		return "", false
	}
	before.Version = measured.Version
	return string(diff.Diff("stored", before.JSON(), "measured", measured.JSON())), true
}

func printFacts(w io.Writer, measured *facts.Agent, stored bool, changes string) {
	style := term.For(w)
	fmt.Fprintln(w, style.Bold(measured.Name))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range measured.Rows() {
		fmt.Fprintf(table, "  %s\t%s\n", row.Label, plain.Line(row.Value))
	}
	table.Flush()
	switch {
	case changes != "":
		fmt.Fprintln(w, style.Bad("These differ from the stored facts, so doctor --target may be wrong about this copy:"))
	case stored:
		fmt.Fprintln(w, style.Good("All the facts are as stored."))
	}
	fmt.Fprintln(w, plain.Block(changes))
}

func newShowCommand() *cobra.Command {
	var f agentFlags
	cmd := &cobra.Command{
		Use:   "show NAME",
		Short: "Show an agent's first request and its tools, to write a preset from",
		Long: `Show starts an agent once, with a skill in each of the usual folders, and prints what it
sends to its model. A preset file needs only command and wire for this.`,
		Example: "  skilltck agents show ./my-agent.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd)
			defer stop()
			preset, err := agent.LoadDraft(args[0])
			if err != nil {
				return err
			}
			a, err := preset.Find(ctx)
			if err != nil {
				return err
			}
			sb, err := sandbox.New(ctx, f.options)
			if err != nil {
				return err
			}
			first, folders, err := probe.FirstRequest(ctx, a, sb)
			if err == nil {
				printFirstRequest(cmd.OutOrStdout(), first, folders)
			}
			return err
		},
	}
	f.addSandbox(cmd)
	return cmd
}

func printFirstRequest(w io.Writer, first llm.Conversation, folders agent.Folders) {
	style := term.For(w)
	section := func(title, text string) {
		fmt.Fprintf(w, "%s\n%s\n\n", style.Bold(plain.Line(title)), plain.Block(strings.TrimSpace(text)))
	}
	for _, m := range first.Messages {
		section("── "+string(m.Role), m.Text)
	}
	for _, tool := range first.Tools {
		section("── tool "+tool.Name, tool.Description+"\n"+string(tool.Schema))
	}
	section("Its tools, with ? after an optional argument:", agent.DescribeTools(first.Tools))
	section("The folders whose skill is in the request:", fmt.Sprintf("skills: {project: [%s], user: [%s]}",
		strings.Join(folders.Project, ", "), strings.Join(folders.User, ", ")))
}
