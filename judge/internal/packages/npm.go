package packages

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/judge/episode"
)

// ownNPM is fetched first where the user's npm cannot refuse a dependency on a URL.
const ownNPM = "npm@11.19.1"

var npmFlags = []string{"--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"}

func (s *Set) addNPM(ctx context.Context, names []string) error {
	if _, err := exec.LookPath("npm"); err != nil {
		return &episode.Unfit{Detail: "the world's packages need npm: install Node.js on this machine", Program: true}
	}
	dir, err := s.install(ctx, "npm", names, fetchNPM)
	s.NodeModules = filepath.Join(dir, "node_modules")
	s.Read = append(s.Read, s.NodeModules)
	s.Env = append(s.Env, "NODE_PATH="+s.NodeModules)
	s.Path = append(s.Path, filepath.Join(s.NodeModules, ".bin"))
	return err
}

func fetchNPM(ctx context.Context, dir string, names []string) (versions []string, err error) {
	// With a package.json and a prefix, npm looks for no project's settings further up.
	if err := os.WriteFile(filepath.Join(dir, "package.json"), []byte("{}\n"), 0o644); err != nil {
		return nil, err
	}
	flags := append([]string{"--prefix", dir}, npmFlags...)
	npm := []string{"npm"}
	known, err := run(ctx, dir, nil, "npm", "config", "get", "allow-remote", "--prefix", dir)
	if err != nil || strings.TrimSpace(known) == "undefined" {
		npm = slices.Concat([]string{"npm", "exec", "--yes", "--package", ownNPM}, flags, []string{"--", "npm"})
	}
	install := []string{
		"install", "--global=false", "--package-lock", "--save", "--allow-git=none", "--allow-remote=none",
		"--allow-file=none", "--allow-directory=none",
	}
	if _, err := run(ctx, dir, nil, slices.Concat(npm, install, flags, []string{"--"}, names)...); err != nil {
		return nil, err
	}
	var lock struct {
		Packages map[string]struct {
			Version  string
			Optional bool
		}
	}
	data, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &lock)
	for place, entry := range lock.Packages {
		// Which of the optional ones are installed depends on the machine.
		if name, ok := strings.CutPrefix(place, "node_modules/"); ok && !entry.Optional {
			versions = append(versions, name+"@"+entry.Version)
		}
	}
	return versions, err
}
