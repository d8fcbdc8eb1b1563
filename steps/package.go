package steps

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/pkg/contract"
)

// packageState is each package that the scenario loaded, in order, and the last
// catalogue.
type packageState struct {
	loaded    []contract.PackageResult
	catalogue *contract.PackageCatalogue
}

func packageSteps() []step {
	return []step{
		{`this package document is loaded:`, func(w *World, doc *godog.DocString) error {
			text, err := unescape(doc.Content)
			if err != nil {
				return err
			}
			return w.loadPackage(contract.PackageRequest{Text: text + "\n"})
		}},
		{`a package document with {text} is loaded`, func(w *World, more string) error {
			const least = "name: sorter\ndescription: Sorts seeds.\ninstructions: Sort the seeds by size.\n"
			return w.loadPackage(contract.PackageRequest{Text: least + more + "\n"})
		}},
		{`the folder {name} is loaded as a package`, func(w *World, name string) error {
			dir, err := w.path(name)
			if err != nil {
				return err
			}
			return w.loadPackage(contract.PackageRequest{Dir: dir})
		}},
		{`the package catalogue is loaded`, func(w *World) error {
			sources, err := w.sources()
			if err != nil {
				return err
			}
			catalogue, err := ask(w, contract.PackageLoader.PackageCatalogue, contract.LoadRequest{Dirs: sources.Dirs})
			state[packageState](w).catalogue = &catalogue
			return err
		}},

		{`the package has safe_mode (true|false)`, func(w *World, want string) error {
			packages, err := w.lastPackages(1)
			if err != nil {
				return err
			}
			return same("safe_mode", *packages[0].SafeMode, want == "true")
		}},
		{`the package has these resources:`, func(w *World, table *godog.Table) error {
			packages, err := w.lastPackages(1)
			if err != nil {
				return err
			}
			return sameResources(packages[0].Resources, table)
		}},
		{`the package is rejected`, func(w *World) error { return w.packageRejected("") }},
		{`the package is rejected, mentioning {text}`, (*World).packageRejected},
		{`the packages have one ID`, func(w *World) error {
			return w.comparePackageIDs(func(a, b string) bool { return a == b }, "one ID")
		}},
		{`the packages have different IDs`, func(w *World) error {
			return w.comparePackageIDs(func(a, b string) bool { return a != b }, "different IDs")
		}},
		{`in the catalogue {name} has safe_mode (true|false)`, func(w *World, name, want string) error {
			entry, err := w.packageEntry(name)
			if err != nil {
				return err
			}
			return same("the safe_mode of "+name, entry.SafeMode, want == "true")
		}},
		{`in the catalogue {name} has these resources:`, func(w *World, name string, table *godog.Table) error {
			entry, err := w.packageEntry(name)
			if err != nil {
				return err
			}
			return sameResources(entry.Resources, table)
		}},
	}
}

func (w *World) loadPackage(req contract.PackageRequest) error {
	result, err := ask(w, contract.PackageLoader.LoadPackage, req)
	if err == nil && result.Error == "" && (result.ID == "" || result.SafeMode == nil) {
		return errors.New("the answer must have either error, or id and safe_mode")
	}
	s := state[packageState](w)
	s.loaded = append(s.loaded, result)
	return err
}

// lastPackages returns the last n packages, which must all have been accepted.
func (w *World) lastPackages(n int) ([]contract.PackageResult, error) {
	loaded := state[packageState](w).loaded
	if len(loaded) < n {
		return nil, fmt.Errorf("the step needs %d loaded packages, and has %d", n, len(loaded))
	}
	loaded = loaded[len(loaded)-n:]
	for _, result := range loaded {
		if result.Error != "" {
			return nil, failf("got the error %s, want the package accepted", show(result.Error))
		}
	}
	return loaded, nil
}

func (w *World) packageRejected(part string) error {
	loaded := state[packageState](w).loaded
	if len(loaded) == 0 {
		return errors.New("no step has loaded a package yet")
	}
	last := loaded[len(loaded)-1]
	if last.Error == "" {
		return failf("got the package %s, want it rejected", show(last))
	}
	return mentions("the error", last.Error, part)
}

// comparePackageIDs checks each pair of the scenario's packages. IDs are only
// ever compared with each other, since the hash is the implementation's choice.
func (w *World) comparePackageIDs(ok func(a, b string) bool, want string) error {
	packages, err := w.lastPackages(max(len(state[packageState](w).loaded), 2))
	for i, a := range packages {
		for j, b := range packages[:i] {
			if !ok(a.ID, b.ID) {
				return failf("packages %d and %d: got %s and %s, want %s", j+1, i+1, show(b.ID), show(a.ID), want)
			}
		}
	}
	return err
}

func (w *World) packageEntry(name string) (contract.PackageEntry, error) {
	catalogue := state[packageState](w).catalogue
	if catalogue == nil {
		return contract.PackageEntry{}, errors.New("no step has loaded the package catalogue yet")
	}
	i := slices.IndexFunc(catalogue.Skills, func(entry contract.PackageEntry) bool { return entry.Name == name })
	if i < 0 {
		return contract.PackageEntry{}, failf("got the catalogue %s, want a skill named %q", show(catalogue.Skills), name)
	}
	return catalogue.Skills[i], nil
}

func sameResources(resources []contract.Resource, table *godog.Table) error {
	rows, err := records(table, "path", "class")
	if err != nil {
		return err
	}
	var got, want []string
	for _, resource := range resources {
		got = append(got, resource.Path+" ("+resource.Class+")")
	}
	for _, row := range rows {
		want = append(want, row["path"]+" ("+row["class"]+")")
	}
	return sameSet("the resources", got, want)
}
