// Package probe measures the facts of an agent, by giving it skills made for the
// purpose and reading what it sends to a scripted model.
//
// Sizes are found by a search, which takes a launch for each step. It starts from
// the stored facts, so an agent that has not changed needs about eight launches.
package probe

import (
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
		stored:   facts.Of(a.Name),
		facts:    &facts.Agent{Format: facts.Format, Name: a.Name, Version: a.Version},
	}
	if p.stored == nil {
		p.stored = &facts.Agent{}
	}
	for _, step := range []func(context.Context) error{p.places, p.features, p.shapes, p.sizes, p.budget} {
		err := step(ctx)
		if err != nil {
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
	folder            func(*sandbox.Box) string // where to install it; nil for the agent's usual folder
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

func (s *skill) write(dir string) error {
	path := filepath.Join(dir, s.path)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, s.data, 0o644))
}

var errHidden = errors.New("it does not list a plain skill")

// isHidden reports whether a launch showed nothing, through a fault of the agent.
func isHidden(err error) bool { return errors.Is(err, errHidden) }

// launch installs skills beside a plain one, activates those that ask for it in
// turn, and returns the listing. If the plain one is missing, nothing was measured.
func (p *prober) launch(ctx context.Context, skills []*skill) (listing string, err error) {
	control := p.skill(edited(""))
	a := p.surveyor.Agent
	install := func(box *sandbox.Box) (err error) {
		for _, s := range append(slices.Clip(skills), control) {
			dir := a.SkillDir(box)
			if s.folder != nil {
				dir = s.folder(box)
			}
			err = errors.Join(err, s.write(dir))
		}
		return err
	}
	active := slices.DeleteFunc(slices.Clone(skills), func(s *skill) bool { return !s.activate })
	seen, err := p.surveyor.Observe(ctx, install, func(box *sandbox.Box, _ string) (turns [][]survey.Target) {
		for _, s := range active {
			turns = append(turns, []survey.Target{{Name: s.name, Location: filepath.Join(a.SkillDir(box), s.path)}})
		}
		return turns
	})
	if err != nil {
		return "", err
	}
	for i, s := range active {
		s.reply = seen.Replies[i][0]
	}
	listing = WithoutFileTree(seen.Listing)
	if !strings.Contains(listing, control.name) {
		return listing, errHidden
	}
	return listing, nil
}

var treeLine = lazy.Regexp(`(?m)^[^\n/]*(?:/|\.md)$`)

// WithoutFileTree removes from a request the lines that only name a file or a
// folder. Some agents show the workspace's tree, where a skill that they have
// dropped still has its name.
func WithoutFileTree(request string) string { return treeLine().ReplaceAllString(request, "") }

// places finds out where the agent looks.
func (p *prober) places(ctx context.Context) error {
	var skills []*skill
	var found []func()
	try := func(s *skill, then func()) { skills, found = append(skills, s), append(found, then) }
	at := func(path string) *skill { return p.skill(Sample{Path: path, Text: plainText}) }
	f := p.facts
	for _, folder := range candidateFolders(p.surveyor.Agent.Preset) {
		inProject, inHome := at("{n}/SKILL.md"), at("{n}/SKILL.md")
		inProject.folder = func(box *sandbox.Box) string { return filepath.Join(box.Workspace, folder) }
		inHome.folder = func(box *sandbox.Box) string { return filepath.Join(box.Home, folder) }
		try(inProject, func() { f.Folders = append(f.Folders, folder) })
		try(inHome, func() { f.UserFolders = append(f.UserFolders, folder) })
	}
	for depth := 1; depth <= facts.Deepest; depth++ {
		try(at(strings.Repeat("bed/", depth-1)+"{n}/SKILL.md"), func() { f.Depth = depth })
	}
	outer := at("{n}/SKILL.md")
	try(outer, func() {})
	try(at(outer.name+"/{n}/SKILL.md"), func() { f.Nested = true })
	try(at("{n}.md"), func() { f.Flat = true })

	listing, err := p.launch(ctx, skills)
	for i, s := range skills {
		if strings.Contains(listing, s.name) {
			found[i]()
		}
	}
	f.Listing.Descriptions = strings.Contains(listing, outer.description)
	p.takesArgs = strings.Contains(listing, `"args":`)
	return err
}

// candidateFolders returns the folders of an agent's own preset and of all the
// built-in ones, and the slips that people make of them.
func candidateFolders(own *agent.Preset) []string {
	folders := slices.Concat(own.Skills.Project, own.Skills.User, []string{"skills"})
	for _, name := range []string{own.Name, filepath.Base(own.Command[0])} {
		folders = append(folders, "."+name+"/skills", "."+name+"/skill")
	}
	for _, name := range agent.Names() {
		preset, err := agent.Load(name)
		if err == nil {
			folders = slices.Concat(folders, preset.Skills.Project, preset.Skills.User)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}
