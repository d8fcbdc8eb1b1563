package steps

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/pkg/contract"
)

// Use adds the kit's steps to a plain godog suite. Call it in the suite's
// ScenarioInitializer. Each scenario gets a [World] with a temporary folder.
func Use(sc *godog.ScenarioContext, impl contract.Implementation) {
	Register(sc)
	sc.Before(func(ctx context.Context, _ *godog.Scenario) (context.Context, error) {
		dir, err := os.MkdirTemp("", "skilltck-")
		if err != nil {
			return ctx, err
		}
		w := NewWorld(ctx, impl, filetree.Real(dir)) // loaders may report real paths
		sc.After(func(ctx context.Context, _ *godog.Scenario, _ error) (context.Context, error) {
			return ctx, errors.Join(w.Close(), os.RemoveAll(dir))
		})
		return w.Context(ctx), nil
	})
}

// From returns the World in a step's context, or nil.
func From(ctx context.Context) *World {
	w, _ := ctx.Value(worldKey{}).(*World)
	return w
}

// WriteFile adds a file to the scenario, as the step "the file … holds exactly" does.
func (w *World) WriteFile(name, content string) error {
	return w.try(func() { w.write(name, content) })
}

// Skills returns the skills that the last step to load or list them found.
func (w *World) Skills() (skills []contract.Skill, err error) {
	err = w.try(func() { skills = w.skills() })
	return skills, err
}

// Requests returns what the agent sent to its model in its last launch: the first
// request, and then the one that answers each of the model's calls.
func (w *World) Requests() ([]contract.ModelRequest, error) {
	launches := w.agent.launches
	switch {
	case !w.agent.ran:
		return nil, errNoLaunch
	case len(launches) == 0:
		return nil, fmt.Errorf("%w its requests in this scenario", ErrUnobserved)
	}
	l := launches[len(launches)-1]
	if err := w.try(func() { l.request(l.last()) }); err != nil {
		return nil, err
	}
	return l.Requests, nil
}
