package reference

import (
	"context"
	"log/slog"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/skills"
)

var _ contract.Loader = Implementation{}

// Load returns the skills of the inventory.
func (Implementation) Load(_ context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
	inventory := skills.ListSkills(skillOptions(contract.Sources{Dirs: req.Dirs}))
	return contract.LoadResult{Skills: contractSkills(inventory.Skills)}, nil
}

func skillOptions(sources contract.Sources) skills.LoadSkillsOptions {
	opts := skills.LoadSkillsOptions{
		Dirs: sources.Dirs, Filter: sources.Filter, SampleLimit: sources.SampleLimit,
		Logger: slog.New(slog.DiscardHandler),
	}
	for _, s := range sources.Skills {
		opts.Skills = append(opts.Skills, skills.SkillDef{
			Name: s.Name, Description: s.Description, Content: s.Content, Resources: s.Resources, Base: s.Base,
		})
	}
	return opts
}

func contractSkills(infos []skills.SkillInfo) []contract.Skill {
	list := make([]contract.Skill, len(infos))
	for i, s := range infos {
		list[i] = contract.Skill{Name: s.Name, Description: s.Description, Location: s.Location, Content: &s.Content, Origin: s.Origin}
	}
	return list
}
