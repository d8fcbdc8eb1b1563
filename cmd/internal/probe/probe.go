// Package probe measures the facts of an agent, by giving it skills made for the
// purpose and reading what it sends to a scripted model.
//
// Sizes are found by a search, which takes a launch for each step. It starts from
// the stored facts, so an agent that has not changed needs about ten launches.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/cmd/internal/survey"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/sandbox"
)

// patience is the longest wait for an agent's next request.
const patience = 3 * time.Minute

// Measure returns the facts of an agent. A size that is within 1% of the stored
// one keeps the stored value, since the length of a temporary path counts in some.
func Measure(ctx context.Context, a *agent.Agent, sb *sandbox.Sandbox) (*facts.Agent, error) {
	p := &prober{
		surveyor: survey.Surveyor{Agent: a, Sandbox: sb, Timeout: patience},
		stored:   cmp.Or(facts.Of(a.Name), &facts.Agent{}),
		facts:    &facts.Agent{Format: facts.Format, Name: a.Name, Version: a.Version},
	}
	for _, step := range []func(context.Context) error{p.places, p.features, p.shapes, p.sizes, p.budget} {
		if err := step(ctx); err != nil {
			return nil, fmt.Errorf("cannot measure %s: %w", a.Name, err)
		}
	}
	p.facts.Keys = slices.Compact(slices.Sorted(slices.Values(p.facts.Keys)))
	return p.facts, nil
}

type prober struct {
	surveyor      survey.Surveyor
	stored, facts *facts.Agent
	made          int  // skills so far
	takesArgs     bool // the agent's first request offers a parameter "args"
}

// skill is a file to install, and what became of it.
type skill struct {
	name, description string // words that no other text holds
	path              string
	data              []byte
	folder            string // where to install it, if not in the agent's usual folder
	inHome            bool   // that folder is below HOME, and not the workspace
	activate          bool
	reply             string // what its activation brought
}

func (p *prober) skill(sample Sample) *skill {
	p.made++
	s := &skill{name: fmt.Sprintf("n%04dq", p.made), description: fmt.Sprintf("D%04dq.", p.made)}
	s.path, s.data = sample.Fill(s.name, s.description)
	if !strings.Contains(sample.Path, "{n}") { // the sample has a name of its own
		s.name = filepath.Dir(s.path)
	}
	return s
}

func (s *skill) location(a *agent.Agent, box *sandbox.Box) string {
	switch {
	case s.inHome:
		return filepath.Join(box.Home, s.folder, s.path)
	case s.folder != "":
		return filepath.Join(box.Workspace, s.folder, s.path)
	}
	return filepath.Join(a.SkillDir(box), s.path)
}

// observe installs skills, and activates those that ask for it in turn.
func (p *prober) observe(ctx context.Context, skills []*skill) (survey.Observation, error) {
	a := p.surveyor.Agent
	active := slices.DeleteFunc(slices.Clone(skills), func(s *skill) bool { return !s.activate })
	seen, err := p.surveyor.Observe(ctx, func(box *sandbox.Box) (err error) {
		for _, s := range skills {
			path := s.location(a, box)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, s.data, 0o644))
		}
		return err
	}, func(box *sandbox.Box, _ string) (turns [][]survey.Target) {
		for _, s := range active {
			turns = append(turns, []survey.Target{{Name: s.name, Location: s.location(a, box)}})
		}
		return turns
	})
	for i, replies := range seen.Replies {
		active[i].reply = replies[0]
	}
	seen.Listing = WithoutFileTree(seen.Listing)
	return seen, err
}

// errHidden says that a launch showed nothing, through a fault of the agent.
var errHidden = errors.New("it does not list a plain skill")

// launch observes skills beside a plain one, and returns the listing.
func (p *prober) launch(ctx context.Context, skills ...*skill) (listing string, err error) {
	control := p.skill(edited(""))
	seen, err := p.observe(ctx, append(slices.Clip(skills), control))
	if err == nil && !strings.Contains(seen.Listing, control.name) {
		err = errHidden
	}
	return seen.Listing, err
}

var treeLine = lazy.Regexp(`(?m)^[^\n/]*(?:/|\.md)$`)

// WithoutFileTree removes from a request the lines that only name a file or a
// folder. Some agents show the workspace's tree, where a skill that they have
// dropped still has its name.
func WithoutFileTree(request string) string { return treeLine().ReplaceAllString(request, "") }
