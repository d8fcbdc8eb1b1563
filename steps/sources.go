package steps

import (
	"strconv"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/pkg/contract"
)

// sourceSteps say where the skills of a scenario come from.
var sourceSteps = []step{
	{`the roots {name}`, func(w *World, names string) {
		w.sources.Dirs = []string{}
		for _, name := range splitList(names) {
			w.sources.Dirs = append(w.sources.Dirs, w.path(name))
		}
	}},
	{`the data skills:`, func(w *World, table *godog.Table) {
		for _, row := range records(table, "name", "description", "content", "resources", "base") {
			w.sources.Skills = append(w.sources.Skills, contract.DataSkill{
				Name: row["name"], Description: row["description"], Content: row["content"],
				Resources: splitList(row["resources"]), Base: row["base"],
			})
		}
	}},
	{`the filter:`, func(w *World, table *godog.Table) {
		w.sources.Filter = map[string]bool{}
		for _, row := range records(table, "name", "allowed") {
			allowed, err := strconv.ParseBool(row["allowed"])
			if err != nil {
				errorf("allowed is %q; write true or false", row["allowed"])
			}
			w.sources.Filter[row["name"]] = allowed
		}
	}},
	{`the sample limit {int}`, func(w *World, limit int) { w.sources.SampleLimit = limit }},
}

// chosen returns the sources. Unless a step named roots, the one root is the fixture's folder.
func (w *World) chosen() contract.Sources {
	if w.sources.Dirs == nil {
		w.sources.Dirs = []string{w.path(".")}
	}
	return w.sources
}
