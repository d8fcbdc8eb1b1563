// Package suite reads feature files into the list of scenarios that a run must
// account for. It refuses what Gherkin would drop in silence.
package suite

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/features"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
)

const maxFileSize = 4 << 20

// Suite is a set of feature files.
type Suite struct {
	Scenarios []Scenario // in the order of the files, and of their text
	Digest    string     // changes with any file's name or text
}

// file is one feature file.
type file struct {
	location string // as shown to the user
	text     string // with LF line ends
	name     string // below the suite's folder, with slashes
	ownSteps bool   // whether it may have steps that are not the kit's
	nodes    int    // how many ids parsing it takes
}

// ForGodog returns the files that hold the scenarios, and the id that godog will
// give to each scenario. It numbers all that it parses, counting on from file to
// file. TestGodogNumbersScenariosAsWeExpect fails if a release of godog does not.
func ForGodog(scenarios []Scenario) (files []godog.Feature, ids []string) {
	offsets, next := map[*file]int{}, 0
	for _, s := range scenarios {
		if _, seen := offsets[s.source]; !seen {
			offsets[s.source], next = next, next+s.source.nodes
			files = append(files, godog.Feature{Name: s.source.location, Contents: []byte(s.source.text)})
		}
		ids = append(ids, strconv.Itoa(offsets[s.source]+s.node))
	}
	return files, ids
}

// Load reads the feature file at location, or all those below that folder.
// With no location it gives the kit's own, which callers share and must not change.
func Load(location string) (*Suite, error) {
	if location == "" {
		return kit()
	}
	return load(location, false)
}

// LoadMixed is [Load] for features that also have steps of the user's own.
func LoadMixed(location string) (*Suite, error) { return load(location, true) }

var kit = sync.OnceValues(func() (*Suite, error) { return load("", false) })

func load(location string, ownSteps bool) (*Suite, error) {
	files, err := readFiles(location)
	if err != nil {
		return nil, err
	}
	s := &Suite{}
	digest := sha256.New()
	var faults diag.List
	for i := range files {
		fmt.Fprintf(digest, "%s\x00%s\x00", files[i].name, files[i].text)
		files[i].ownSteps = ownSteps
		scenarios, found := parse(&files[i])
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

func readFiles(location string) (files []file, err error) {
	if location == "" {
		return kitFiles()
	}
	add := func(location, name string) error {
		text, err := textfile.ReadText(location, maxFileSize)
		files = append(files, file{location: location, text: text, name: filepath.ToSlash(name)})
		return err
	}
	info, err := os.Stat(location)
	if err != nil {
		return nil, fmt.Errorf("cannot read the features: %w", err)
	}
	if !info.IsDir() {
		err = add(location, filepath.Base(location))
		return files, err
	}
	for path, err := range filetree.Files(location) {
		// macOS leaves ._name beside a file on a foreign disk.
		if err == nil && strings.EqualFold(filepath.Ext(path), ".feature") && !strings.HasPrefix(filepath.Base(path), "._") {
			name, _ := filepath.Rel(location, path) // path starts with location
			err = add(path, name)
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func kitFiles() (files []file, err error) {
	err = fs.WalkDir(features.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := features.FS.ReadFile(name)
		files = append(files, file{location: "features/" + name, text: string(data), name: name})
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
