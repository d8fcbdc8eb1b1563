// Package reference is skilltck's own implementation of every profile. It only
// translates between [contract] and the packages that do the work.
package reference

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"

	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/version"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/loop"
	"github.com/skilltck/conformance/pkg/skillconfig"
	"github.com/skilltck/conformance/pkg/skillpack"
	"github.com/skilltck/conformance/pkg/skills"
)

// Implementation is the reference. Its zero value is ready to use.
type Implementation struct{}

// Info claims every profile.
func (Implementation) Info(context.Context) (contract.Info, error) {
	return contract.Info{Name: "skilltck-reference", Version: version.Number, Profiles: contract.AllProfiles()}, nil
}

// ParseConfig implements [contract.ConfigParser].
func (Implementation) ParseConfig(_ context.Context, req contract.ConfigRequest) (contract.ConfigResult, error) {
	var config *skillconfig.Config
	var rejection error
	switch {
	case req.Input == nil: // the specification's None, which Go's types keep from reaching skillconfig
		rejection = errors.New("got None in place of skill YAML or its path")
	case req.IsPath:
		config, _, rejection = skillconfig.Load(*req.Input, req.Env)
	default:
		config, _, rejection = skillconfig.Parse([]byte(*req.Input), req.Env)
	}
	if rejection != nil {
		return contract.ConfigResult{Error: rejection.Error()}, nil //nolint:nilerr // a rejection is a result
	}
	var result contract.ConfigResult
	dump, err := json.Marshal(config)
	if err == nil {
		err = json.Unmarshal(dump, &result.Config)
	}
	return result, err
}

// LoadPackage implements [contract.PackageLoader].
func (Implementation) LoadPackage(_ context.Context, req contract.PackageRequest) (contract.PackageResult, error) {
	var pack *skillpack.Package
	var err error
	if req.Dir != "" {
		pack, err = skillpack.Load(req.Dir)
	} else {
		pack, err = skillpack.Parse([]byte(req.Text))
	}
	if invalid, ok := errors.AsType[*skillpack.ValidationError](err); ok {
		return contract.PackageResult{Error: invalid.Error()}, nil
	}
	if err != nil {
		return contract.PackageResult{}, err
	}
	resources := slice.Map(pack.Resources, resource)
	return contract.PackageResult{ID: pack.ID, SafeMode: &pack.SafeMode, Resources: resources}, nil
}

// PackageCatalogue implements [contract.PackageLoader], from the same catalogue
// that the skill tool uses.
func (Implementation) PackageCatalogue(_ context.Context, req contract.LoadRequest) (contract.PackageCatalogue, error) {
	catalogue := contract.PackageCatalogue{Skills: []contract.PackageEntry{}}
	for _, skill := range skills.LoadSkills(req.Dirs...).Skills {
		catalogue.Skills = append(catalogue.Skills, contract.PackageEntry{
			Name: skill.Name, SafeMode: skill.SafeMode, Resources: slice.Map(skill.Files, resource),
		})
	}
	return catalogue, nil
}

func resource(file skillpack.Resource) contract.Resource {
	return contract.Resource{Path: file.Path, Class: string(file.Class)}
}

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
