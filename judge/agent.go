package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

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

// Agent names what played the episodes.
type Agent struct {
	Name    string `json:"name"`    // "builtin", or the name in a preset
	Version string `json:"version"` // for the built-in loop, that of skilltck
	// Translated is set if the gateway translated calls of this run, in place of passing them on.
	Translated bool `json:"translated,omitempty"`
}

// nameAgent reads Options.Agent. It starts nothing, and needs no agent to be installed.
func nameAgent(name string) (*Agent, *agent.Preset, error) {
	if strings.EqualFold(name, agent.BuiltinName) {
		return &Agent{Name: agent.BuiltinName, Version: version.Number}, nil, nil
	}
	preset, err := agent.Load(name)
	if err != nil {
		return nil, nil, err
	}
	return &Agent{Name: preset.Name, Version: cmp.Or(preset.Package, new(agent.Package)).Version}, preset, nil
}

// open chooses the runner. What would make every episode fail is found here,
// before anything is paid for.
func (s *session) open(ctx context.Context, suite *Suite) error {
	if err := s.fits(suite); err != nil {
		return err
	}
	var live runner.Runner
	if s.agent != nil && s.model.Live != nil {
		driver, err := s.driver(ctx)
		if err != nil {
			return err
		}
		confined, err := sandbox.New(ctx, sandbox.Options{Mode: s.Sandbox, AllowNetwork: s.AllowNetwork})
		if err != nil {
			return err
		}
		live = runner.Agent{Driver: driver, Sandbox: confined, Library: s.library, Persona: s.asker(s.judge)}
	}
	s.runner = s.runnerOver(live)
	return nil
}

// fits refuses a suite that was loaded for another kind of run. It would give
// the agent no files, or a text run checks that it cannot make.
func (s *session) fits(suite *Suite) error {
	if suite.Against != "" && s.Arm != "" {
		return errors.New("a run against a git ref needs both arms")
	}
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
		return runner.Answer{Model: s.asker(s.model), Persona: s.asker(s.judge)}
	case s.model.store == nil:
		return live
	}
	identity := func(last any) []any { return []any{s.model.Name, s.Model.Name, s.AllowNetwork, s.agent.Name, last} }
	recorded := store.Episodes{
		Store: s.model.store, Live: live, Library: s.library,
		Identity: identity(s.MaxTokens), Released: identity(s.MaxTokens), Persona: []any{s.judge.Name, s.Judge.Name},
	}
	if s.preset != nil {
		recorded.Identity, recorded.Released = identity(s.preset.Digest), identity(s.preset.ReleasedDigest())
	}
	if s.model.Live != nil {
		conditions, _ := s.library.Remember("conditions", s.conditions) // it cannot fail
		recorded.Origin = &store.Origin{
			Endpoint: digest.Short(s.model.Endpoint), Version: s.agent.Version, Conditions: conditions,
		}
	}
	return recorded
}

func (s *session) driver(ctx context.Context) (runner.Driver, error) {
	var model llm.Provider = clientProvider{Client: s.model.Live, agent: true}
	if whole, ok := s.model.Live.(ProviderClient); ok {
		model = whole.Provider
	}
	if s.preset == nil {
		options := llm.Options{Model: s.Model.Name, MaxTokens: s.MaxTokens}
		return runner.Builtin{Provider: s.limited(s.model, model), Options: options}, nil
	}
	route := gateway.Route{
		Provider: model, Model: s.Model.Name, AllowNetwork: s.AllowNetwork,
		Paid: func(usage llm.Usage) { s.pay(s.model, usage) },
	}
	// The gateway passes calls on to one of our own providers that speaks their format, and translates all others.
	if server, ours := model.(*provider.HTTP); ours {
		if route.Model == "" {
			return nil, fmt.Errorf("%s cannot use the model %s: an agent needs the model's full name",
				s.preset.Name, s.Model.label())
		}
		route.Upstream = server.Upstream(wire.Format(s.preset.Wire))
	}
	found, err := agent.Select(ctx, []string{s.Agent})
	if err != nil {
		return nil, err
	}
	s.agent.Version = found[0].Version
	return runner.Program{Agent: found[0], Route: route, Spend: s.Budget.spend}, nil
}
