package cli

import (
	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/judge"
)

func newMergeCommand() *cobra.Command {
	var verdicts verdictFlags
	cmd := &cobra.Command{
		Use:   "merge FILE…",
		Short: "Join the shards of a behaviour run",
		Long: `Joins the reports of "skilltck test --shard i/n --json" into the report of one
whole run, and exits as that run would. A shard that is missing, repeated or of
another run is an error. One whole report is taken too, to write it as a page.`,
		Example: "  skilltck merge --html report.html shard-*.json",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			err := verdicts.prepare(cmd)
			shards := make([]*judge.Report, len(paths))
			for i := 0; i < len(paths) && err == nil; i++ {
				shards[i], err = judge.ReadReport(paths[i])
			}
			if err != nil {
				return err
			}
			report, err := judge.Merge(shards...)
			if err != nil {
				return err
			}
			return verdicts.report(cmd, report)
		},
	}
	verdicts.register(cmd)
	return cmd
}
