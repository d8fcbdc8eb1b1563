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
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/llm"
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
	active := slice.Filter(skills, func(s *skill) bool { return s.activate })
	seen, err := p.surveyor.Observe(ctx, func(box *sandbox.Box) (err error) {
		for _, s := range skills {
			path := s.location(a, box)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, s.data, 0o644))
		}
		return err
	}, func(box *sandbox.Box, _ string) [][]survey.Target {
		return slice.Map(active, func(s *skill) []survey.Target {
			return []survey.Target{{Name: s.name, Location: s.location(a, box)}}
		})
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

// FirstRequest starts an agent whose preset may not yet say where its skills go, with a skill in
// each folder that might be the one. It returns the request, and the folders whose skill that lists.
func FirstRequest(ctx context.Context, a *agent.Agent, sb *sandbox.Sandbox) (llm.Conversation, agent.Folders, error) {
	p := &prober{surveyor: survey.Surveyor{Agent: a, Sandbox: sb, Timeout: patience}}
	skills := p.inEachFolder()
	seen, err := p.observe(ctx, skills)
	if err != nil {
		err = fmt.Errorf("cannot show %s: %w", a.Name, err)
	}
	return seen.First, listedFolders(seen.Listing, skills), err
}

// places finds out where the agent looks.
func (p *prober) places(ctx context.Context) error {
	at := func(path string) *skill { return p.skill(Sample{Path: path, Text: plainText}) }
	var deep []*skill
	for depth := range facts.Deepest {
		deep = append(deep, at(strings.Repeat("bed/", depth)+"{n}/SKILL.md"))
	}
	inFolders, outer, flat := p.inEachFolder(), at("{n}/SKILL.md"), at("{n}.md")
	nested := at(outer.name + "/{n}/SKILL.md")
	listing, err := p.launch(ctx, slices.Concat(inFolders, deep, []*skill{outer, nested, flat})...)

	f, folders := p.facts, listedFolders(listing, inFolders)
	f.Folders, f.UserFolders = folders.Project, folders.User
	for depth, s := range deep {
		if strings.Contains(listing, s.name) {
			f.Depth = depth + 1
		}
	}
	f.Nested, f.Flat = strings.Contains(listing, nested.name), strings.Contains(listing, flat.name)
	f.Listing.Descriptions = strings.Contains(listing, outer.description)
	p.takesArgs = strings.Contains(listing, `"args":`)
	return err
}

// inEachFolder returns a skill for each folder of the agent's own preset and of all the
// built-in ones, and for the slips that people make of them, in the project and below HOME.
func (p *prober) inEachFolder() (skills []*skill) {
	own := p.surveyor.Agent.Preset
	folders := slices.Concat(own.Skills.Project, own.Skills.User, []string{"skills"})
	for _, name := range []string{own.Name, filepath.Base(own.Command[0])} {
		folders = append(folders, "."+name+"/skills", "."+name+"/skill")
	}
	for _, name := range agent.Names() {
		if preset, err := agent.Load(name); err == nil {
			folders = slices.Concat(folders, preset.Skills.Project, preset.Skills.User)
		}
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		inProject, inHome := p.skill(edited("")), p.skill(edited(""))
		inProject.folder, inHome.folder, inHome.inHome = folder, folder, true
		skills = append(skills, inProject, inHome)
	}
	return skills
}

func listedFolders(listing string, skills []*skill) (found agent.Folders) {
	for _, s := range skills {
		if listed := strings.Contains(listing, s.name); listed && s.inHome {
			found.User = append(found.User, s.folder)
		} else if listed {
			found.Project = append(found.Project, s.folder)
		}
	}
	return found
}
