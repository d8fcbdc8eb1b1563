// Package suite reads feature files into the list of scenarios that a run must
// account for. It refuses what Gherkin would drop in silence.
package suite

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/cucumber/messages/go/v34"

	"github.com/skilltck/conformance/features"
	"github.com/skilltck/conformance/internal/textfile"
	"github.com/skilltck/conformance/pkg/diag"
)

const maxFileSize = 4 << 20

// Suite is a set of feature files.
type Suite struct {
	Files     []File
	Scenarios []Scenario // in the order of the files, and of their text
	Digest    string     // changes with any file's name or text
}

// File is one feature file.
type File struct {
	Location string // as shown to the user
	Text     string // with LF line ends
	name     string // below the suite's folder, with slashes
}

// Load reads the feature file at location, or all those below that folder.
// With no location it reads the kit's own.
func Load(location string) (*Suite, error) {
	files, err := readFiles(location)
	if err != nil {
		return nil, err
	}
	s := &Suite{Files: files}
	digest := sha256.New()
	// godog numbers what it parses in the same way, which is how its scenarios
	// are matched with ours.
	newID := (&messages.Incrementing{}).NewId
	var faults diag.List
	for _, file := range files {
		fmt.Fprintf(digest, "%s\x00%s\x00", file.name, file.Text)
		scenarios, found := parse(file, newID)
		s.Scenarios = append(s.Scenarios, scenarios...)
		faults = append(faults, found...)
	}
	if faults = append(faults, repeatedIDs(s.Scenarios)...); len(faults) > 0 {
		return nil, faults
	}
	if len(s.Scenarios) == 0 {
		return nil, fmt.Errorf("%s holds no scenarios; name a .feature file, or a folder of them", location)
	}
	s.Digest = fmt.Sprintf("sha256:%x", digest.Sum(nil))
	return s, nil
}

func readFiles(location string) ([]File, error) {
	if location == "" {
		return walk(features.FS, func(name string) (File, error) {
			data, err := features.FS.ReadFile(name)
			return File{path.Join("features", name), string(data), name}, err
		})
	}
	read := func(location, name string) (File, error) {
		text, err := textfile.ReadText(location, maxFileSize)
		return File{location, text, name}, err
	}
	info, err := os.Stat(location)
	if err != nil {
		return nil, fmt.Errorf("cannot read the features: %w", err)
	}
	if !info.IsDir() {
		file, err := read(location, filepath.Base(location))
		return []File{file}, err
	}
	return walk(os.DirFS(location), func(name string) (File, error) {
		return read(filepath.Join(location, filepath.FromSlash(name)), name)
	})
}

func walk(fsys fs.FS, read func(name string) (File, error)) (files []File, err error) {
	err = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		// macOS leaves ._name beside a file on a foreign disk.
		if err != nil || entry.IsDir() || !strings.EqualFold(path.Ext(name), ".feature") || strings.HasPrefix(entry.Name(), "._") {
			return err
		}
		file, err := read(name)
		files = append(files, file)
		return err
	})
	return files, err
}

func repeatedIDs(scenarios []Scenario) (faults diag.List) {
	first := map[string]Scenario{}
	for _, s := range scenarios {
		if other, taken := first[s.ID]; taken {
			faults = append(faults, diag.Diagnostic{
				Location: s.File, Line: s.Line,
				Message: fmt.Sprintf("the id %q is taken by %s:%d", s.ID, other.File, other.Line),
				Fix:     "give each scenario its own @id: tag, and each outline row its own case",
			})
			continue
		}
		first[s.ID] = s
	}
	return faults
}
