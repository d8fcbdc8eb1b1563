package reference

import (
	"context"
	"errors"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/skillpack"
	"github.com/skilltck/conformance/pkg/skills"
)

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
	return contract.PackageResult{ID: pack.ID, SafeMode: &pack.SafeMode, Resources: resources(pack.Resources)}, nil
}

// PackageCatalogue implements [contract.PackageLoader], from the same catalogue
// that the skill tool uses.
func (Implementation) PackageCatalogue(_ context.Context, req contract.LoadRequest) (contract.PackageCatalogue, error) {
	catalogue := contract.PackageCatalogue{Skills: []contract.PackageEntry{}}
	for _, skill := range skills.LoadSkills(req.Dirs...).Skills {
		catalogue.Skills = append(catalogue.Skills, contract.PackageEntry{
			Name: skill.Name, SafeMode: skill.SafeMode, Resources: resources(skill.Files),
		})
	}
	return catalogue, nil
}

func resources(files []skillpack.Resource) []contract.Resource {
	var out []contract.Resource
	for _, resource := range files {
		out = append(out, contract.Resource{Path: resource.Path, Class: string(resource.Class)})
	}
	return out
}
