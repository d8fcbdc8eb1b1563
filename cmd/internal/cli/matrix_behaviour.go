package cli

import (
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/behaviour"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge"
)

// behaviourReports reads the files if the first is a report of "test --json". It
// returns nil if it is not, and leaves that file's faults to the kit's reader.
func behaviourReports(files []string) (reports []*judge.Report, err error) {
	const most = 512 << 20
	var kind struct{ Suite string }
	text, _ := textfile.ReadText(files[0], most)
	_ = json.Unmarshal([]byte(text), &kind)
	if kind.Suite == "" {
		return nil, nil
	}
	for _, file := range files {
		report, err := judge.ReadReport(file)
		if err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

func behaviourMatrix(cmd *cobra.Command, reports []*judge.Report, asJSON bool, html, markdown string) (err error) {
	m := judge.NewMatrix(reports...)
	if asJSON {
		err = printJSON(cmd.OutOrStdout(), m)
	} else {
		behaviour.MatrixText(cmd.OutOrStdout(), m)
	}
	return errors.Join(err,
		writeFile(html, func() ([]byte, error) { return behaviour.MatrixHTML(m) }),
		writeFile(markdown, func() ([]byte, error) { return behaviour.MatrixMarkdown(m), nil }))
}
