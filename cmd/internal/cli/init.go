package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/judge"
)

func newInitCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Lay out tests/ for a repository's skills",
		Long: `Makes a scenario file to fill in for each skill that has none, and the logs and
indexes that "skilltck test --record" keeps. No file that exists is changed.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := append(args, ".")[0]
			created, err := judge.Init(root)
			out := cmd.OutOrStdout()
			if asJSON && err == nil {
				return printJSON(out, map[string]any{"version": 1, "created": append([]string{}, created...)})
			}
			for _, path := range created {
				fmt.Fprintln(out, "created", plain.Line(path))
			}
			switch {
			case err != nil:
				return err
			case created == nil:
				fmt.Fprintln(out, "Every skill has a scenario file, so there is nothing to create.")
			default:
				fmt.Fprintln(out, "Write a prompt and its items in each new test-*.md, then run: skilltck test --dry-run", plain.Line(proc.Join(filepath.Join(root, "tests"))))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the new files as JSON")
	return cmd
}
