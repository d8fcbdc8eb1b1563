package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/atomicfile"
)

// printJSON writes the one document of a --json run.
func printJSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// writeFile renders a report into the file that a flag named, if it named one.
func writeFile(path string, render func() ([]byte, error)) error {
	if path == "" {
		return nil
	}
	data, err := render()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

// logFaults writes diagnostics to stderr.
func logFaults(cmd *cobra.Command, faults diag.List) {
	for _, fault := range faults {
		fmt.Fprint(cmd.ErrOrStderr(), term.Diagnostic(fault))
	}
}
