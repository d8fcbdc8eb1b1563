package probe

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/survey"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/llm"
)

// Request is an agent's first request.
type Request struct {
	llm.Conversation
	Skills agent.Folders // the folders whose skill it lists
}

// FirstRequest starts an agent whose preset may not yet say where its skills go,
// with a skill in each folder that might be the one.
func FirstRequest(ctx context.Context, a *agent.Agent, sb *sandbox.Sandbox) (Request, error) {
	p := &prober{}
	folders := candidateFolders(a.Preset)
	var inProject, inHome []*skill
	for range folders {
		inProject, inHome = append(inProject, p.skill(edited(""))), append(inHome, p.skill(edited("")))
	}
	install := func(box *sandbox.Box) (err error) {
		for i, folder := range folders {
			err = errors.Join(err, inProject[i].write(filepath.Join(box.Workspace, folder)),
				inHome[i].write(filepath.Join(box.Home, folder)))
		}
		return err
	}
	surveyor := survey.Surveyor{Agent: a, Sandbox: sb, Timeout: patience}
	seen, err := surveyor.Observe(ctx, install, func(*sandbox.Box, string) [][]survey.Target { return nil })
	if err != nil {
		return Request{}, fmt.Errorf("cannot show %s: %w", a.Name, err)
	}
	first, listing := Request{Conversation: seen.First}, WithoutFileTree(seen.Listing)
	for i, folder := range folders {
		if strings.Contains(listing, inProject[i].name) {
			first.Skills.Project = append(first.Skills.Project, folder)
		}
		if strings.Contains(listing, inHome[i].name) {
			first.Skills.User = append(first.Skills.User, folder)
		}
	}
	return first, nil
}
