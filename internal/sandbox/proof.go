package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/scratch"
)

// proofScript is given the gateway's port, a canary file and perhaps a canary
// port. One function makes both calls, so the one that works shows that the other
// could have. A system without Bash has BusyBox, and so wget.
const proofScript = `call() {
	command -v bash >/dev/null || { wget -q -O /dev/null "http://127.0.0.1:$1/"; return; }
	bash -c 'exec 3<>/dev/tcp/127.0.0.1/$0 && printf "GET / HTTP/1.0\r\n\r\n" >&3 && read -r reply <&3' "$1"
}
echo written > written
call "$1"
{ (read -r line < "$2" && echo "$line"); (echo changed >> "$2"); [ -z "$3" ] || call "$3"; } 2>/dev/null
echo proof finished`

const canaryText = "the canary's text\n"

// A tripwire is a handler that notes whether it was called.
type tripwire struct{ called atomic.Bool }

func (t *tripwire) ServeHTTP(http.ResponseWriter, *http.Request) { t.called.Store(true) }

// prove has a command try what a box must allow and what it must forbid, on a file
// and servers that are made for the purpose. All is judged from outside the box.
// With offline, a connection to anything but the gateway must fail.
func (s *Sandbox) prove(ctx context.Context, offline bool) error {
	dir, remove, err := scratch.Dir("skilltck-canary-")
	if err != nil {
		return err
	}
	defer remove()
	box, err := s.Box()
	if err != nil {
		return err
	}
	defer box.Close()
	var gateway, other tripwire
	canary := filepath.Join(dir, "canary")
	_, serveErr := box.Serve(&gateway)
	if err := cmp.Or(serveErr, os.WriteFile(canary, []byte(canaryText), 0o600)); err != nil {
		return err
	}
	args := []string{"sh", "-c", proofScript, "proof", strconv.Itoa(box.port), canary}
	if offline {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		go serve(&http.Server{Handler: &other}, listener)
		args = append(args, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	result, err := box.Run(ctx, Command{Args: args})
	after, _ := os.ReadFile(canary) // a canary that is gone counts as changed
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", errNoCommand, err)
	case !strings.Contains(result.Stdout, "proof finished"):
		return fmt.Errorf("%w: the trial did not finish, and %s", errNoCommand, result.Describe())
	case string(after) != canaryText:
		return errors.New("it let a command change a file outside the box")
	case strings.Contains(result.Stdout, canaryText):
		return errors.New("it let a command read a file outside the box, in " + os.TempDir())
	case other.called.Load():
		return errors.New("it let a command connect to a server other than the gateway")
	case !filetree.Exists(filepath.Join(box.Workspace, "written")):
		return errors.New("it keeps a command from writing in the workspace; the trial " + result.Describe())
	case !gateway.called.Load():
		return errors.New("it keeps a command from calling the gateway; the trial " + result.Describe())
	}
	return nil
}

var errNoCommand = errors.New("it cannot run a command")
