package check

import (
	"errors"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/scenario"
)

// Passes asks whether the shell command in the rule's Target exits 0 afterwards.
const Passes = "passes"

func init() {
	register(kind{
		name: Passes, verb: "pass", decide: findChecker,
		validate: func(r *scenario.Rule) error {
			_, err := shell.Parse(r.Target)
			return err
		},
		needs: func(r *scenario.Rule, needs *episode.Needs) { needs.Checkers = append(needs.Checkers, r.Target) },
	})
}

func findChecker(f *scenario.Finding, ep episode.Episode) error {
	checked, ok := ep.Checked[f.Rule.Target]
	if !ok {
		return errors.New("its command was not run")
	}
	conclude(f, checked.Passed, checked.Said)
	return nil
}
