package reference

import (
	"context"
	"encoding/base64"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/skillmd"
	"github.com/skilltck/conformance/pkg/skillpack"
	"github.com/skilltck/conformance/pkg/skills"
)

// Load follows the open format's advice to clients: it mends what it can, and
// leaves out a skill that has no description to be chosen by.
func (Implementation) Load(_ context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
	loaded := contractSkills(skills.ListSkills(lenient(req.Dirs)).Skills)
	loaded = slices.DeleteFunc(loaded, func(s contract.Skill) bool { return s.Description == "" })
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
	skill := skills.LoadSkillsWith(lenient(req.Dirs)).Skills[req.Name]
	i := slices.IndexFunc(skill.Files, func(file skillpack.Resource) bool { return file.Path == req.Path })
	if i < 0 {
		return contract.ResourceData{Error: fmt.Sprintf("the skill %q has no file %q", req.Name, req.Path)}, nil
	}
	data, err := os.ReadFile(skill.Resources[i])
	return contract.ResourceData{Base64: new(base64.StdEncoding.EncodeToString(data))}, err
}

// List returns the inventory.
func (Implementation) List(_ context.Context, req contract.Sources) (contract.Inventory, error) {
	inventory := skills.ListSkills(skillOptions(req))
	skipped := make([]contract.Skip, len(inventory.Skipped))
	for i, skip := range inventory.Skipped {
		skipped[i] = contract.Skip{Location: skip.Location, Reason: string(skip.Reason)}
	}
	return contract.Inventory{Skills: contractSkills(inventory.Skills), Skipped: skipped}, nil
}

// Catalogue returns the skills that the filter keeps, and their prompt.
func (Implementation) Catalogue(_ context.Context, req contract.Sources) (contract.Catalogue, error) {
	source := skills.LoadSkillsWith(skillOptions(req))
	served := contractSkills(slices.Collect(maps.Values(source.Skills)))
	slices.SortFunc(served, func(a, b contract.Skill) int { return strings.Compare(a.Name, b.Name) })
	return contract.Catalogue{Skills: served, Prompt: source.Prompt()}, nil
}

// Activate calls the skill tool once.
func (Implementation) Activate(_ context.Context, req contract.ActivateRequest) (contract.Activation, error) {
	result := skills.LoadSkillsWith(skillOptions(req.Sources)).Tool.Execute(map[string]any{"name": req.Name})
	return contract.Activation{Output: result.Output, IsError: result.IsError}, nil
}

func lenient(dirs []string) skills.LoadSkillsOptions {
	return skills.LoadSkillsOptions{Dirs: dirs, Lenient: true, Logger: slog.New(slog.DiscardHandler)}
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
		list[i] = contract.Skill{
			Name: s.Name, Description: s.Description, Location: s.Location, Content: &s.Content, Origin: s.Origin,
		}
	}
	return list
}

// Validate calls a skill valid if doctor would find no error in it.
func (Implementation) Validate(_ context.Context, req contract.ValidateRequest) (contract.Validation, error) {
	// Opening the file would also find skill.md, on some systems.
	entries, _ := os.ReadDir(req.Dir)
	if !discover.HoldsSkill(entries) {
		return contract.Validation{Errors: []string{req.Dir + " holds no " + skillmd.FileName}}, nil
	}
	_, findings := skillmd.Validate(filepath.Join(req.Dir, skillmd.FileName))
	errs := slice.Filter(findings, func(f skillmd.Finding) bool { return f.Severity == diag.Error })
	return contract.Validation{Valid: len(errs) == 0, Errors: slice.Map(errs, skillmd.Finding.Error)}, nil
}
