package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/sandbox"
)

// Agent is a preset whose program has been found.
type Agent struct {
	*Preset
	Program string // the program's absolute path
	Version string // the program's version, or empty if it is not known
	Pinned  bool   // whether this is the copy that [Install] made
}

// errMissing is wrapped by the error for an agent that an install would bring.
var errMissing = errors.New("not installed")

func missing(names ...string) error {
	verb := "is"
	if len(names) > 1 {
		verb = "are"
	}
	return fmt.Errorf("%s %s %w; run: skilltck agents install %s",
		strings.Join(names, ", "), verb, errMissing, proc.Join(names...))
}

// Select finds the agents that a user named. A value is the name of a built-in
// preset, the path of a preset file, or [All] for the built-in agents that are
// installed; several may be joined by commas. Every agent returned is ready to run.
func Select(ctx context.Context, values []string) (agents []*Agent, _ error) {
	named := SplitNames(values)
	var absent []string
	for _, name := range Expand(named) {
		switch a, err := Find(ctx, name); {
		case errors.Is(err, errMissing):
			if slices.Contains(named, name) {
				absent = append(absent, name)
			}
		case err != nil:
			return nil, err
		case slices.ContainsFunc(agents, func(other *Agent) bool { return other.Name == a.Name }):
			return nil, fmt.Errorf("two agents are named %s; give each preset a name of its own", a.Name)
		default:
			agents = append(agents, a)
		}
	}
	switch {
	case len(named) == 0:
		return nil, errors.New("name an agent; skilltck agents lists them")
	case len(absent) > 0:
		return nil, missing(absent...)
	case len(agents) == 0:
		return nil, errors.New("no agent is installed; run, for example: skilltck agents install claude codex")
	}
	return agents, Check(ctx, agents...)
}

// Expand is [SplitNames], with the names of the built-in presets in place of [All].
func Expand(values []string) []string {
	names := SplitNames(values)
	if i := slices.Index(names, All); i >= 0 {
		names = SplitNames(slices.Replace(names, i, i+1, Names()...))
	}
	return names
}

// Find loads a preset and finds its program.
func Find(ctx context.Context, nameOrPath string) (*Agent, error) {
	preset, err := Load(nameOrPath)
	if err != nil {
		return nil, err
	}
	return preset.Find(ctx)
}

// Find finds the preset's program: the copy that [Install] made, or else one on PATH.
func (p *Preset) Find(ctx context.Context) (*Agent, error) {
	nameOrPath := cmp.Or(p.Path, p.Name)
	if program := p.installed(); program != "" {
		return &Agent{Preset: p, Program: program, Version: p.Package.Version, Pinned: true}, nil
	}
	name := strings.ReplaceAll(p.Command[0], "{preset}", p.Dir)
	if strings.ContainsRune(name, '/') && !filepath.IsAbs(name) {
		name = filepath.Join(p.Dir, name)
	}
	program, err := exec.LookPath(name)
	if name == "node" || name == "python3" {
		program = sandbox.Interpreter(ctx, name)
	}
	switch {
	case err != nil && p.Package != nil:
		return nil, missing(nameOrPath)
	case err != nil || program == "":
		return nil, fmt.Errorf("%s: its program %s is missing or not executable; "+
			"install it, or correct command in the preset", nameOrPath, name)
	}
	a := &Agent{Preset: p, Program: program}
	if p.Package != nil {
		a.Version = a.askVersion(ctx)
	}
	return a, nil
}

var versionNumber = lazy.Regexp(`\d+\.\d+(\.\d+)?(-[\w.]+)?`)

// askVersion reads the version of an npm package. Any other program is asked.
func (a *Agent) askVersion(ctx context.Context) string {
	packages, _, _ := strings.Cut(filetree.Real(a.Program), "/node_modules/")
	data, _ := os.ReadFile(filepath.Join(packages, "node_modules", a.Package.Name, "package.json"))
	var manifest struct{ Version string }
	if json.Unmarshal(data, &manifest) == nil {
		return manifest.Version
	}
	printed, _ := a.printVersion(ctx, "") // the version is then not known
	return versionNumber().FindString(printed)
}

// printVersion runs the program with --version in a box, so that it does not touch the
// user's settings. If unpackTo is given, what the program unpacked is copied there.
func (a *Agent) printVersion(ctx context.Context, unpackTo string) (string, error) {
	sb, err := sandbox.New(ctx, sandbox.Options{})
	if errors.Is(err, sandbox.ErrUnavailable) {
		// Nothing of anyone else's is involved: no skill, no prompt and no model.
		sb, err = sandbox.New(ctx, sandbox.Options{Mode: sandbox.None})
	}
	if err != nil {
		return "", err
	}
	box, err := a.Box(sb)
	if err != nil {
		return "", err
	}
	defer box.Close()
	command := sandbox.Command{Args: []string{a.Program, "--version"}}
	if unpackTo != "" {
		command.Limits.Time = 15 * time.Minute
	}
	result, err := box.Run(ctx, command)
	// On some systems it unpacks elsewhere, and will do so at each launch.
	switch filled := filepath.Join(box.Home, a.Package.Unpacks); {
	case err != nil:
		return "", err
	case result.ExitCode != 0:
		return "", fmt.Errorf("%s --version %s", a.Name, result.Describe())
	case unpackTo != "" && filetree.Exists(filled):
		err = os.CopyFS(unpackTo, os.DirFS(filled))
	}
	return result.Stdout, err
}

// Check returns what keeps agents from running, with the command that mends it.
func Check(ctx context.Context, agents ...*Agent) error {
	node := sync.OnceValue(func() string { return versionOf(ctx, "node") })
	var errs []error
	for _, a := range agents {
		_, err := a.helpers()
		errs = append(errs, err)
		if a.needsNode() && older(node(), a.Package.Node) {
			errs = append(errs, fmt.Errorf("%s cannot run without Node.js %s or newer, and PATH has %s; %s",
				a.Name, a.Package.Node, cmp.Or(node(), "none"), installNode))
		}
	}
	return errors.Join(errs...)
}

const installNode = "install it, as with: nvm install --lts"

// helpers returns the paths of the programs that the agent needs.
func (p *Preset) helpers() ([]string, error) {
	if p.Package == nil {
		return nil, nil
	}
	var programs []string
	for _, name := range slices.Sorted(maps.Keys(p.Package.Needs)) {
		program := firstOnPath(filepath.Join(p.installDir(), helpersDir, "bin", name), name)
		if program == "" {
			return nil, fmt.Errorf("%s needs the program %s, which it cannot download in the sandbox; %s",
				p.Name, name, sandbox.HowToInstall(p.Package.Needs[name]))
		}
		programs = append(programs, program)
	}
	return programs, nil
}

// needsNode is false for a native build of the same agent, which the user may have on PATH.
func (a *Agent) needsNode() bool {
	if a.Package == nil || a.Package.Node == "" {
		return false
	}
	file, err := os.Open(a.Program)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!" || strings.HasSuffix(a.Program, ".cmd")
}

// versionOf returns the version that an interpreter prints, or nothing if it does not run.
func versionOf(ctx context.Context, interpreter string) string {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	result, err := proc.Run(ctx, exec.Command(interpreter, "--version"), 4096)
	if err != nil || !result.State.Success() {
		return ""
	}
	return versionNumber().FindString(string(result.Stdout))
}

// older compares versions by their numbers, as Go's own are compared. The empty version is the oldest.
func older(a, b string) bool { return version.Compare("go"+a, "go"+b) < 0 }
