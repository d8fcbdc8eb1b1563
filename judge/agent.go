package judge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/version"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/run"
)

const (
	defaultTurns = 30
	triggerTurns = 3
)

// Agent names what played the episodes.
type Agent struct {
	Name    string `json:"name"`    // "builtin", or the name in a preset
	Version string `json:"version"` // for the built-in loop, that of skilltck
}

// What an agent needs of a client beyond [Client]. The clients of packages
// anthropic and openai can converse and be an upstream; that of replay is an archive.
type (
	converser interface {
		Converse(model string, maxTokens int) wire.Model
	}
	upstream interface {
		Upstream(format wire.Format) (gateway.Upstream, error)
	}
	archive interface {
		Archive() (dir, name, endpoint string, live Client)
		Peek() Client
	}
)

// nameAgent reads Options.Agent. It starts nothing, and needs no agent to be installed.
func (s *session) nameAgent() (err error) {
	switch {
	case s.Agent == "":
	case strings.EqualFold(s.Agent, agent.BuiltinName):
		s.agent = &Agent{agent.BuiltinName, version.Number}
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
	if s.agent == nil {
		s.runner = run.Answer{Model: s.asker(s.Model)}
		return nil
	}
	recordings, recorded := s.Model.Client.(archive)
	if !recorded {
		var err error
		s.runner, err = s.liveRunner(ctx, s.Model.Client)
		return err
	}
	runner := s.recordedRunner(recordings)
	if _, _, _, live := recordings.Archive(); live != nil {
		var err error
		runner.Live, err = s.liveRunner(ctx, live)
		if err != nil {
			return err
		}
		runner.Origin.Version = s.agent.Version
	}
	s.runner = runner
	return nil
}

// fits refuses a suite that was loaded for the other kind of run. It would give
// the agent no files, or a text run checks that it cannot make.
func (s *session) fits(suite *Suite) error {
	for _, scenario := range suite.Scenarios {
		if scenario.NotRun == nil && (scenario.stage != nil) != (s.agent != nil) {
			return errors.New("set Options.Agent and LoadOptions.Agent together, on a suite that comes from Load")
		}
	}
	return nil
}

// recordedRunner gives the runner that replays, with nothing live behind it yet.
func (s *session) recordedRunner(recordings archive) *run.Recorded {
	dir, name, endpoint, live := recordings.Archive()
	identity := []any{name, s.Model.Name, s.AllowNetwork, s.agent.Name}
	if s.preset != nil {
		identity = append(identity, s.preset.Digest)
	} else {
		identity = append(identity, s.MaxTokens)
	}
	runner := &run.Recorded{Dir: dir, Identity: identity, Library: s.library}
	if live != nil {
		runner.Origin = &run.Origin{Endpoint: ask.Digest(endpoint), Version: s.agent.Version}
	}
	return runner
}

func (s *session) liveRunner(ctx context.Context, client Client) (run.Runner, error) {
	spend := func() error { return nil }
	if l, ok := client.(limited); ok {
		client, spend = l.client, l.budget.spend
	}
	driver, err := s.driver(ctx, client, spend)
	if err != nil {
		return nil, err
	}
	confined, err := sandbox.New(ctx, sandbox.Options{Mode: s.Sandbox, AllowNetwork: s.AllowNetwork})
	return run.Agent{Driver: driver, Sandbox: confined, Library: s.library}, err
}

func (s *session) driver(ctx context.Context, client Client, spend func() error) (run.Driver, error) {
	if s.preset == nil {
		model, ok := client.(converser)
		if !ok {
			return nil, fmt.Errorf("the built-in loop needs a model that can call tools, and %s cannot: use anthropic:MODEL or openai:MODEL", s.Model.label())
		}
		return run.Builtin{Model: model.Converse(s.Model.Name, s.MaxTokens), Spend: spend}, nil
	}
	route, err := s.route(client)
	if err != nil {
		return nil, fmt.Errorf("%s cannot use the model %s: %w", s.preset.Name, s.Model.label(), err)
	}
	found, err := agent.Select(ctx, []string{s.Agent})
	if err != nil {
		return nil, err
	}
	s.agent.Version = found[0].Version
	return run.Program{Agent: found[0], Route: route, Spend: spend}, nil
}

// route refuses a model that does not speak the agent's wire format, since the
// gateway never translates.
func (s *session) route(client Client) (gateway.Route, error) {
	route := gateway.Route{Format: wire.Format(s.preset.Wire), Model: s.Model.Name, AllowNetwork: s.AllowNetwork}
	provider, ok := client.(upstream)
	switch {
	case route.Format == wire.Gemini:
		return route, errors.New("no provider speaks Gemini's format, so this agent is for certify and compare only")
	case !ok:
		return route, errors.New("an agent needs a model behind an API: use anthropic:MODEL or openai:MODEL")
	case route.Model == "":
		return route, errors.New("an agent needs the model's full name")
	}
	var err error
	route.Upstream, err = provider.Upstream(route.Format)
	if only := route.Upstream.Agent; err == nil && only != "" && (only != s.preset.Name || s.preset.Dir != "") {
		return route, fmt.Errorf("its subscription is for --agent %s only: use an API key", only)
	}
	return route, err
}
