package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/sandbox"
)

// completeFile is written last, so that an install that was cut short is not used.
// It holds the registry and the package, for two presets that share a name.
const completeFile = ".installed"

// The folders of an installation that hold Package.Needs and Package.Unpacks.
const (
	helpersDir  = "tools"
	unpackedDir = "unpacked"
)

// installDir is empty if there is no folder for agents.
func (p *Preset) installDir() string {
	dir, err := sandbox.InstallDir()
	if err != nil || p.Package == nil {
		return ""
	}
	return filepath.Join(dir, p.Name, p.Package.Version)
}

func (p *Package) stamp() string { return p.Registry + " " + p.Name + "\n" }

// installed returns the program of a complete install, or nothing.
func (p *Preset) installed() string {
	dir := p.installDir()
	if stamp, _ := os.ReadFile(filepath.Join(dir, completeFile)); dir == "" || string(stamp) != p.Package.stamp() {
		return ""
	}
	return p.programIn(dir)
}

func (p *Preset) programIn(dir string) string {
	name := filepath.Base(p.Command[0])
	usual := []string{"node_modules/.bin/" + name, "bin/" + name, "Scripts/" + name}
	for _, pattern := range slices.Concat(p.Package.Program, usual) {
		// The pattern is matched below dir, whose own name may hold a bracket or a star.
		paths, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, path := range append(paths, pattern) {
			if program, err := exec.LookPath(filepath.Join(dir, path)); err == nil {
				return program
			}
		}
	}
	return ""
}

// Install fetches a preset's pinned package with the registry's own client, unless
// it is there already. It calls fetching first. An npm package's scripts are not run.
func Install(ctx context.Context, p *Preset, fetching func()) error {
	if p.Package == nil {
		return fmt.Errorf("the preset %s has no install key, so install its program yourself", p.Name)
	}
	if p.installed() != "" {
		return nil
	}
	dir := p.installDir()
	_, err := sandbox.InstallDir()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(dir), 0o755)
	}
	lock := flock.New(dir + ".lock")
	if err == nil {
		_, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("cannot install %s: %w; %s can name another folder", p.Name, err, sandbox.InstallVariable)
	}
	defer lock.Close()
	if p.installed() != "" { // another run held the lock
		return nil
	}
	fetching()
	if err := p.fetch(ctx, dir); err != nil {
		os.RemoveAll(dir)
		return fmt.Errorf("cannot install %s: %w", p.Name, err)
	}
	return nil
}

func (p *Preset) fetch(ctx context.Context, dir string) error {
	commands, err := p.Package.commands(ctx, dir)
	if _, missing := p.helpers(); missing != nil && condaClient() != "" {
		needs := slices.Sorted(maps.Values(p.Package.Needs))
		commands = append(commands, condaCreate(filepath.Join(dir, helpersDir), needs...))
	}
	if err := cmp.Or(err, os.RemoveAll(dir)); err != nil {
		return err
	}
	for _, args := range commands {
		if err := runClient(ctx, filepath.Dir(dir), args); err != nil {
			return err
		}
	}
	a := &Agent{Preset: p, Program: p.programIn(dir), Pinned: true}
	if a.Program == "" {
		return fmt.Errorf("the package %s has no program %s for this system", p.Package.Name, p.Command[0])
	}
	if p.Package.Unpacks != "" {
		if _, err := a.printVersion(ctx, filepath.Join(dir, unpackedDir)); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, completeFile), []byte(p.Package.stamp()), 0o644)
}

// runClient runs a registry's client away from the working folder, where a cloned
// repository's .npmrc could choose another registry.
func runClient(ctx context.Context, dir string, args []string) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	result, err := proc.Run(ctx, cmd, 64<<20)
	if err == nil && !result.State.Success() {
		output := cmp.Or(result.Stderr, string(result.Stdout))
		return fmt.Errorf("%s failed:\n%s", proc.Join(args...), strings.TrimSpace(output))
	}
	return err
}

// InstallSandbox fetches bubblewrap from conda-forge, on a Linux that lacks it and has a
// conda client. It calls fetching first. It returns what still keeps the sandbox from working.
func InstallSandbox(ctx context.Context, fetching func()) error {
	_, err := sandbox.New(ctx, sandbox.Options{})
	dir, dirErr := sandbox.InstallDir()
	if !errors.Is(err, sandbox.ErrNotInstalled) || condaClient() == "" || dirErr != nil {
		return err
	}
	fetching()
	fetchErr := runClient(ctx, dir, condaCreate(filepath.Join(dir, sandbox.Bubblewrap), sandbox.Bubblewrap))
	_, err = sandbox.New(ctx, sandbox.Options{})
	return errors.Join(fetchErr, err)
}

// commands returns the commands that install the package in dir.
func (p *Package) commands(ctx context.Context, dir string) ([][]string, error) {
	asOf := p.AsOf + "T23:59:59Z" // a time, unlike a date, does not depend on the user's zone
	switch p.Registry {
	case "npm":
		if firstOnPath("npm") == "" {
			return nil, errors.New("it needs npm, which comes with Node.js; " + installNode)
		}
		npm := []string{"npm", "install", "--prefix", dir, "--ignore-scripts"}
		npm = append(npm, "--no-audit", "--no-fund", "--loglevel=error")
		if p.AsOf != "" {
			npm = append(npm, "--before", asOf)
		}
		return [][]string{append(npm, "--save-exact", p.Name+"@"+p.Version)}, nil
	case "conda":
		if condaClient() == "" {
			return nil, errors.New("it comes from conda-forge, so it needs micromamba, mamba or conda on PATH")
		}
		return [][]string{condaCreate(dir, p.Name+"=="+p.Version)}, nil
	}
	oldest := cmp.Or(p.Python, "3")
	inVenv, python := "bin/python", "bin/python"
	if runtime.GOOS == "windows" {
		inVenv, python = "Scripts/python", "python"
	}
	var create []string
	switch found := findPython(ctx, oldest); {
	case found != "":
		create, python = []string{found, "-m", "venv", dir}, inVenv
	case condaClient() != "":
		create = condaCreate(dir, "python="+oldest, "pip")
	default:
		return nil, fmt.Errorf("it needs Python %s or newer on PATH; install one, as with: uv python install %[1]s", oldest)
	}
	pip := func(args ...string) []string {
		install := []string{filepath.Join(dir, python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"}
		return append(install, args...)
	}
	if p.AsOf == "" {
		return [][]string{create, pip(p.Name + "==" + p.Version)}, nil
	}
	// An older pip does not know the flag.
	return [][]string{create, pip("pip>=26"), pip("--uploaded-prior-to", asOf, p.Name+"=="+p.Version)}, nil
}

func condaClient() string { return firstOnPath("micromamba", "mamba", "conda") }

func condaCreate(dir string, packages ...string) []string {
	create := []string{condaClient(), "create", "--yes", "--quiet", "--prefix", dir}
	return slices.Concat(create, []string{"--override-channels", "--channel", "conda-forge"}, packages)
}

// firstOnPath returns the path of the first of the programs that is installed, or nothing.
func firstOnPath(names ...string) string {
	for _, name := range names {
		if program, err := exec.LookPath(name); err == nil {
			return program
		}
	}
	return ""
}

// findPython returns a Python on PATH that has that version or a newer one.
func findPython(ctx context.Context, oldest string) string {
	names := []string{"python3", "python"}
	for minor := 8; minor <= 20; minor++ {
		names = append(names, "python3."+strconv.Itoa(minor))
	}
	for _, name := range names {
		if !older(versionOf(ctx, name), oldest) {
			return name
		}
	}
	return ""
}
