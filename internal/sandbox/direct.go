package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"math"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/proc"
)

// direct is the backend that starts each command as our own child, behind a
// wrapper or Seatbelt if there is one. A box has the same paths inside and outside.
type direct struct {
	*Box
	lingering []*proc.Child
}

func (*direct) processes() int { return 0 }

func (*direct) start(context.Context) error { return nil }

func (d *direct) halt() {
	for _, child := range d.lingering {
		child.Stop(0)
	}
	d.lingering = nil
}

func (d *direct) run(ctx context.Context, command Command, stdout, stderr io.Writer) (int, error) {
	mark := rand.Text()
	cmd := d.prepare(command, mark)
	cmd.Stderr = stderr
	lifetime, kill := context.WithCancel(context.WithoutCancel(ctx))
	child, err := proc.Start(lifetime, cmd)
	if err != nil {
		kill()
		return -1, fmt.Errorf("cannot start %s: %w", command.Args[0], err)
	}
	defer context.AfterFunc(ctx, func() {
		if runtime.GOOS == "windows" || cmd.Process.Kill() != nil {
			kill() // this also drops the output that is still in the pipe
		}
	})()
	go feed(child.Stdin, command.Stdin)
	go func() {
		child.State(math.MaxInt64)
		time.AfterFunc(time.Second, kill) // an unconfined process may have left the group with the pipe
	}()
	if code, err := strconv.Atoi(copyToMark(stdout, io.NopCloser(child.Stdout), mark)); err == nil {
		d.lingering = append(d.lingering, child)
		return code, nil
	}
	defer kill()
	return child.State(math.MaxInt64).ExitCode(), nil
}

// prepare puts the wrapper and a shell in front of the caller's command.
func (d *direct) prepare(command Command, mark string) *exec.Cmd {
	args, env := command.Args, d.environment(command)
	script := `cd "$0" && exec "$@"`
	if d.sandbox.seatbelt != "" {
		// The first shell stays outside, to see when we are gone. So it gets none of the command's variables.
		args = slices.Concat(d.seatbeltWords(env), []string{"/bin/sh", "-c", `exec "$@"`, "sh"}, args)
		env = []string{"PATH=/usr/bin:/bin"}
	}
	if command.Linger && d.sandbox.wrapper == nil {
		// The group of processes lasts as long as its first, which waits here until we are gone.
		script = `cd "$0" && "$@"; printf '%03d` + mark + `' $?; exec >/dev/null 2>&1; ` +
			`while kill -0 $PPID; do sleep 5; done; kill -9 0`
	}
	if runtime.GOOS != "windows" || d.sandbox.wrapper != nil {
		args = slices.Concat([]string{"/bin/sh", "-c", prelude(command) + script, d.Workspace}, args)
	}
	if d.sandbox.wrapper != nil {
		args = slices.Concat(d.wrapperWords(), []string{"env", "-i"}, env, args)
		env = inherited("PATH", "HOME", "USER", "TMPDIR", "XDG_RUNTIME_DIR",
			"DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST")
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = d.Workspace, env
	return cmd
}

func (d *direct) wrapperWords() (words []string) {
	fill := []string{"{box}", d.root, "{workspace}", d.Workspace, "{port}", strconv.Itoa(d.port), "{read}"}
	for _, word := range d.sandbox.wrapper {
		paths := []string{""}
		if strings.Contains(word, "{read}") {
			paths = d.read
		}
		for _, path := range paths {
			words = append(words, strings.NewReplacer(append(fill, path)...).Replace(word))
		}
	}
	return words
}
