package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/behaviour"
	"github.com/skilltck/conformance/cmd/internal/render/report"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge"
)

type matrixFlags struct {
	json                   bool
	html, markdown, causes string
}

func newMatrixCommand() *cobra.Command {
	var f matrixFlags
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
			if isBehaviourReport(files[0]) {
				return f.ofBehaviour(cmd, files)
			}
			return f.ofCertificates(cmd, files)
		},
	}
	cmd.Flags().BoolVar(&f.json, "json", false, "print the matrix as JSON")
	cmd.Flags().StringVar(&f.html, "html", "", "also write a self-contained page to `FILE`")
	cmd.Flags().StringVar(&f.markdown, "markdown", "", "also write the totals as Markdown tables to `FILE`")
	cmd.Flags().StringVar(&f.causes, "causes", "",
		"explain failures on the page and in the Markdown with the causes in `FILE`")
	return cmd
}

func (f *matrixFlags) ofCertificates(cmd *cobra.Command, files []string) error {
	m, err := report.ReadMatrix(files)
	if err == nil && f.causes != "" {
		err = m.ReadCauses(f.causes)
	}
	if err != nil {
		return err
	}
	return errors.Join(show(cmd, f.json, m, m.Text), writeFile(f.html, m.HTML),
		writeFile(f.markdown, func() ([]byte, error) { return m.Markdown(), nil }))
}

func (f *matrixFlags) ofBehaviour(cmd *cobra.Command, files []string) error {
	reports, err := readReports(files)
	if err != nil {
		return err
	}
	m := judge.NewMatrix(reports...)
	return errors.Join(show(cmd, f.json, m, func(w io.Writer) { behaviour.MatrixText(w, m) }),
		writeFile(f.html, func() ([]byte, error) { return behaviour.MatrixHTML(m) }),
		writeFile(f.markdown, func() ([]byte, error) { return behaviour.MatrixMarkdown(m), nil }))
}

// isBehaviourReport knows a report of "test --json". It leaves a file's faults to the kit's reader.
func isBehaviourReport(file string) bool {
	var kind struct{ Suite string }
	text, _ := textfile.ReadText(file, 512<<20)
	_ = json.Unmarshal([]byte(text), &kind)
	return kind.Suite != ""
}

func readReports(files []string) (reports []*judge.Report, _ error) {
	for _, file := range files {
		report, err := judge.ReadReport(file)
		if err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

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
			shards, err := readReports(paths)
			if err := cmp.Or(verdicts.prepare(cmd), err); err != nil {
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
