package cli

import (
	"encoding/json"
	"io"

	"github.com/skilltck/conformance/internal/atomicfile"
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
