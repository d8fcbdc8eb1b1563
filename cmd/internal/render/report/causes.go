package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/steps/suite"
)

// Causes holds, by an implementation's name, why it fails: what someone found in
// its source.
type Causes map[string][]cause

type cause struct {
	patterns []string // each an id, an outline's id, or a pattern with *
	text     string
}

// ReadCauses opens a file such as this one:
//
//	version: 1
//	causes:
//	  my-loader:
//	    loading.dashes loading.*.dashes-*: It splits the file at the first "---".
func ReadCauses(file string) (Causes, error) {
	text, err := textfile.ReadText(file, 4<<20)
	if err != nil {
		return nil, err
	}
	root, faults := yamldoc.Parse(text)
	r := yamldoc.Reader{Faults: faults}
	if len(faults) > 0 || !r.Version1(root, "a file of causes") {
		return nil, r.Err(file)
	}
	loaders := root.Get("causes")
	if root.Get("version") == nil || loaders == nil || loaders.Kind != yamldoc.Mapping {
		r.Fail(root, "this is not a file of causes", `write "version: 1" and "causes:", `+
			`under that each implementation's name, and under that "SCENARIO…: why it fails"`)
		return nil, r.Err(file)
	}
	causes := Causes{}
	for _, loader := range loaders.Pairs {
		name := loader.Key.Text
		if !r.Is(loader.Value, yamldoc.Mapping, "the causes of "+name) {
			continue
		}
		for _, pair := range loader.Value.Pairs {
			if pair.Value.IsNull() {
				r.Fail(pair.Key, "this cause is not text", "write why it fails after the colon")
			}
			causes[name] = append(causes[name], cause{strings.Fields(pair.Key.Text), r.Text(pair.Value, "a cause")})
		}
	}
	return causes, r.Err(file)
}

// Of returns the first cause given for a scenario, or "".
func (c Causes) Of(implementation, id string) string {
	for _, cause := range c[implementation] {
		if suite.MatchID(id, cause.patterns...) {
			return cause.text
		}
	}
	return ""
}

// explained is one cause, with the failures that it explains in one report.
type explained struct {
	Name      string
	Level     conformance.Level // must, if any of the scenarios is
	Scenarios string
	Cause     string
}

func (c Causes) explain(r *conformance.Report, profile contract.Profile) (all []explained) {
	name := r.Implementation.Name
	// The scenario that was written for the fault says more than the one about its body.
	order := func(s result) string { return fmt.Sprint(s.Level, strings.Contains(s.ID, ".body-in.")) }
	for _, cause := range c[name] {
		failures := slice.Filter(r.Scenarios, func(s result) bool {
			return s.Profile == profile && wrongOrBroken(s) && c.Of(name, s.ID) == cause.text
		})
		slices.SortStableFunc(failures, func(a, b result) int { return strings.Compare(order(a), order(b)) })
		if len(failures) > 0 {
			all = append(all, explained{name, failures[0].Level, some(ids(failures), 2), cause.text})
		}
	}
	return all
}

// ReadCauses has the page and the Markdown explain failures. It warns of each
// report that has a must failure with no cause.
func (m *Matrix) ReadCauses(file string) (err error) {
	m.causes, err = ReadCauses(file)
	for _, c := range m.Reports {
		unexplained := slice.Filter(c.report.Scenarios, func(s result) bool {
			return s.Wrong() && s.Level == conformance.Must && m.causes.Of(c.Implementation.Name, s.ID) == ""
		})
		if len(unexplained) > 0 {
			m.Warnings = append(m.Warnings, c.File+": No cause is given for "+some(ids(unexplained), 5)+".")
		}
	}
	return err
}
