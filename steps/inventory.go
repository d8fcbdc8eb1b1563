package steps

import (
	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/contract"
)

var inventorySteps = []step{
	{`the skills are listed`, func(w *World) {
		inventory := ask(w, as[contract.Lister](w).List, w.chosen())
		w.found, w.skipped = &contract.LoadResult{Skills: inventory.Skills, Error: inventory.Error}, &inventory.Skipped
	}},
	{`nothing is skipped`, func(w *World) { w.skipsAre() }},
	{`only {name} is skipped, as {name}`, func(w *World, file, reason string) { w.skipsAre(file + ": " + reason) }},
	{`either the skill {name} is loaded, or only {name} is skipped, as {name}`, func(w *World, name, file, reason string) {
		if w.loaded(name) {
			w.skipsAre()
		} else {
			w.skipsAre(file + ": " + reason)
		}
	}},
	{`the skips are:`, func(w *World, table *godog.Table) {
		skip := func(row map[string]string) string { return row["location"] + ": " + row["reason"] }
		w.skipsAre(slice.Map(records(table, "location", "reason"), skip)...)
	}},
	{`the reasons for skipping are {name}`, func(w *World, want string) {
		got := slice.Map(w.skips(), func(skip contract.Skip) string { return skip.Reason })
		sameSet("the reasons", got, splitList(want))
	}},
	// This leaves the choice of the winner to the implementation.
	{`one of {name} is the skill {name}, and the rest are skipped as duplicates`, func(w *World, files, name string) {
		winner := w.relative(w.skill(name).Location)
		losers := slice.Filter(splitList(files), func(file string) bool { return file != winner })
		w.skipsAre(slice.Map(losers, func(file string) string { return file + ": duplicate-name" })...)
	}},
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
	got := slice.Map(w.skips(), func(s contract.Skip) string { return w.relative(s.Location) + ": " + s.Reason })
	sameSet("the skips", got, want)
}

// mayBeLeftOut allows any reason, since none of the four is made for this skip.
// It still fails a skill that is both loaded and skipped.
func mayBeLeftOut(w *World, name string) {
	if w.loaded(name) {
		w.skipsAre()
		return
	}
	w.Relaxed = "a skill with no description may be left out"
	for _, skip := range w.skips() {
		if got, want := w.relative(skip.Location), name+"/SKILL.md"; got != want {
			failf("the skips: got one of %s, want none but %q", show(got), want)
		}
	}
}
