package reference

import (
	"context"
	"log/slog"
	"slices"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/skills"
)

var _ contract.Loader = Implementation{}

// Load follows the open format's advice to clients: it mends what it can, and
// leaves out a skill that has no description to be chosen by.
func (Implementation) Load(_ context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
	opts := skillOptions(contract.Sources{Dirs: req.Dirs})
	opts.Lenient = true
	described := slices.DeleteFunc(skills.ListSkills(opts).Skills, func(s skills.SkillInfo) bool { return s.Description == "" })
	return contract.LoadResult{Skills: contractSkills(described)}, nil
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
