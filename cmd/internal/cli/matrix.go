package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/report"
)

func newMatrixCommand() *cobra.Command {
	var asJSON bool
	var html, markdown, causes string
	cmd := &cobra.Command{
		Use:   "matrix FILE…",
		Short: "Set saved reports side by side",
		Long: `Set reports saved from certify --json side by side, with the scenarios on which they differ.
Reports from test --json are taken too: models or agents as columns, with their differences paired by scenario.`,
		Example: "  skilltck matrix --html matrix.html reports/*.json",
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("name the reports, each saved as in: " +
					"skilltck certify --json -- node adapter.js > mine.json")
			}
			reports, err := behaviourReports(files)
			if err != nil {
				return err
			}
			if reports != nil {
				return behaviourMatrix(cmd, reports, asJSON, html, markdown)
			}
			m, err := report.ReadMatrix(files)
			if err == nil && causes != "" {
				err = m.ReadCauses(causes)
			}
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(cmd.OutOrStdout(), m)
			} else {
				m.Text(cmd.OutOrStdout())
			}
			return errors.Join(err, writeFile(html, m.HTML),
				writeFile(markdown, func() ([]byte, error) { return m.Markdown(), nil }))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the matrix as JSON")
	cmd.Flags().StringVar(&html, "html", "", "also write a self-contained page to `FILE`")
	cmd.Flags().StringVar(&markdown, "markdown", "", "also write the totals as Markdown tables to `FILE`")
	cmd.Flags().StringVar(&causes, "causes", "",
		"explain failures on the page and in the Markdown with the causes in `FILE`")
	return cmd
}
