package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
)

// Command is one program to run in a box.
type Command struct {
	Args        []string // the program, which is looked up on the box's PATH, and its arguments
	Env         []string // NAME=VALUE, added to the allow-listed environment
	Path        []string // folders to put first on PATH, which the box must be able to read
	Stdin       string   // all that the program can read from stdin
	MergeOutput bool     // sends stderr to Stdout, in the order written
	Limits      Limits   // a zero field has its default
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string // past Limits.Output, the start and the end with a note between them
	Truncated      bool   // whether some output was left out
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
	if len(command.Args) == 0 {
		return Result{}, errors.New("the command is empty")
	}
	command.Limits = command.Limits.withDefaults()
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	timer := time.AfterFunc(command.Limits.Time, func() { stop(reached{Time}) })
	defer timer.Stop()

	stdout, stderr := newOutput(command.Limits.Output, stop), newOutput(command.Limits.Output, stop)
	code, err := b.supervise(running, stop, command, stdout, stderr)
	result := Result{Stdout: stdout.String(), Stderr: stderr.String(), Truncated: stdout.cut() || stderr.cut(), ExitCode: code}
	if ctx.Err() != nil {
		result.ExitCode = -1
		return result, context.Cause(ctx)
	}
	if cause, ok := errors.AsType[reached](context.Cause(running)); ok {
		result.ExitCode, result.Stop = -1, cause.limit
		return result, nil
	}
	if errors.Is(err, exec.ErrNotFound) {
		return Result{ExitCode: 127, Stderr: err.Error()}, nil
	}
	if err != nil && result.Stderr != "" {
		return result, fmt.Errorf("%w: %s", err, strings.TrimSpace(result.Stderr))
	}
	return result, err
}

// supervise starts the command, and waits until it and its children are gone.
func (b *Box) supervise(ctx context.Context, stop context.CancelCauseFunc, command Command, stdout, stderr io.Writer) (code int, err error) {
	cmd, cell, err := b.prepare(command)
	if err != nil {
		return -1, err
	}
	defer cell.close()
	cmd.Stderr = stderr
	// The end of ctx first goes to the cell, which can kill more than a process group.
	lifetime, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	child, err := proc.Start(lifetime, cmd)
	if err != nil {
		return -1, fmt.Errorf("cannot start %s: %w", command.Args[0], err)
	}
	go func() {
		_, _ = io.WriteString(child.Stdin, command.Stdin) // a program need not read its input
		child.Stdin.Close()
	}()
	drained := make(chan struct{})
	go func() {
		_, _ = io.Copy(stdout, child.Stdout) // it fails only when the pipe is closed below
		close(drained)
	}()
	defer context.AfterFunc(ctx, func() {
		if !cell.kill() {
			kill()
		}
	})()

	err = cell.admit(b)
	if err != nil {
		child.Stop(time.Second)
	}
	go b.watch(ctx, stop, command.Limits, cell)
	code = child.State(math.MaxInt64).ExitCode()
	select {
	case <-drained:
	case <-time.After(time.Second): // an unconfined process has left the group with the pipe
		kill()
		<-drained
	}
	if b.overfull(command.Limits) {
		stop(reached{Files})
	}
	return code, err
}

// prepare puts the mode's own command in front of the caller's.
func (b *Box) prepare(command Command) (*exec.Cmd, *cell, error) {
	env := b.environment(command)
	if b.sandbox.bwrap != "" {
		return b.confine(command, env)
	}
	args := command.Args
	if runtime.GOOS != "windows" || b.sandbox.wrapper != nil {
		args = slices.Concat([]string{"/bin/sh", "-c", prelude(command) + `cd "$0" && exec "$@"`, b.Workspace}, args)
	}
	if b.sandbox.wrapper != nil {
		args = slices.Concat(b.wrapperWords(), []string{"env", "-i"}, env, args)
		env = inherited("PATH", "HOME", "USER", "TMPDIR", "XDG_RUNTIME_DIR", "DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST")
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = b.Workspace, env
	return cmd, nil, nil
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

func (b *Box) wrapperWords() []string {
	var words []string
	for _, word := range b.sandbox.wrapper {
		paths := []string{""}
		if strings.Contains(word, "{read}") {
			paths = b.read
		}
		for _, path := range paths {
			fill := strings.NewReplacer("{box}", b.root, "{workspace}", b.Workspace, "{port}", strconv.Itoa(b.port), "{read}", path)
			words = append(words, fill.Replace(word))
		}
	}
	return words
}
