// Package packages fetches a world's packages once, with the user's own pip and
// npm, into folders that boxes can read.
//
// The names come with a cloned repository, and the clients run outside the sandbox.
// So nothing that is fetched is run or built, a dependency on a URL or a path is
// refused before it is followed, and the clients never start in the repository.
package packages

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"github.com/skilltck/conformance/internal/base/atomicfile"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/world"
)

const (
	timeLimit = 10 * time.Minute // for one list of packages
	// versionsFile is written last, so that a fetch that was cut short is not used.
	versionsFile = "versions.txt"
)

// Set is the packages of one world, as a box needs them.
type Set struct {
	Read        []string // folders to make readable
	Env         []string
	Path        []string // folders of programs
	NodeModules string   // or "" without npm packages
	Versions    []string // of all that is installed, dependencies too
}

// Keeping adds the packages to a world's own value of a search path that holds them.
func (s Set) Keeping(name, value string) string {
	for _, entry := range s.Env {
		if ours, ok := strings.CutPrefix(entry, name+"="); ok {
			return value + string(filepath.ListSeparator) + ours
		}
	}
	return value
}

// Cache fetches each list of packages once. It is safe for concurrent use.
type Cache struct{ fetched sync.Map }

// Get returns the packages, which it fetches unless an earlier run has.
func (c *Cache) Get(ctx context.Context, wanted world.Packages) (Set, error) {
	get, _ := c.fetched.LoadOrStore(fmt.Sprintf("%q", wanted), sync.OnceValues(func() (set Set, err error) {
		err = world.World{Packages: wanted}.Check()
		if len(wanted.PyPI) > 0 && err == nil {
			err = set.addPyPI(ctx, wanted.PyPI)
		}
		if len(wanted.NPM) > 0 && err == nil {
			err = set.addNPM(ctx, wanted.NPM)
		}
		return set, err
	}))
	return get.(func() (Set, error))()
}

// A fetcher fills an empty folder, and returns the versions of what it installed.
type fetcher func(ctx context.Context, dir string, names []string) (versions []string, err error)

// install returns the folder that holds the packages for a client.
func (s *Set) install(ctx context.Context, client string, names []string, fetch fetcher) (string, error) {
	names = slices.Sorted(slices.Values(names))
	root, err := sandbox.InstallDir()
	digest := sha256.Sum256(fmt.Appendf(nil, "1 %s %s %q %q", runtime.GOOS, runtime.GOARCH, client, names))
	dir := filepath.Join(root, "packages", fmt.Sprintf("%x", digest[:8]))
	versions, missing := os.ReadFile(filepath.Join(dir, versionsFile))
	if err == nil && missing != nil {
		versions, err = fill(ctx, dir, names, fetch)
	}
	if err != nil {
		return "", fmt.Errorf("cannot fetch the world's packages (%s): %w", strings.Join(names, ", "), err)
	}
	s.Versions = append(s.Versions, strings.Fields(string(versions))...)
	return dir, nil
}

func fill(ctx context.Context, dir string, names []string, fetch fetcher) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	if versions, err := os.ReadFile(filepath.Join(dir, versionsFile)); err == nil {
		return versions, nil // another run held the lock
	}
	if err := cmp.Or(os.RemoveAll(dir), os.Mkdir(dir, 0o755)); err != nil {
		return nil, err
	}
	versions, err := fetch(ctx, dir, names)
	if err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	slices.Sort(versions)
	text := []byte(strings.Join(versions, "\n") + "\n")
	return text, atomicfile.Write(filepath.Join(dir, versionsFile), text)
}

// run runs a client in a folder of ours, and returns what it printed.
func run(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	result, err := proc.Run(ctx, cmd, 16<<20)
	if err == nil && !result.State.Success() {
		said := strings.TrimSpace(cmp.Or(result.Stderr, string(result.Stdout)))
		return "", fmt.Errorf("%s failed: %s", filepath.Base(args[0]), plain.Cut(said, 1500))
	}
	return string(result.Stdout), err
}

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
	lock, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	for place, entry := range gjson.GetBytes(lock, "packages").Map() {
		// Which of the optional ones are installed depends on the machine.
		if name, ok := strings.CutPrefix(place, "node_modules/"); ok && !entry.Get("optional").Bool() {
			versions = append(versions, name+"@"+entry.Get("version").Str)
		}
	}
	return versions, err
}
