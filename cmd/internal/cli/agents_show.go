package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/probe"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/llm"
)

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
			sb, err := f.sandbox(ctx)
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
