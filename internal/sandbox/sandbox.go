// Package sandbox runs an agent, or a command that a model chose, where it can
// do no harm and learn nothing about the test.
//
// A [Box] is a fresh HOME and workspace. A command in it gets an allow-listed
// environment, can write only in the box, can read only the system's programs
// and what the caller named, reaches only the handler given to [Box.Serve], and
// ends with all its children. On Linux, bubblewrap does the confining, with no
// need for root. Elsewhere the user must choose a wrapper, or no confinement.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/witness"
)

// The modes that are not a wrapper command.
const (
	// Auto confines with bubblewrap, or fails with [ErrUnavailable].
	Auto = "auto"
	// None gives the fresh folders, the environment and most limits, and confines nothing.
	None = "none"
)

// ErrUnavailable is wrapped by the error of [New] when [Auto] cannot confine.
var ErrUnavailable = errors.New("there is no sandbox")

// Options choose a sandbox.
type Options struct {
	// Mode is [Auto], which is the default, [None], or a command that is put in
	// front of each command. In its words {box}, {workspace} and {port} are
	// filled in, and a word with {read} is repeated for each readable path.
	Mode string
	// AllowNetwork lets commands use the machine's network.
	AllowNetwork bool
}

// Sandbox makes boxes. It is safe for concurrent use, and needs no closing.
type Sandbox struct {
	backend  backend
	confined bool
	witness  func() bool // whether one works here
	network  bool
	read     []string // what every box can read, beside the system's folders
	path     string   // PATH inside a box
}

// New checks that the mode works here by running a command in it. It never
// falls back to a weaker mode.
func New(ctx context.Context, options Options) (*Sandbox, error) {
	s := &Sandbox{backend: direct{}, confined: options.Mode != None, network: options.AllowNetwork}
	s.witness = sync.OnceValue(s.tryWitness)
	scratch.Sweep()
	var err error
	switch options.Mode {
	case None:
	case Auto, "":
		s.backend, err = findBubblewrap()
		if err != nil {
			return nil, unavailable(err)
		}
	default:
		wrapper, err := splitWrapper(options.Mode)
		if err != nil {
			return nil, err
		}
		s.backend = direct{wrapper}
	}
	s.read, s.path = programs(ctx, s.backend.isolates())
	if options.Mode == None {
		return s, nil
	}
	err = s.try(ctx)
	switch {
	case err == nil:
		return s, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case s.backend.isolates():
		return nil, unavailable(fmt.Errorf("%w\nbubblewrap needs unprivileged user namespaces, which Ubuntu 24.04 and many containers switch off; docs/running-in-agents.md says how to allow them", err))
	}
	return nil, fmt.Errorf("the sandbox %q cannot run a command: %w", options.Mode, err)
}

func unavailable(cause error) error {
	return fmt.Errorf("%w: %w\nOr choose --sandbox 'COMMAND…', a wrapper such as a container, or --sandbox none, which confines nothing", ErrUnavailable, cause)
}

func splitWrapper(line string) ([]string, error) {
	words, err := proc.Split(line)
	if err != nil {
		return nil, fmt.Errorf("the sandbox %q: %w", line, err)
	}
	program, err := exec.LookPath(words[0])
	if err != nil {
		return nil, fmt.Errorf("the sandbox %q is not auto, none or a command that is installed", line)
	}
	words[0], err = filepath.Abs(program)
	return words, err
}

// try runs one command, and asks for its output, so that a wrapper which runs nothing fails.
func (s *Sandbox) try(ctx context.Context) error {
	box, err := s.Box()
	if err != nil {
		return err
	}
	defer box.Close()
	result, err := box.Run(ctx, Command{Args: []string{"echo", "ready"}})
	if err == nil && !strings.Contains(result.Stdout, "ready") {
		return fmt.Errorf("echo printed nothing and %s", result.Describe())
	}
	return err
}

// WitnessVariable names the variable that switches the witness off, with the value "off".
const WitnessVariable = "SKILLTCK_WITNESS"

// tryWitness reports whether a witness sees a command write a file.
func (s *Sandbox) tryWitness() bool {
	if !s.backend.isolates() || os.Getenv(WitnessVariable) == "off" {
		return false
	}
	box, err := s.Box()
	if err != nil {
		return false
	}
	defer box.Close()
	box.Log = new(witness.Log)
	_, err = box.Run(context.Background(), Command{Args: []string{"sh", "-c", ": > canary"}})
	events, complete := box.Log.Events()
	return err == nil && complete && slices.ContainsFunc(events, func(e witness.Event) bool { return e.Kind == witness.Wrote })
}

// Confined reports whether anything stands between a command and the machine.
func (s *Sandbox) Confined() bool { return s.confined }
