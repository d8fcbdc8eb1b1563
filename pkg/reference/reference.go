// Package reference is skilltck's own implementation of every profile. It only
// translates between [contract] and the packages that do the work.
package reference

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/skilltck/conformance/internal/base/version"
	"github.com/skilltck/conformance/pkg/contract"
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
