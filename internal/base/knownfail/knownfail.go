// Package knownfail reads and writes known-failures files: one scenario id a
// line, with "#" comments on lines of their own or after an id and a blank. A
// file with no version header is version 1.
package knownfail

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltck/conformance/internal/base/atomicfile"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
)

const (
	header  = "# skilltck known failures, version 1"
	maxSize = 4 << 20
)

var (
	versionLine = lazy.Regexp(`(?im)^[ \t]*#[ \t]*skilltck known failures, version (\d+)`)
	comment     = lazy.Regexp(`(^|[\s\p{Zs}])#.*`)
)

// Entry is one listed failure.
type Entry struct {
	ID     string
	Reason string // written as a comment; Read leaves it empty
}

// Read returns the ids listed in a file.
func Read(path string) ([]string, error) {
	lines, err := readLines(path)
	return slice.Filter(slice.Map(lines, idOf), func(id string) bool { return id != "" }), err
}

// CheckOurs refuses a file that Update must not touch, because nothing shows it
// to be a list of known failures: it lacks the header, and none of its entries is
// a scenario or a finding. Update would add to it, and might remove its lines as stale.
func CheckOurs(path string, isScenario func(id string) bool) error {
	lines, err := readOld(path)
	first := slices.IndexFunc(lines, func(line string) bool { return idOf(line) != "" })
	if first < 0 || slices.ContainsFunc(lines, func(line string) bool {
		return versionLine().MatchString(line) || idOf(line) != "" && isScenario(idOf(line))
	}) {
		return err
	}
	return fmt.Errorf("%s:%d: %q and the other lines name no scenario or finding, so the file is left as it is; "+
		"name another file, or make %q its first line", path, first+1, plain.Cut(idOf(lines[first]), 60), header)
}

// Update makes the file list the given failures. It removes only the entries
// for which stale is true, and keeps all other lines with their comments. Several
// runs may update one file at once.
func Update(path string, failing []Entry, stale func(id string) bool) error {
	if !atomicfile.IsStream(path) {
		_ = os.MkdirAll(filepath.Dir(path), 0o777) // Lock reports a missing folder
		unlock, err := atomicfile.Lock(path)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", path, textfile.Cause(err))
		}
		defer unlock()
	}
	lines, err := readOld(path)
	if err != nil {
		return err
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return idOf(line) != "" && stale(idOf(line)) })
	if !slices.ContainsFunc(lines, versionLine().MatchString) {
		lines = slices.Insert(lines, 0, header)
	}
	listed := map[string]bool{}
	for _, line := range lines {
		listed[idOf(line)] = true
	}
	for _, entry := range failing {
		if !listed[entry.ID] {
			listed[entry.ID] = true
			lines = append(lines, strings.TrimSuffix(entry.ID+"  # "+plain.Line(entry.Reason), "  # "))
		}
	}
	return atomicfile.Write(path, []byte(strings.Join(lines, "\n")+"\n"))
}

// readOld returns the lines that an update starts from.
func readOld(path string) ([]string, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || atomicfile.IsStream(path) {
		return nil, nil
	}
	return readLines(path)
}

func readLines(path string) ([]string, error) {
	text, err := textfile.ReadText(path, maxSize)
	if err != nil {
		return nil, fmt.Errorf("known failures: %w", err)
	}
	if m := versionLine().FindStringSubmatch(text); m != nil && m[1] != "1" {
		return nil, fmt.Errorf("%s: known failures of version %s; this skilltck reads version 1, so upgrade it",
			path, m[1])
	}
	if text == "" {
		return nil, nil
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	// Update would take each line of some other file for a stale id, and remove it.
	for i, line := range lines {
		if id := idOf(line); strings.ContainsFunc(id, unicode.IsSpace) || strings.HasPrefix(id, "{") {
			return nil, fmt.Errorf("%s:%d: %q is not a scenario's id; "+
				"a known-failures file has one id a line, and # before a comment", path, i+1, plain.Cut(id, 60))
		}
	}
	return lines, nil
}

func idOf(line string) string {
	if strings.Contains(line, "#") {
		line = comment().ReplaceAllString(line, "")
	}
	return strings.TrimSpace(line)
}
