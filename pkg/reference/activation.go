package reference

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/skills"
)

var _ contract.Activator = Implementation{}

// Catalogue returns the skills that the filter keeps, and their prompt.
func (Implementation) Catalogue(_ context.Context, req contract.Sources) (contract.Catalogue, error) {
	source := skills.LoadSkillsWith(skillOptions(req))
	served := slices.SortedFunc(maps.Values(source.Skills), func(a, b skills.SkillInfo) int { return strings.Compare(a.Name, b.Name) })
	return contract.Catalogue{Skills: contractSkills(served), Prompt: source.Prompt()}, nil
}

// Activate calls the skill tool once.
func (Implementation) Activate(_ context.Context, req contract.ActivateRequest) (contract.Activation, error) {
	result := skills.LoadSkillsWith(skillOptions(req.Sources)).Tool.Execute(map[string]any{"name": req.Name})
	return contract.Activation{Output: result.Output, IsError: result.IsError}, nil
}
