package consumer

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/pkg/contract"
)

// loader shares no code with the reference.
type loader struct{}

func (loader) Info(context.Context) (contract.Info, error) {
	return contract.Info{Name: "consumer", Profiles: []contract.Profile{contract.ProfileLoading}}, nil
}

var parts = regexp.MustCompile(`(?sm)\A---\r?\n(.*?)^---\r?$(.*)`)

func (loader) Load(_ context.Context, req contract.LoadRequest) (result contract.LoadResult, _ error) {
	for _, dir := range req.Dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			location := filepath.Join(dir, entry.Name(), "SKILL.md")
			data, _ := os.ReadFile(location)
			var fields struct{ Name, Description string }
			if m := parts.FindSubmatch(data); m != nil && yaml.Unmarshal(m[1], &fields) == nil && fields.Name != "" {
				result.Skills = append(result.Skills, contract.Skill{
					Name: fields.Name, Description: fields.Description, Location: location, Content: new(string(m[2])),
				})
			}
		}
	}
	return result, nil
}

func TestConformance(t *testing.T) { conformance.Test(t, loader{}) }
