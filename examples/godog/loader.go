// Package godog is an example of a team that tests its loader with the kit's steps
// and its own. docs/godog.md describes it.
package godog

import (
	"context"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/skills"
)

// Loader stands for the team's loader. It has one rule of its own: drafts are left out.
type Loader struct{}

// Info claims the loading profile.
func (Loader) Info(context.Context) (contract.Info, error) {
	return contract.Info{Name: "ours", Profiles: []contract.Profile{contract.ProfileLoading}}, nil
}

// Load returns the skills in the request's folders.
func (Loader) Load(_ context.Context, req contract.LoadRequest) (result contract.LoadResult, _ error) {
	for _, s := range skills.LoadSkillsWith(skills.LoadSkillsOptions{Dirs: req.Dirs}).Skills {
		if !strings.HasPrefix(s.Description, "DRAFT") {
			skill := contract.Skill{Name: s.Name, Description: s.Description, Content: &s.Content}
			result.Skills = append(result.Skills, skill)
		}
	}
	return result, nil
}
