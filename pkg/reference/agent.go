package reference

import (
	"context"
	"path/filepath"

	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/loop"
)

// skillFolder is the folder that the client guide suggests for every agent.
const skillFolder = ".agents/skills"

// Layout gives the folders in which the built-in loop is told to look.
func (Implementation) Layout(context.Context) (contract.AgentLayout, error) {
	return contract.AgentLayout{
		ProjectSkills: skillFolder, UserSkills: skillFolder, Reads: true, Invokes: true, KeepsAll: true,
	}, nil
}

// Converse runs the built-in loop in a temporary folder.
func (Implementation) Converse(ctx context.Context, req contract.AgentRequest) (contract.AgentResult, error) {
	dir, remove, err := scratch.Dir("skilltck-")
	if err != nil {
		return contract.AgentResult{}, err
	}
	defer remove()
	project, home := filepath.Join(dir, contract.AgentProject), filepath.Join(dir, contract.AgentHome)
	result := contract.AgentResult{Project: project, Home: home}
	if err := req.Write(project, home); err != nil {
		return result, err
	}
	model := func(_ context.Context, c llm.Conversation, _ llm.Options) (llm.Reply, error) {
		_, body, err := wire.Request{Format: wire.Chat, Conversation: c}.Encode()
		result.Requests = append(result.Requests, contract.ModelRequest{Body: string(body), News: wire.News(c)})
		if c.Turns() >= len(req.Turns) {
			return llm.Reply{Text: "Done."}, err
		}
		turn := req.Turns[c.Turns()]
		call := llm.NewCall("skill", map[string]any{"name": turn.Skill})
		if turn.Skill == "" {
			call = llm.NewCall("read", map[string]any{"path": req.Locate(turn.Path, project, home)})
		}
		return llm.Reply{Calls: []llm.Call{call}}, err
	}
	options := loop.Options{
		Model: llm.ProviderFunc(model), Prompt: req.Prompt, MaxTurns: len(req.Turns) + 1, Workspace: project,
		SkillDirs: []string{filepath.Join(project, skillFolder), filepath.Join(home, skillFolder)},
	}
	if req.Untrusted {
		options.SkillDirs = options.SkillDirs[1:]
	}
	if req.Invoke != "" {
		options.Activate = []string{req.Invoke}
	}
	_, err = loop.Run(ctx, options)
	return result, err
}
