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

// DirVariable names the variable that says where agents are installed.
const DirVariable = sandbox.InstallVariable

// completeFile is written last, so that an install that was cut short is not used.
// It holds the registry and the package, for two presets that share a name.
const completeFile = ".installed"

// The folders of an installation that hold Package.Needs and Package.Unpacks.
const (
	helpersDir  = "tools"
	unpackedDir = "unpacked"
)

func (p *Preset) installDir() (string, error) {
	dir, err := sandbox.InstallDir()
	return filepath.Join(dir, p.Name, p.Package.Version), err
}

func (p *Package) stamp() string { return p.Registry + " " + p.Name + "\n" }

// installed returns the program of a complete install, or nothing.
func (p *Preset) installed() string {
	if p.Package == nil {
		return ""
	}
	dir, err := p.installDir()
	stamp, _ := os.ReadFile(filepath.Join(dir, completeFile))
	if err != nil || string(stamp) != p.Package.stamp() {
		return ""
	}
	return p.programIn(dir)
}

func (p *Preset) programIn(dir string) string {
	name := filepath.Base(p.Command[0])
	for _, pattern := range slices.Concat(p.Package.Program, []string{"node_modules/.bin/" + name, "bin/" + name, "Scripts/" + name}) {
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
	dir, err := p.installDir()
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
	err = p.fetch(ctx, dir)
	if err != nil {
		os.RemoveAll(dir)
		return fmt.Errorf("cannot install %s: %w", p.Name, err)
	}
	return nil
}

func (p *Preset) fetch(ctx context.Context, dir string) error {
	commands, err := p.Package.commands(ctx, dir)
	if _, missing := p.helpers(); missing != nil && condaClient() != "" {
		commands = append(commands, condaCreate(filepath.Join(dir, helpersDir), slices.Sorted(maps.Values(p.Package.Needs))...))
	}
	if err == nil {
		err = os.RemoveAll(dir)
	}
	if err != nil {
		return err
	}
	for _, args := range commands {
		err := runClient(ctx, filepath.Dir(dir), args)
		if err != nil {
			return err
		}
	}
	program := p.programIn(dir)
	if program == "" {
		return fmt.Errorf("the package %s has no program %s for this system", p.Package.Name, p.Command[0])
	}
	if p.Package.Unpacks != "" {
		err = (&Agent{Preset: p, Program: program, Pinned: true}).unpack(ctx, dir)
	}
	if err != nil {
		return err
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
		return fmt.Errorf("%s failed:\n%s", proc.Join(args...), strings.TrimSpace(cmp.Or(result.Stderr, string(result.Stdout))))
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

// unpack starts the agent once, and keeps the folder that it fills.
func (a *Agent) unpack(ctx context.Context, dir string) error {
	box, _, err := a.printVersion(ctx)
	if err != nil {
		return err
	}
	defer box.Close()
	filled := filepath.Join(box.Home, a.Package.Unpacks)
	if _, err := os.Stat(filled); errors.Is(err, fs.ErrNotExist) {
		return nil // on this system it unpacks elsewhere, and will do so at each launch
	}
	return os.CopyFS(filepath.Join(dir, unpackedDir), os.DirFS(filled))
}

// commands returns the commands that install the package in dir.
func (p *Package) commands(ctx context.Context, dir string) ([][]string, error) {
	switch p.Registry {
	case "npm":
		if firstOnPath("npm") == "" {
			return nil, errors.New("it needs npm, which comes with Node.js; install that, as with: nvm install --lts")
		}
		npm := []string{"npm", "install", "--prefix", dir, "--ignore-scripts"}
		npm = append(npm, "--no-audit", "--no-fund", "--loglevel=error")
		if p.AsOf != "" {
			npm = append(npm, "--before", p.AsOf+endOfDay)
		}
		return [][]string{append(npm, "--save-exact", p.Name+"@"+p.Version)}, nil
	case "conda":
		if condaClient() == "" {
			return nil, errors.New("it comes from conda-forge, so it needs micromamba, mamba or conda on PATH")
		}
		return [][]string{condaCreate(dir, p.Name+"=="+p.Version)}, nil
	}
	oldest := cmp.Or(p.Python, "3")
	inVenv, inConda := "bin/python", "bin/python"
	if runtime.GOOS == "windows" {
		inVenv, inConda = "Scripts/python", "python"
	}
	python := findPython(ctx, oldest)
	switch {
	case python != "":
		return append([][]string{{python, "-m", "venv", dir}}, p.pip(filepath.Join(dir, inVenv))...), nil
	case condaClient() != "":
		return append([][]string{condaCreate(dir, "python="+oldest, "pip")}, p.pip(filepath.Join(dir, inConda))...), nil
	}
	return nil, fmt.Errorf("it needs Python %s or newer on PATH; install one, as with: uv python install %[1]s", oldest)
}

// endOfDay makes a date a time, which then does not depend on the user's time zone.
const endOfDay = "T23:59:59Z"

// pip returns the commands that install the package into the environment of that Python.
func (p *Package) pip(python string) [][]string {
	install := func(args ...string) []string {
		return append([]string{python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"}, args...)
	}
	if p.AsOf == "" {
		return [][]string{install(p.Name + "==" + p.Version)}
	}
	// An older pip does not know the flag.
	return [][]string{install("pip>=26"), install("--uploaded-prior-to", p.AsOf+endOfDay, p.Name+"=="+p.Version)}
}

func condaClient() string { return firstOnPath("micromamba", "mamba", "conda") }

func condaCreate(dir string, packages ...string) []string {
	return append([]string{condaClient(), "create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}, packages...)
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
		version := versionOf(ctx, name)
		if version != "" && !older(version, oldest) {
			return name
		}
	}
	return ""
}
