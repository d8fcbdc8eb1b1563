package load

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// outputStart matches how each file that "skilltck test" writes begins.
var outputStart = lazy.Regexp(`\A\{\s*"version": \d+,\s*(?:"key": "[0-9a-f]{32}"|"model": ".*",\s*"judge": )` + // a recording, or the report
	`|<title>Behaviour tests|<testsuites name="skilltck test"|\A### Behaviour tests|\A# skilltck known failures`)

// isBystander reports whether a file is no part of the skill, although it lies in
// its folder, as happens when that folder is the repository. A report or a
// recording repeats the checklists, and would change the skill with every run. A
// .env file holds the user's keys.
func isBystander(file string) bool {
	name := strings.ToLower(filepath.Base(file))
	if slices.Contains([]string{".env", ".env.local", "skilltck.yaml"}, name) {
		return true
	}
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	opened, err := os.Open(file)
	if err != nil {
		return false // installing it reports the error
	}
	defer opened.Close()
	start, _ := io.ReadAll(io.LimitReader(opened, 512))
	return outputStart().Match(start)
}
