package sandbox

import (
	"context"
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
	wrapper  []string
	seatbelt string // the program that applies a profile
}

func (direct) isolates() bool { return false }

func (d direct) open(b *Box) (room, error) { return &children{direct: d, box: b}, nil }

type children struct {
	direct
	box       *Box
	lingering []*proc.Child
}

func (*children) processes() int { return 0 }

func (*children) warm(context.Context) {}

func (c *children) halt() {
	for _, child := range c.lingering {
		child.Stop(0)
	}
	c.lingering = nil
}

func (c *children) run(ctx context.Context, command Command, stdout, stderr io.Writer) (int, error) {
	mark := newMark()
	cmd := c.prepare(command, mark)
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
	if code, err := strconv.Atoi(copyToMark(stdout, child.Stdout, mark)); err == nil {
		c.lingering = append(c.lingering, child)
		go discard(child.Stdout)
		return code, nil
	}
	defer kill()
	return child.State(math.MaxInt64).ExitCode(), nil
}

// prepare puts the wrapper and a shell in front of the caller's command.
func (c *children) prepare(command Command, mark string) *exec.Cmd {
	args, env := command.Args, c.box.environment(command)
	script := `cd "$0" && exec "$@"`
	if c.seatbelt != "" {
		// The first shell stays outside, where it can see that we are gone. So it gets none of the command's variables.
		args = slices.Concat(seatbeltWords(c.seatbelt, c.box, env), []string{"/bin/sh", "-c", `exec "$@"`, "sh"}, args)
		env = []string{"PATH=/usr/bin:/bin"}
	}
	if command.Linger && c.wrapper == nil {
		// The group of processes lasts as long as its first, which waits here until we are gone.
		script = `cd "$0" && "$@"; printf '%03d` + mark + `' $?; exec >/dev/null 2>&1; ` +
			`while kill -0 $PPID; do sleep 5; done; kill -9 0`
	}
	if runtime.GOOS != "windows" || c.wrapper != nil {
		args = slices.Concat([]string{"/bin/sh", "-c", prelude(command) + script, c.box.Workspace}, args)
	}
	if c.wrapper != nil {
		args = slices.Concat(c.wrapperWords(), []string{"env", "-i"}, env, args)
		env = inherited("PATH", "HOME", "USER", "TMPDIR", "XDG_RUNTIME_DIR", "DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST")
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = c.box.Workspace, env
	return cmd
}

func (c *children) wrapperWords() []string {
	b := c.box
	var words []string
	for _, word := range c.wrapper {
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
