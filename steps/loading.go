package steps

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/pkg/contract"
)

func loadingSteps() []step {
	return append([]step{
		{`{int} valid skills`, writeManySkills},
		{`the skills are loaded`, loadSkills},
		{`loading them again gives the same skills`, loadsAlikeAgain},
		{`{int} skills are loaded`, func(w *World, want int) error {
			names, err := w.skillNames()
			if err != nil {
				return err
			}
			return same("the number of different skills", len(slices.Compact(slices.Sorted(slices.Values(names)))), want)
		}},
		{`every loaded skill has a name`, func(w *World) error {
			names, err := w.skillNames()
			if slices.Contains(names, "") {
				return failf("got the skills %s, want none with an empty name", show(names))
			}
			return err
		}},
		{`the skill {name} has one of the descriptions:`, hasOneDescriptionOf},
		{`the skill {name} has the body {text}`, hasBody},
		{`the skill {name} has the body:`, func(w *World, name string, doc *godog.DocString) error {
			want, err := expand(doc.Content)
			if err != nil {
				return err
			}
			return hasBody(w, name, want)
		}},
		{`the skill {name} was read from {name}`, wasReadFrom},
	}, optionalSteps()...)
}

func writeManySkills(w *World, count int) (err error) {
	for i := 1; i <= count && err == nil; i++ {
		name := fmt.Sprintf("skill-%d", i)
		err = w.writeSkill(name, name, "Describes "+name+".")
	}
	return err
}

func loadSkills(w *World) error {
	sources, err := w.sources()
	if err != nil {
		return err
	}
	result, err := ask(w, contract.Loader.Load, contract.LoadRequest{Dirs: sources.Dirs})
	w.setFound(result.Skills, result.Error)
	return err
}

// loadsAlikeAgain loads often enough that a winner left to chance shows itself.
func loadsAlikeAgain(w *World) error {
	const repeats = 12
	summary := func() (lines []string) {
		for _, skill := range state[found](w).skills {
			lines = append(lines, skill.Name+": "+skill.Description)
		}
		return lines
	}
	first, shown := summary(), w.requests
	for range repeats {
		if err := loadSkills(w); err != nil {
			return err
		}
		w.requests = shown // a failure's report needs the request only once
		if err := sameSet("the skills of a later load", summary(), first); err != nil {
			return err
		}
	}
	return nil
}

func hasOneDescriptionOf(w *World, name string, table *godog.Table) error {
	skill, err := w.skill(name)
	if err != nil {
		return err
	}
	var allowed []string
	for _, row := range table.Rows {
		allowed = append(allowed, row.Cells[0].Value)
	}
	if got := strings.TrimSpace(skill.Description); !slices.Contains(allowed, got) {
		return failf("the description: got %s, want one of %s", show(got), show(allowed))
	}
	return nil
}

// wasReadFrom takes any absolute path to the file, since a loader may resolve
// links, and the temporary folder is behind one on some systems.
func wasReadFrom(w *World, name, file string) error {
	skill, err := w.skill(name)
	if err != nil {
		return err
	}
	path, err := w.path(file)
	if err != nil {
		return err
	}
	want, err := os.Stat(path)
	if err != nil {
		return err
	}
	if got, err := os.Stat(skill.Location); err != nil || !filepath.IsAbs(skill.Location) || !os.SameFile(got, want) {
		return failf("the location: got %s, want the absolute path of %q", show(w.relative(skill.Location)), file)
	}
	return nil
}
