// Command eino is the adapter for the skill backend of CloudWeGo's Eino.
//
// The backend takes one root, and leaves it to its caller to settle a clash
// between roots.
package main

import (
	"context"
	"encoding/json"
	"log"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/cloudwego/eino/adk/middlewares/skill"
)

type loaded struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Location    string `json:"location"`
	Content     string `json:"content"`
}

func main() {
	if err := serve("eino", einoVersion(), []string{"loading"}, map[string]method{"skills/load": load}); err != nil {
		log.Fatal(err)
	}
}

func load(params json.RawMessage) (any, error) {
	var request struct{ Dirs []string }
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, err
	}
	skills := []loaded{}
	for _, dir := range request.Dirs {
		found, refusal := loadRoot(context.Background(), dir)
		if refusal != nil {
			return map[string]any{"skills": []loaded{}, "error": refusal.Error()}, nil //nolint:nilerr // a refusal is a result
		}
		skills = append(skills, found...)
	}
	return map[string]any{"skills": skills}, nil
}

// loadRoot makes the calls of Eino's skill tool: List for the catalogue, and
// Get when the model picks a skill.
func loadRoot(ctx context.Context, dir string) ([]loaded, error) {
	backend, err := skill.NewBackendFromFilesystem(ctx, &skill.BackendFromFilesystemConfig{Backend: disk{}, BaseDir: dir})
	if err != nil {
		return nil, err
	}
	catalogue, err := backend.List(ctx)
	if err != nil {
		return nil, err
	}
	var skills []loaded
	for _, entry := range catalogue {
		picked, err := backend.Get(ctx, entry.Name)
		if err != nil {
			return nil, err
		}
		skills = append(skills, loaded{picked.Name, picked.Description, filepath.Join(picked.BaseDirectory, "SKILL.md"), picked.Content})
	}
	return skills, nil
}

func einoVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == "github.com/cloudwego/eino" {
				return strings.TrimPrefix(module.Version, "v")
			}
		}
	}
	return ""
}
