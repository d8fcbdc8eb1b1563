package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/judge"
)

func newInitCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "init [DIR] [SKILL…]",
		Short: "Lay out tests/ for a repository's skills",
		Long: `Makes the logs and indexes that "skilltck test --record" keeps, and a scenario file to
fill in for each SKILL that you name. No file that exists is changed. To have a
model write the scenarios, use "skilltck draft SKILL".`,
		RunE: func(cmd *cobra.Command, args []string) error {
			root, skills := rootAndSkills(args)
			created, err := judge.Init(root, skills...)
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
			case len(skills) == 0:
				fmt.Fprintln(out, "To have a skill's scenarios written and tried, run: skilltck draft --model MODEL --write SKILL")
				fmt.Fprintln(out, "To write them yourself, get a form with: skilltck init SKILL")
			case created == nil:
				fmt.Fprintln(out, "Each of these skills has a scenario file, so there is nothing to create.")
			default:
				fmt.Fprintln(out, "Write a prompt and its items in each new test-*.md, then run: skilltck test --dry-run", plain.Line(proc.Join(filepath.Join(root, "tests"))))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the new files as JSON")
	return cmd
}

// rootAndSkills reads init's arguments. A skill outside the current folder is a repository of its own.
func rootAndSkills(args []string) (root string, skills []string) {
	if len(args) == 0 {
		return ".", nil
	}
	switch info, err := os.Stat(args[0]); {
	case err != nil || !info.IsDir() || isSkill(args[0]) && filepath.IsLocal(args[0]):
		return ".", args
	case isSkill(args[0]):
		return args[0], args
	}
	return args[0], args[1:]
}
