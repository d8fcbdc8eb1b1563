package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/proc"

	"github.com/skilltck/conformance/internal/base/plain"
)

// Command is one program to run in a box.
type Command struct {
	Args        []string // the program, which is looked up on the box's PATH, and its arguments
	Env         []string // NAME=VALUE, added to the allow-listed environment
	Path        []string // folders to put first on PATH, which the box must be able to read
	Stdin       string   // all that the program can read from stdin
	MergeOutput bool     // sends stderr to Stdout, in the order written
	// Linger lets what the command leaves running live until [Box.Halt]. That is
	// not possible behind a wrapper, or on Windows.
	Linger bool
	Limits Limits // a zero field has its default
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string // past Limits.Output, the start and the end with a note between them
	ExitCode       int    // 127 if there is no such program, and -1 if the command was stopped
	Stop           Stop   // the limit that ended the command, if one did
}

// Describe says how the command ended, to follow the command's name in a message.
func (r Result) Describe() string {
	text := "exited with code " + strconv.Itoa(r.ExitCode)
	if r.Stop != "" {
		text = "was stopped at its limit on " + string(r.Stop)
	}
	output := strings.TrimSpace(cmp.Or(strings.TrimSpace(r.Stderr), r.Stdout))
	if output == "" {
		return text
	}
	lines := strings.Split(output, "\n")
	return text + ": " + plain.Cut(strings.Join(lines[max(len(lines)-8, 0):], "\n"), 1200)
}

// Run runs a command to its end, and then ends all that it started. An exit code
// other than 0 is no error, and neither is a limit. An error means that the
// sandbox failed or that ctx ended; the output so far comes with it.
func (b *Box) Run(ctx context.Context, command Command) (Result, error) {
	if strings.Contains(strings.Join(slices.Concat(command.Args, command.Env), ""), "\x00") {
		return Result{}, errors.New("a command and its variables cannot hold a NUL character")
	}
	command.Limits = command.Limits.withDefaults()
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(command.Limits.Time, func() { stop(Time) }).Stop()

	const flood = 256 << 20
	half, flooded := (command.Limits.Output+1)/2, func() { stop(Output) }
	stdout := &proc.Buffer{Head: half, Tail: half, Limit: flood + 2*half, Overflow: flooded}
	stderr := &proc.Buffer{Head: half, Tail: half, Limit: flood + 2*half, Overflow: flooded}
	go b.watch(running, stop, command.Limits)
	code, err := b.backend.run(running, command, stdout, stderr)
	if b.overfull(command.Limits) {
		stop(Files)
	} else if err := b.checkDisk(); err != nil {
		return Result{ExitCode: -1}, err
	}
	result := Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: code}
	limit, stopped := errors.AsType[Stop](context.Cause(running))
	switch {
	case ctx.Err() != nil:
		result.ExitCode, err = -1, context.Cause(ctx)
	case stopped:
		result.ExitCode, result.Stop, err = -1, limit, nil
	case errors.Is(err, exec.ErrNotFound):
		return Result{ExitCode: 127, Stderr: err.Error()}, nil
	case err != nil && result.Stderr != "":
		err = fmt.Errorf("%w: %s", err, strings.TrimSpace(result.Stderr))
	}
	return result, err
}

// prelude is the shell text that comes before a command in every mode.
func prelude(command Command) string {
	const block = 512 // the unit of ulimit -f
	text := fmt.Sprintf("ulimit -c 0; ulimit -f %d 2>/dev/null; ", command.Limits.Bytes/block+1)
	if command.MergeOutput {
		text += "exec 2>&1; "
	}
	return text
}

// checkDisk fails if the disk is full, since a command's failure is then not its own.
func (b *Box) checkDisk() error {
	probe := filepath.Join(b.root, "probe")
	defer os.Remove(probe)
	if err := os.WriteFile(probe, make([]byte, 16<<10), 0o600); err != nil {
		return fmt.Errorf("the sandbox's disk is full or broken; make room, or set TMPDIR: %w", err)
	}
	return nil
}
