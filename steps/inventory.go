package steps

import (
	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/pkg/contract"
)

var inventorySteps = []step{
	{`the skills are listed`, func(w *World) {
		inventory := ask(w, as[contract.Lister](w).List, w.chosen())
		w.found, w.skipped = &contract.LoadResult{Skills: inventory.Skills, Error: inventory.Error}, &inventory.Skipped
	}},
	{`nothing is skipped`, func(w *World) { w.skipsAre() }},
	{`only {name} is skipped, as {name}`, func(w *World, file, reason string) { w.skipsAre(file + ": " + reason) }},
	{`either the skill {name} is loaded, or only {name} is skipped, as {name}`, loadedOrSkipped},
	{`the skips are:`, func(w *World, table *godog.Table) {
		var want []string
		for _, row := range records(table, "location", "reason") {
			want = append(want, row["location"]+": "+row["reason"])
		}
		w.skipsAre(want...)
	}},
	{`the reasons for skipping are {name}`, func(w *World, want string) {
		var got []string
		for _, skip := range w.skips() {
			got = append(got, skip.Reason)
		}
		sameSet("the reasons", got, splitList(want))
	}},
	{`one of {name} is the skill {name}, and the rest are skipped as duplicates`, oneWins},
	{`the skill {name} has the origin {name}`, func(w *World, name, want string) {
		same("the origin", w.skill(name).Origin, want)
	}},
	{`the skill {name} is listed at {name}`, func(w *World, name, want string) {
		same("the location", w.relative(w.skill(name).Location), want)
	}},
	{`the skill {name} is listed with the content {text}`, hasBody},
	{`the skill {name} may be left out, with or without a skip`, mayBeLeftOut},
}

// skips fails for a refused listing, which must not pass as one with no skips.
func (w *World) skips() []contract.Skip {
	skips := earlier(w.skipped, "listed the skills")
	if w.found.Error != "" {
		failf("got the refusal %s, want an inventory", show(w.found.Error))
	}
	return skips
}

func (w *World) skipsAre(want ...string) {
	var got []string
	for _, skip := range w.skips() {
		got = append(got, w.relative(skip.Location)+": "+skip.Reason)
	}
	sameSet("the skips", got, want)
}

func loadedOrSkipped(w *World, name, file, reason string) {
	if w.loaded(name) {
		w.skipsAre()
	} else {
		w.skipsAre(file + ": " + reason)
	}
}

// oneWins leaves the choice of the winner to the implementation.
func oneWins(w *World, files, name string) {
	winner := w.relative(w.skill(name).Location)
	var want []string
	for _, file := range splitList(files) {
		if file != winner {
			want = append(want, file+": duplicate-name")
		}
	}
	w.skipsAre(want...)
}

// mayBeLeftOut allows any reason, since none of the four is made for this skip.
// It still fails a skill that is both loaded and skipped.
func mayBeLeftOut(w *World, name string) {
	if w.loaded(name) {
		w.skipsAre()
		return
	}
	w.leniency = "a skill with no description may be left out"
	for _, skip := range w.skips() {
		if got, want := w.relative(skip.Location), name+"/SKILL.md"; got != want {
			failf("the skips: got one of %s, want none but %q", show(got), want)
		}
	}
}
