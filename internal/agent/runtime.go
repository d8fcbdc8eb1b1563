package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/sandbox"
)

// Check returns what keeps agents from running, with the command that mends it.
func Check(ctx context.Context, agents ...*Agent) error {
	errs := []error{checkNode(ctx, agents)}
	for _, a := range agents {
		_, err := a.helpers()
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// helpers returns the paths of the programs that the agent needs.
func (p *Preset) helpers() ([]string, error) {
	if p.Package == nil {
		return nil, nil
	}
	var programs []string
	dir, _ := p.installDir() // without one, only PATH is searched
	for _, name := range slices.Sorted(maps.Keys(p.Package.Needs)) {
		program := firstOnPath(filepath.Join(dir, helpersDir, "bin", name), name)
		if program == "" {
			return nil, fmt.Errorf("%s needs the program %s, which it cannot download in the sandbox; %s",
				p.Name, name, sandbox.HowToInstall(p.Package.Needs[name]))
		}
		programs = append(programs, program)
	}
	return programs, nil
}

// checkNode returns one error for all the agents that need a newer Node.js than the one on PATH.
func checkNode(ctx context.Context, agents []*Agent) error {
	agents = slices.DeleteFunc(slices.Clone(agents), func(a *Agent) bool { return !a.needsNode() })
	if len(agents) == 0 {
		return nil
	}
	have, need := versionOf(ctx, "node"), ""
	var names []string
	for _, a := range agents {
		if older(have, a.Package.Node) {
			names = append(names, a.Name)
		}
		if older(need, a.Package.Node) {
			need = a.Package.Node
		}
	}
	if len(names) == 0 {
		return nil
	}
	found := "the one on PATH is " + have
	if have == "" {
		found = "there is none on PATH"
	}
	return fmt.Errorf("%s cannot run without Node.js %s or newer, and %s; install one, as with: nvm install --lts", strings.Join(names, ", "), need, found)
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

// older compares versions by their numbers. The empty version is the oldest.
func older(a, b string) bool { return slices.Compare(versionParts(a), versionParts(b)) < 0 }

func versionParts(version string) []int {
	var parts []int
	for _, digits := range strings.FieldsFunc(version, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits) // a number too large counts as the largest
		parts = append(parts, n)
	}
	return parts
}
