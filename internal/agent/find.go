package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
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

// MissingError says that agents are not installed, and how to mend that.
type MissingError struct {
	Names []string // as the user gave them
}

func (e *MissingError) Error() string {
	verb := " is"
	if len(e.Names) > 1 {
		verb = " are"
	}
	return strings.Join(e.Names, ", ") + verb + " not installed; run: skilltck agents install " + proc.Join(e.Names...)
}

// Select finds the agents that a user named. A value is the name of a built-in
// preset, the path of a preset file, or [All] for the built-in agents that are
// installed; several may be joined by commas. Every agent returned is ready to run.
func Select(ctx context.Context, values []string) ([]*Agent, error) {
	named := SplitNames(values)
	if len(named) == 0 {
		return nil, errors.New("name an agent; skilltck agents lists them")
	}
	var agents []*Agent
	missing := &MissingError{}
	for _, name := range Expand(named) {
		a, err := Find(ctx, name)
		if _, absent := errors.AsType[*MissingError](err); absent {
			if slices.Contains(named, name) {
				missing.Names = append(missing.Names, name)
			}
			continue
		}
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(agents, func(other *Agent) bool { return other.Name == a.Name }) {
			return nil, fmt.Errorf("two agents are named %s; give each preset a name of its own", a.Name)
		}
		agents = append(agents, a)
	}
	switch {
	case len(missing.Names) > 0:
		return nil, missing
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

// Find loads a preset and finds its program: the copy that [Install] made, or
// else one on PATH. If an install would mend it, the error is a [*MissingError].
func Find(ctx context.Context, nameOrPath string) (*Agent, error) {
	preset, err := Load(nameOrPath)
	if err != nil {
		return nil, err
	}
	return preset.Find(ctx)
}

// Find finds the preset's program, as the function [Find] does.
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
		return nil, &MissingError{Names: []string{nameOrPath}}
	case err != nil || program == "":
		return nil, fmt.Errorf("%s: its program %s is missing or not executable; install it, or correct command in the preset", nameOrPath, name)
	}
	a := &Agent{Preset: p, Program: program}
	if p.Package != nil {
		a.Version = a.askVersion(ctx)
	}
	return a, nil
}

var versionNumber = lazy.Regexp(`\d+\.\d+(\.\d+)?(-[\w.]+)?`)

// askVersion reads the version of an npm package. Any other program is asked, in
// a box, so that it does not touch the user's settings.
func (a *Agent) askVersion(ctx context.Context) string {
	packages, _, _ := strings.Cut(filetree.Real(a.Program), "/node_modules/")
	data, _ := os.ReadFile(filepath.Join(packages, "node_modules", a.Package.Name, "package.json"))
	var manifest struct{ Version string }
	if json.Unmarshal(data, &manifest) == nil {
		return manifest.Version
	}
	box, printed, err := a.printVersion(ctx)
	if err != nil {
		return ""
	}
	box.Close()
	return versionNumber().FindString(printed)
}

// printVersion runs the program with --version in a new box, which the caller closes.
func (a *Agent) printVersion(ctx context.Context) (*sandbox.Box, string, error) {
	sb, err := sandbox.New(ctx, sandbox.Options{})
	if errors.Is(err, sandbox.ErrUnavailable) {
		// Nothing of anyone else's is involved: no skill, no prompt and no model.
		sb, err = sandbox.New(ctx, sandbox.Options{Mode: sandbox.None})
	}
	if err != nil {
		return nil, "", err
	}
	box, err := a.Box(sb)
	if err != nil {
		return nil, "", err
	}
	command := sandbox.Command{Args: []string{a.Program, "--version"}}
	if a.Pinned { // it is being installed, and unpacks itself
		command.Limits.Time = 15 * time.Minute
	}
	result, err := box.Run(ctx, command)
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("%s --version %s", a.Name, result.Describe())
	}
	if err != nil {
		box.Close()
		return nil, "", err
	}
	return box, result.Stdout, nil
}
