package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/digest"
	"github.com/skilltck/conformance/internal/base/version"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/provider"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge/internal/runner"
	"github.com/skilltck/conformance/judge/internal/store"
	"github.com/skilltck/conformance/llm"
)

const defaultTurns = 30

// Agent names what played the episodes.
type Agent struct {
	Name    string `json:"name"`    // "builtin", or the name in a preset
	Version string `json:"version"` // for the built-in loop, that of skilltck
	// Translated is set if the gateway translated calls of this run, in place of passing them on.
	Translated bool `json:"translated,omitempty"`
}

// nameAgent reads Options.Agent. It starts nothing, and needs no agent to be installed.
func (s *session) nameAgent() (err error) {
	switch {
	case s.Agent == "":
	case strings.EqualFold(s.Agent, agent.BuiltinName):
		s.agent = &Agent{Name: agent.BuiltinName, Version: version.Number}
	default:
		s.preset, err = agent.Load(s.Agent)
		if err != nil {
			return err
		}
		s.agent = &Agent{Name: s.preset.Name}
		if s.preset.Package != nil {
			s.agent.Version = s.preset.Package.Version
		}
	}
	return nil
}

// open chooses the runner. What would make every episode fail is found here,
// before anything is paid for.
func (s *session) open(ctx context.Context, suite *Suite) error {
	if err := s.fits(suite); err != nil {
		return err
	}
	var live runner.Runner
	if s.agent != nil && s.model.live != nil {
		driver, err := s.driver(ctx)
		if err != nil {
			return err
		}
		confined, err := sandbox.New(ctx, sandbox.Options{Mode: s.Sandbox, AllowNetwork: s.AllowNetwork})
		if err != nil {
			return err
		}
		live = runner.Agent{Driver: driver, Sandbox: confined, Library: s.library, Persona: s.asker(s.Judge, s.judge)}
	}
	s.runner = s.runnerOver(live)
	return nil
}

// fits refuses a suite that was loaded for the other kind of run. It would give
// the agent no files, or a text run checks that it cannot make.
func (s *session) fits(suite *Suite) error {
	for _, sc := range suite.Scenarios {
		if sc.NotRun == nil && (sc.Setup != nil) != (s.agent != nil) {
			return errors.New("set Options.Agent and LoadOptions.Agent together, on a suite that comes from Load")
		}
	}
	return nil
}

// runnerOver puts the recordings, if there are any, over an agent's runner, which may be nil.
func (s *session) runnerOver(live runner.Runner) runner.Runner {
	switch {
	case s.agent == nil:
		return runner.Answer{Model: s.asker(s.Model, s.model), Persona: s.asker(s.Judge, s.judge)}
	case s.model.store == nil:
		return live
	}
	identity := []any{s.model.recordings.Name, s.Model.Name, s.AllowNetwork, s.agent.Name}
	if s.preset != nil {
		identity = append(identity, s.preset.Digest)
	} else {
		identity = append(identity, s.MaxTokens)
	}
	recorded := store.Episodes{Store: s.model.store, Live: live, Identity: identity, Library: s.library}
	recorded.Persona = []any{s.judge.recordings.Name, s.Judge.Name}
	if s.preset != nil {
		recorded.Released = append(slices.Clone(identity[:len(identity)-1]), s.preset.ReleasedDigest())
	}
	if s.model.live != nil {
		conditions, _ := s.library.Remember("conditions", s.conditions) // it cannot fail
		recorded.Origin = &store.Origin{
			Endpoint: digest.Short(s.model.recordings.Endpoint), Version: s.agent.Version, Conditions: conditions,
		}
	}
	return recorded
}

func (s *session) driver(ctx context.Context) (runner.Driver, error) {
	if s.preset == nil {
		options := llm.Options{Model: s.Model.Name, MaxTokens: s.MaxTokens}
		return runner.Builtin{Provider: s.Budget.limit(s.model.turns()), Options: options}, nil
	}
	route, err := s.route(s.model.turns())
	if err != nil {
		return nil, fmt.Errorf("%s cannot use the model %s: %w", s.preset.Name, s.Model.label(), err)
	}
	found, err := agent.Select(ctx, []string{s.Agent})
	if err != nil {
		return nil, err
	}
	s.agent.Version = found[0].Version
	return runner.Program{Agent: found[0], Route: route, Spend: s.Budget.spend}, nil
}

// route says how the gateway reaches the model. It passes an agent's calls on to one
// of our own providers that speaks their format, and translates all others.
func (s *session) route(p llm.Provider) (gateway.Route, error) {
	route := gateway.Route{
		Format: wire.Format(s.preset.Wire), Provider: p, Model: s.Model.Name, AllowNetwork: s.AllowNetwork,
		Translated: sync.OnceFunc(func() { s.agent.Translated = true }),
		Paid:       func(u llm.Usage) { s.Budget.charge(s.Model.Name, u) },
	}
	if server, ours := p.(*provider.HTTP); ours {
		if route.Model == "" {
			return route, errors.New("an agent needs the model's full name")
		}
		route.Upstream = server.Upstream(route.Format)
	}
	return route, nil
}
