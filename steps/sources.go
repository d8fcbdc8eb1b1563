package steps

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/pkg/contract"
)

// sourceSteps say where the skills of a scenario come from.
func sourceSteps() []step {
	return []step{
		{`the roots {name}`, func(w *World, names string) error {
			dirs := []string{}
			for _, name := range splitList(names) {
				dir, err := w.path(name)
				if err != nil {
					return err
				}
				dirs = append(dirs, dir)
			}
			state[contract.Sources](w).Dirs = dirs
			return nil
		}},
		{`the data skills:`, addDataSkills},
		{`the filter:`, setFilter},
		{`the sample limit {int}`, func(w *World, limit int) error {
			state[contract.Sources](w).SampleLimit = limit
			return nil
		}},
	}
}

// sources returns what the Given steps chose. Unless they named roots, the one
// root is the fixture's folder.
func (w *World) sources() (contract.Sources, error) {
	sources := *state[contract.Sources](w)
	if sources.Dirs != nil {
		return sources, nil
	}
	root, err := w.path(".")
	sources.Dirs = []string{root}
	return sources, err
}

func addDataSkills(w *World, table *godog.Table) error {
	rows, err := records(table, "name", "description", "content", "resources", "base")
	sources := state[contract.Sources](w)
	for _, row := range rows {
		sources.Skills = append(sources.Skills, contract.DataSkill{
			Name: row["name"], Description: row["description"], Content: row["content"],
			Resources: splitList(row["resources"]), Base: row["base"],
		})
	}
	return err
}

func setFilter(w *World, table *godog.Table) error {
	rows, err := records(table, "name", "allowed")
	filter := map[string]bool{}
	for _, row := range rows {
		allowed, bad := strconv.ParseBool(row["allowed"])
		if bad != nil {
			err = errors.Join(err, fmt.Errorf("allowed is %q; write true or false", row["allowed"]))
		}
		filter[row["name"]] = allowed
	}
	state[contract.Sources](w).Filter = filter
	return err
}
