package steps

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/pkg/contract"
)

// Use adds the kit's steps to a plain godog suite. Call it in the suite's
// ScenarioInitializer. Each scenario gets a [World] with a temporary folder.
func Use(sc *godog.ScenarioContext, impl contract.Implementation) {
	Register(sc)
	sc.Before(func(ctx context.Context, _ *godog.Scenario) (context.Context, error) {
		dir, err := os.MkdirTemp("", "skilltck-")
		if err == nil {
			dir, err = filepath.EvalSymlinks(dir) // loaders may report real paths
		}
		if err != nil {
			return ctx, err
		}
		return NewWorld(ctx, impl, dir).Context(ctx), nil
	})
	sc.After(func(ctx context.Context, _ *godog.Scenario, _ error) (context.Context, error) {
		w := From(ctx)
		if w == nil {
			return ctx, nil
		}
		return ctx, errors.Join(w.Close(), os.RemoveAll(w.dir))
	})
}

// From returns the World in a step's context, or nil.
func From(ctx context.Context) *World {
	w, _ := ctx.Value(worldKey{}).(*World)
	return w
}

// WriteFile adds a file to the scenario, as the step "the file … holds exactly" does.
func (w *World) WriteFile(name, content string) error { return w.write(name, content) }

// Skills returns the skills that the last step to load or list them found.
func (w *World) Skills() ([]contract.Skill, error) {
	_, err := w.skillNames()
	return state[found](w).skills, err
}

// Requests returns what the agent sent to its model in its last launch: the first
// request, and then the one that answers each of the model's calls.
func (w *World) Requests() ([]contract.ModelRequest, error) {
	run := state[agentRun](w)
	switch {
	case run.unobserved:
		return nil, fmt.Errorf("%w its requests in this scenario", ErrUnobserved)
	case len(run.launches) == 0:
		return nil, errors.New("no step has run the agent")
	}
	last := run.launches[len(run.launches)-1]
	if err := last.reaches(last.turns); err != nil {
		return nil, err
	}
	return last.Requests, nil
}
