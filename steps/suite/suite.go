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
	messages "github.com/cucumber/messages/go/v34"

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

	// Parsing fills these. The maps index the syntax tree by the ids that its pickles refer to.
	nodes     int // how many ids it has
	scenarios map[string]*messages.Scenario
	steps     map[string]*messages.Step
	rows      map[string]row
	faults    diag.List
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

// Load reads the feature file at location, or all those below that folder. With
// ownSteps they may have steps that are not the kit's. With no location it gives
// the kit's own features, which callers share and must not change.
func Load(location string, ownSteps bool) (*Suite, error) {
	if location == "" {
		return kit()
	}
	info, err := os.Stat(location)
	if err != nil {
		return nil, fmt.Errorf("cannot read the features: %w", err)
	}
	dir, paths := filepath.Dir(location), []string{location}
	if info.IsDir() {
		dir, paths = location, nil
		for path, err := range filetree.Files(dir) {
			if err != nil {
				return nil, err
			}
			// macOS leaves ._name beside a file on a foreign disk.
			if strings.EqualFold(filepath.Ext(path), ".feature") && !strings.HasPrefix(filepath.Base(path), "._") {
				paths = append(paths, path)
			}
		}
	}
	var files []*file
	for _, path := range paths {
		text, err := textfile.ReadText(path, maxFileSize)
		if err != nil {
			return nil, err
		}
		name, _ := filepath.Rel(dir, path) // path starts with dir
		files = append(files, &file{location: path, text: text, name: filepath.ToSlash(name), ownSteps: ownSteps})
	}
	return parseAll(location, files)
}

var kit = sync.OnceValues(func() (*Suite, error) {
	var files []*file
	names, _ := fs.Glob(features.FS, "*/*.feature") // embedded files can always be read
	for _, name := range names {
		data, _ := features.FS.ReadFile(name)
		files = append(files, &file{location: "features/" + name, text: string(data), name: name})
	}
	return parseAll("features", files)
})

func parseAll(location string, files []*file) (*Suite, error) {
	var all []Scenario
	var faults diag.List
	digest := sha256.New()
	for _, file := range files {
		fmt.Fprintf(digest, "%s\x00%s\x00", file.name, file.text)
		all = append(all, file.parse()...)
		faults = append(faults, file.faults...)
	}
	if faults = append(faults, repeatedIDs(all)...); len(faults) > 0 {
		return nil, faults
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no scenarios; name a .feature file, or a folder of them", location)
	}
	return &Suite{Scenarios: all, Digest: fmt.Sprintf("sha256:%x", digest.Sum(nil))}, nil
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
