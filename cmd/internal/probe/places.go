package probe

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/survey"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/llm"
)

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
