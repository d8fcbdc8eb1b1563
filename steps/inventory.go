package steps

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/pkg/contract"
)

// listed is the skips of the last listing, with locations as the scenario names them.
type listed struct {
	asked bool
	skips []contract.Skip
}

func inventorySteps() []step {
	return []step{
		{`the skills are listed`, listSkills},
		{`nothing is skipped`, func(w *World) error { return w.skipsAre(nil) }},
		{`only {name} is skipped, as {name}`, func(w *World, location, reason string) error {
			return w.skipsAre([]string{location + ": " + reason})
		}},
		{`either the skill {name} is loaded, or only {name} is skipped, as {name}`, func(w *World, name, location, reason string) error {
			if _, err := w.skill(name); err == nil {
				return w.skipsAre(nil)
			}
			return w.skipsAre([]string{location + ": " + reason})
		}},
		{`the skips are:`, func(w *World, table *godog.Table) error {
			rows, err := records(table, "location", "reason")
			if err != nil {
				return err
			}
			var want []string
			for _, row := range rows {
				want = append(want, row["location"]+": "+row["reason"])
			}
			return w.skipsAre(want)
		}},
		{`the reasons for skipping are {name}`, func(w *World, want string) error {
			skips, err := w.skips()
			if err != nil {
				return err
			}
			var got []string
			for _, skip := range skips {
				got = append(got, skip.Reason)
			}
			return sameSet("the reasons", got, splitList(want))
		}},
		{`one of {name} is the skill {name}, and the rest are skipped as duplicates`, oneWins},
		{`the skill {name} has the origin {name}`, func(w *World, name, want string) error {
			skill, err := w.skill(name)
			if err != nil {
				return err
			}
			return same("the origin", skill.Origin, want)
		}},
		{`the skill {name} is listed at {name}`, func(w *World, name, want string) error {
			skill, err := w.skill(name)
			if err != nil {
				return err
			}
			return same("the location", w.named(skill.Location), want)
		}},
		{`the skill {name} is listed with the content {text}`, hasBody},
		{`the skill {name} may be left out, with or without a skip`, mayBeLeftOut},
	}
}

func listSkills(w *World) error {
	sources, err := w.sources()
	if err != nil {
		return err
	}
	inventory, err := ask(w, contract.Lister.List, sources)
	w.setFound(inventory.Skills, inventory.Error)
	skips := slices.Clone(inventory.Skipped)
	for i := range skips {
		skips[i].Location = w.named(skips[i].Location)
	}
	*state[listed](w) = listed{true, skips}
	return err
}

// named is relative, for an implementation that may have resolved the links
// above the fixture, as the temporary folder has on some systems.
func (w *World) named(location string) string {
	if resolved, err := filepath.EvalSymlinks(w.dir); err == nil {
		if rest, ok := strings.CutPrefix(location, resolved+string(os.PathSeparator)); ok {
			location = filepath.Join(w.dir, rest)
		}
	}
	return w.relative(location)
}

// skips fails for a refused listing, which must not pass as one with no skips.
func (w *World) skips() ([]contract.Skip, error) {
	l := state[listed](w)
	if !l.asked {
		return nil, errors.New("no step has listed the skills yet")
	}
	if refusal := state[found](w).refusal; refusal != "" {
		return nil, failf("got the refusal %s, want an inventory", show(refusal))
	}
	return l.skips, nil
}

func (w *World) skipsAre(want []string) error {
	skips, err := w.skips()
	if err != nil {
		return err
	}
	var got []string
	for _, skip := range skips {
		got = append(got, skip.Location+": "+skip.Reason)
	}
	return sameSet("the skips", got, want)
}

// oneWins leaves the choice of the winner to the implementation.
func oneWins(w *World, files, name string) error {
	skill, err := w.skill(name)
	if err != nil {
		return err
	}
	var want []string
	for _, file := range splitList(files) {
		if file != w.named(skill.Location) {
			want = append(want, file+": duplicate-name")
		}
	}
	return w.skipsAre(want)
}

// mayBeLeftOut allows any reason, since none of the four is made for this skip.
// It still fails a skill that is both loaded and skipped.
func mayBeLeftOut(w *World, name string) error {
	skips, err := w.skips()
	if err != nil {
		return err
	}
	if _, missing := w.skill(name); missing == nil {
		return w.skipsAre(nil)
	}
	w.leniency = "a skill with no description may be left out"
	for _, skip := range skips {
		if want := name + "/SKILL.md"; skip.Location != want {
			return failf("the skips: got one of %s, want none but %q", show(skip.Location), want)
		}
	}
	return nil
}
