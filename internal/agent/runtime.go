package agent

import (
	"context"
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

	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/sandbox"
)

// Check returns what keeps agents from running, with the command that mends it.
// Those that need a newer Node.js than the one on PATH share one error.
func Check(ctx context.Context, agents ...*Agent) error {
	have, need := sync.OnceValue(func() string { return versionOf(ctx, "node") }), ""
	var names []string
	var errs []error
	for _, a := range agents {
		_, err := a.helpers()
		errs = append(errs, err)
		if a.needsNode() && older(have(), a.Package.Node) {
			names = append(names, a.Name)
			if older(need, a.Package.Node) {
				need = a.Package.Node
			}
		}
	}
	if names == nil {
		return errors.Join(errs...)
	}
	found := "the one on PATH is " + have()
	if have() == "" {
		found = "there is none on PATH"
	}
	return errors.Join(fmt.Errorf("%s cannot run without Node.js %s or newer, and %s; install one, as with: %s",
		strings.Join(names, ", "), need, found, installNode), errors.Join(errs...))
}

const installNode = "nvm install --lts"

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
