package steps

import (
	"slices"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/contract"
)

var packageSteps = []step{
	{`this package document is loaded:`, func(w *World, doc *godog.DocString) {
		w.loadPackage(contract.PackageRequest{Text: unescape(doc.Content) + "\n"})
	}},
	{`a package document with {text} is loaded`, func(w *World, more string) {
		const least = "name: sorter\ndescription: Sorts seeds.\ninstructions: Sort the seeds by size.\n"
		w.loadPackage(contract.PackageRequest{Text: least + more + "\n"})
	}},
	{`the folder {name} is loaded as a package`, func(w *World, name string) {
		w.loadPackage(contract.PackageRequest{Dir: w.path(name)})
	}},
	{`the package catalogue is loaded`, func(w *World) {
		req := contract.LoadRequest{Dirs: w.chosen().Dirs}
		w.catalogue = new(ask(w, as[contract.PackageLoader](w).PackageCatalogue, req))
	}},

	{`the package has safe_mode (true|false)`, func(w *World, want string) {
		same("safe_mode", *accepted(w.lastPackage()).SafeMode, want == "true")
	}},
	{`the package has these resources:`, func(w *World, table *godog.Table) {
		sameResources(accepted(w.lastPackage()).Resources, table)
	}},
	{`the package is rejected`, func(w *World) { packageRejected(w, "") }},
	{`the package is rejected, mentioning {text}`, packageRejected},
	{`the packages have one ID`, func(w *World) { w.comparePackageIDs(true, "one ID") }},
	{`the packages have different IDs`, func(w *World) { w.comparePackageIDs(false, "different IDs") }},
	{`in the catalogue {name} has safe_mode (true|false)`, func(w *World, name, want string) {
		same("the safe_mode of "+name, w.packageEntry(name).SafeMode, want == "true")
	}},
	{`in the catalogue {name} has these resources:`, func(w *World, name string, table *godog.Table) {
		sameResources(w.packageEntry(name).Resources, table)
	}},
}

func (w *World) loadPackage(req contract.PackageRequest) {
	result := ask(w, as[contract.PackageLoader](w).LoadPackage, req)
	if result.Error == "" && (result.ID == "" || result.SafeMode == nil) {
		errorf("the answer must have either error, or id and safe_mode")
	}
	w.packages = append(w.packages, result)
}

func (w *World) lastPackage() contract.PackageResult {
	if len(w.packages) == 0 {
		errorf("no step has loaded a package yet")
	}
	return w.packages[len(w.packages)-1]
}

func accepted(result contract.PackageResult) contract.PackageResult {
	if result.Error != "" {
		failf("got the error %s, want the package accepted", show(result.Error))
	}
	return result
}

func packageRejected(w *World, part string) {
	last := w.lastPackage()
	if last.Error == "" {
		failf("got the package %s, want it rejected", show(last))
	}
	mentions("the error", last.Error, part)
}

// comparePackageIDs checks each pair of the scenario's packages. IDs are only
// ever compared with each other, since the hash is the implementation's choice.
func (w *World) comparePackageIDs(equal bool, want string) {
	if len(w.packages) < 2 {
		errorf("the step needs 2 loaded packages, and has %d", len(w.packages))
	}
	for i, a := range w.packages {
		for j, b := range w.packages[:i] {
			if (accepted(b).ID == accepted(a).ID) != equal {
				failf("packages %d and %d: got %s and %s, want %s", j+1, i+1, show(b.ID), show(a.ID), want)
			}
		}
	}
}

func (w *World) packageEntry(name string) contract.PackageEntry {
	entries := earlier(w.catalogue, "loaded the package catalogue").Skills
	i := slices.IndexFunc(entries, func(entry contract.PackageEntry) bool { return entry.Name == name })
	if i < 0 {
		failf("got the catalogue %s, want a skill named %q", show(entries), name)
	}
	return entries[i]
}

func sameResources(resources []contract.Resource, table *godog.Table) {
	got := slice.Map(resources, func(r contract.Resource) string { return r.Path + " (" + r.Class + ")" })
	described := func(row map[string]string) string { return row["path"] + " (" + row["class"] + ")" }
	want := slice.Map(records(table, "path", "class"), described)
	sameSet("the resources", got, want)
}
