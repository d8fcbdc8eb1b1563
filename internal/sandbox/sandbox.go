// Package sandbox runs an agent, or a command that a model chose, where it can
// do no harm and learn nothing about the test.
//
// A [Box] is a fresh HOME and workspace. A command in it gets an allow-listed
// environment, can write only in the box, can read only the system's programs
// and what the caller named, reaches only the handler given to [Box.Serve], and
// ends with all its children. On Linux, bubblewrap does the confining, with no
// need for root, and on macOS Seatbelt. Elsewhere the user must choose a wrapper,
// or no confinement.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/witness"
)

// The modes that are not a wrapper command.
const (
	// Auto confines with bubblewrap or Seatbelt, or fails with [ErrUnavailable].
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
	// At most one of these is set. The first two are the paths of programs.
	bubblewrap, seatbelt string
	wrapper              []string

	witness func() bool // whether one works here
	network bool
	read    []string // what every box can read, beside the system's folders
	path    string   // PATH inside a box
}

// isolates reports whether a box has a file system and a network of its own.
func (s *Sandbox) isolates() bool { return s.bubblewrap != "" }

// New proves on canaries that the mode confines a command here, and lets it work.
// It never falls back to a weaker mode.
func New(ctx context.Context, options Options) (*Sandbox, error) {
	s, err := newUnproven(ctx, options, runtime.GOOS)
	if err != nil {
		return nil, err
	}
	if options.Mode != None { // a wrapper has to share the machine's network to reach the gateway
		err = s.prove(ctx, options.auto() && !options.AllowNetwork)
	}
	switch {
	case err == nil:
		return s, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case !options.auto():
		return nil, fmt.Errorf("the sandbox %q failed its check: %w\n"+
			"Mend it as docs/sandbox.md says, or choose --sandbox none, which confines nothing", options.Mode, err)
	case errors.Is(err, errNoCommand) && s.isolates():
		err = fmt.Errorf("%w\nbubblewrap needs unprivileged user namespaces, which "+
			"Ubuntu 24.04 and many containers switch off; docs/sandbox.md says how to allow them", err)
	}
	return nil, unavailable(fmt.Errorf("the built-in one failed its check: %w", err))
}

func (o Options) auto() bool { return o.Mode == Auto || o.Mode == "" }

func newUnproven(ctx context.Context, options Options, goos string) (s *Sandbox, err error) {
	s = &Sandbox{network: options.AllowNetwork}
	s.witness = sync.OnceValue(s.tryWitness)
	scratch.Sweep()
	s.read, s.path = programs(ctx, options.auto())
	switch {
	case options.Mode == None:
	case !options.auto():
		s.wrapper, err = splitWrapper(options.Mode)
	case goos == "linux":
		s.bubblewrap, err = findBubblewrap()
	case goos == "darwin":
		s.seatbelt = seatbeltProgram
		s.addDeveloperTools("/var/db/xcode_select_link", "/Applications/Xcode.app/Contents/Developer",
			"/Library/Developer/CommandLineTools")
	case goos == "windows":
		err = fmt.Errorf("%w on Windows\nRun skilltck in WSL 2, or choose --sandbox none, which confines nothing",
			ErrUnavailable)
	default:
		err = unavailable(errors.New("the built-in sandbox needs Linux or macOS"))
	}
	return s, err
}

func unavailable(cause error) error {
	return fmt.Errorf("%w: %w\nOr choose --sandbox 'COMMAND…', a wrapper such as a container, "+
		"or --sandbox none, which confines nothing", ErrUnavailable, cause)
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

// WitnessVariable names the variable that switches the witness off, with the value "off".
const WitnessVariable = "SKILLTCK_WITNESS"

// tryWitness reports whether a witness sees a command write a file.
func (s *Sandbox) tryWitness() bool {
	if !s.isolates() || os.Getenv(WitnessVariable) == "off" {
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
	wrote := slices.ContainsFunc(events, func(e witness.Event) bool { return e.Kind == witness.Wrote })
	return err == nil && complete && wrote
}

// InstallVariable names the variable that says where agents are installed.
const InstallVariable = "SKILLTCK_AGENTS"

// Bubblewrap is the name of bubblewrap's package, and of the folder below
// [InstallDir] in which it is looked for when it is not on PATH.
const Bubblewrap = "bubblewrap"

// ErrNotInstalled is wrapped, beside [ErrUnavailable], when all that is missing is bubblewrap.
var ErrNotInstalled = errors.New("bubblewrap is not installed")

// HowToInstall advises how to get a package, with the package manager that this machine has.
func HowToInstall(name string) string {
	for _, command := range []string{
		"sudo apt install", "sudo dnf install", "sudo pacman -S", "sudo apk add", "brew install", "winget install",
	} {
		manager := strings.Fields(strings.TrimPrefix(command, "sudo "))[0]
		// The apt of macOS is a tool for Java.
		if _, err := exec.LookPath(manager); err == nil && (runtime.GOOS != "darwin" || manager == "brew") {
			return "install it, as with: " + command + " " + name
		}
	}
	return "install the package " + name
}

// InstallDir returns the folder in which agents are installed, each in NAME/VERSION.
func InstallDir() (string, error) {
	if dir := os.Getenv(InstallVariable); dir != "" {
		return filepath.Abs(dir)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for agents (%w); set %s", err, InstallVariable)
	}
	return filepath.Join(cache, "skilltck", "agents"), nil
}

func findBubblewrap() (string, error) {
	program, err := exec.LookPath("bwrap")
	if dir, dirErr := InstallDir(); err != nil && dirErr == nil {
		program, err = exec.LookPath(filepath.Join(dir, Bubblewrap, "bin", "bwrap"))
	}
	if err != nil {
		return "", unavailable(fmt.Errorf("%w; %s", ErrNotInstalled, HowToInstall(Bubblewrap)))
	}
	return program, nil
}
