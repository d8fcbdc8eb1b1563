package reference

import (
	"context"
	"encoding/base64"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/skillmd"
	"github.com/skilltck/conformance/pkg/skillpack"
	"github.com/skilltck/conformance/pkg/skills"
)

var (
	_ contract.Loader         = Implementation{}
	_ contract.ResourceReader = Implementation{}
)

// Load follows the open format's advice to clients: it mends what it can, and
// leaves out a skill that has no description to be chosen by.
func (Implementation) Load(_ context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
	opts := skillOptions(contract.Sources{Dirs: req.Dirs})
	opts.Lenient = true
	described := slices.DeleteFunc(skills.ListSkills(opts).Skills, func(s skills.SkillInfo) bool { return s.Description == "" })
	loaded := contractSkills(described)
	for i := range loaded {
		loaded[i].OptionalFields = optionalFields(loaded[i].Location)
	}
	return contract.LoadResult{Skills: loaded}, nil
}

// optionalFields reads the file again, since a listing keeps none of them.
func optionalFields(location string) *contract.OptionalFields {
	file, err := skillmd.Parser{Lenient: true, NoBody: true}.Read(location)
	if err != nil {
		return nil
	}
	fields := contract.OptionalFields{}
	for _, key := range []string{"license", "compatibility", "allowed-tools", "metadata"} {
		fields[key], _ = file.Field(key)
	}
	return &fields
}

// ReadResource serves the files that the skill tool lists, and no others.
func (Implementation) ReadResource(_ context.Context, req contract.ResourceRequest) (contract.ResourceData, error) {
	opts := skillOptions(contract.Sources{Dirs: req.Dirs})
	opts.Lenient = true
	skill := skills.LoadSkillsWith(opts).Skills[req.Name]
	i := slices.IndexFunc(skill.Files, func(file skillpack.Resource) bool { return file.Path == req.Path })
	if i < 0 {
		return contract.ResourceData{Error: fmt.Sprintf("the skill %q has no file %q", req.Name, req.Path)}, nil
	}
	data, err := os.ReadFile(skill.Resources[i])
	return contract.ResourceData{Base64: new(base64.StdEncoding.EncodeToString(data))}, err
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
