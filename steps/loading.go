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

var loadingSteps = []step{
	{`{int} valid skills`, func(w *World, count int) {
		for i := range count {
			name := fmt.Sprintf("skill-%d", i+1)
			w.writeSkill(name, name)
		}
	}},
	{`the skills are loaded`, func(w *World) { w.found = new(w.load(w.chosen().Dirs)) }},
	{`loading them again gives the same skills`, loadsAlikeAgain},
	{`{int} skills are loaded`, func(w *World, want int) {
		same("the number of different skills", distinct(w.skillNames()), want)
	}},
	{`every loaded skill has a name`, func(w *World) {
		if w.loaded("") {
			failf("got the skills %s, want none with an empty name", show(w.skillNames()))
		}
	}},
	{`the skill {name} has one of the descriptions:`, func(w *World, name string, table *godog.Table) {
		var allowed []string
		for _, row := range table.Rows {
			allowed = append(allowed, row.Cells[0].Value)
		}
		if got := strings.TrimSpace(w.skill(name).Description); !slices.Contains(allowed, got) {
			failf("the description: got %s, want one of %s", show(got), show(allowed))
		}
	}},
	{`the skill {name} has the body {text}`, hasBody},
	{`the skill {name} has the body:`, func(w *World, name string, doc *godog.DocString) {
		hasBody(w, name, expand(doc.Content))
	}},
	{`the skill {name} was read from {name}`, wasReadFrom},
}

func (w *World) load(dirs []string) contract.LoadResult {
	return ask(w, as[contract.Loader](w).Load, contract.LoadRequest{Dirs: dirs})
}

// loadsAlikeAgain loads often enough that a winner left to chance shows itself.
func loadsAlikeAgain(w *World) {
	const repeats = 12
	summary := func(skills []contract.Skill) (lines []string) {
		for _, skill := range skills {
			lines = append(lines, skill.Name+": "+skill.Description)
		}
		return lines
	}
	first := summary(w.skills())
	for range repeats {
		w.aside(func() { sameSet("the skills of a later load", summary(w.load(w.chosen().Dirs).Skills), first) })
	}
}

// wasReadFrom takes any absolute path to the file, since a loader may resolve
// links, and the temporary folder is behind one on some systems.
func wasReadFrom(w *World, name, file string) {
	location := w.skill(name).Location
	want := must(os.Stat(w.path(file)))
	if got, err := os.Stat(location); err != nil || !filepath.IsAbs(location) || !os.SameFile(got, want) {
		failf("the location: got %s, want the absolute path of %q", show(w.relative(location)), file)
	}
}
