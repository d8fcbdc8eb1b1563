package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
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

// Limits bound one command. A zero field has its default.
type Limits struct {
	Time      time.Duration // default 2 minutes
	Output    int           // bytes kept of each of stdout and stderr; default 64 KiB
	Processes int           // at one time, and only under bubblewrap; default 256
	Files     int           // files and folders in the whole box; default 100,000
	Bytes     int64         // the size of all the files in the box; default 2 GiB
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Time: cmp.Or(l.Time, 2*time.Minute), Output: cmp.Or(l.Output, 64<<10), Processes: cmp.Or(l.Processes, 256),
		Files: cmp.Or(l.Files, 100_000), Bytes: cmp.Or(l.Bytes, 2<<30),
	}
}

// Stop names the limit that ended a command. It is the cause with which the command's context ends.
type Stop string

// The limits that end a command.
const (
	Time      Stop = "time"
	Processes Stop = "processes"
	Files     Stop = "files"  // Limits.Files or Limits.Bytes
	Output    Stop = "output" // 256 MiB more than Limits.Output
)

func (s Stop) Error() string { return "the command reached its limit on " + string(s) }

// watch stops a command that passes a limit, until ctx ends. The kernel holds
// the size of one file, and the processes of any user but root; it has no limit
// on a folder that can be set without root.
func (b *Box) watch(ctx context.Context, stop context.CancelCauseFunc, limits Limits) {
	const tick = 100 * time.Millisecond
	nextWalk := time.Now().Add(5 * tick)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(tick):
		}
		if b.backend.processes() > limits.Processes {
			stop(Processes)
		}
		if start := time.Now(); start.After(nextWalk) {
			if b.overfull(limits) {
				stop(Files)
			}
			// Counting files takes at most a twentieth of one core.
			nextWalk = time.Now().Add(max(10*tick, 20*time.Since(start)))
		}
	}
}

func (b *Box) overfull(limits Limits) bool {
	files, bytes := 0, int64(0)
	err := filepath.WalkDir(b.root, func(_ string, entry fs.DirEntry, _ error) error {
		files++
		if entry != nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		if files > limits.Files || bytes > limits.Bytes {
			return Files
		}
		return nil
	})
	return err != nil
}

// A backend runs the commands of one box, one at a time. It is a cell of bubblewrap, or direct.
type backend interface {
	// start readies the box for a command, unless it is ready.
	start(ctx context.Context) error
	// run returns the command's exit code. The end of ctx kills the command.
	run(ctx context.Context, command Command, stdout, stderr io.Writer) (code int, err error)
	// processes counts those that are alive, if the backend can tell. It may be called during run.
	processes() int
	// halt ends every process, and returns when they are gone.
	halt()
}

// codeDigits is the width of the exit code that stands before a mark.
const codeDigits = 3

// copyToMark copies a stream up to an exit code and a mark, and returns that code, or ""
// if the stream ends first. A process that lingers keeps a command's output open, so the
// output's end has to be marked. What follows the mark is read and dropped.
func copyToMark(w io.Writer, r io.ReadCloser, mark string) string {
	var held []byte
	buffer := make([]byte, 32<<10)
	for {
		n, err := r.Read(buffer)
		held = append(held, buffer[:n]...)
		if at := bytes.Index(held, []byte(mark)) - codeDigits; at >= 0 {
			_, _ = w.Write(held[:at]) // an output takes all
			go func() {
				_, _ = io.Copy(io.Discard, r)
				r.Close()
			}()
			return string(held[at : at+codeDigits])
		}
		if err != nil {
			_, _ = w.Write(held)
			return ""
		}
		safe := max(len(held)-len(mark)-codeDigits, 0)
		_, _ = w.Write(held[:safe])
		held = append(held[:0], held[safe:]...)
	}
}

// feed writes a command's input, and closes it.
func feed(w io.WriteCloser, text string) {
	_, _ = io.WriteString(w, text) // a program need not read its input
	w.Close()
}
