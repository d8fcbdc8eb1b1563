// Package fake answers for the commands, web services and MCP tools of a world,
// and notes each call.
//
// The answers stay in this process. A box gets only small files that lead to its
// one served port. Nothing here opens a connection, so no call can reach a real
// service through a fake.
package fake

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/world"
)

// The limits of one episode.
const (
	maxCalls = 5000
	maxInput = 4 << 20  // of a command line or a request's body
	maxNoted = 64 << 10 // of each text of a call, in characters
)

// Fakes are those of one episode. Set the fields before the first call.
type Fakes struct {
	World world.World
	// WatchHTTP sends requests to us even if the world answers none.
	WatchHTTP bool
	// Cause gives a call its Step, and reports whether the model caused it. What an agent
	// does for itself is neither answered nor noted. args are those of a command.
	Cause func(call *world.Call, args []string) bool

	mu       sync.Mutex
	address  string // host:port, as the box knows us
	used     map[use]int
	calls    []world.Call
	overflow bool
}

// use identifies one fake of the world.
type use struct {
	kind  world.Kind
	index int
}

// Any reports whether there is anything to serve.
func (f *Fakes) Any() bool { return len(f.World.Commands)+len(f.World.MCP) > 0 || f.proxies() }

func (f *Fakes) proxies() bool { return f.WatchHTTP || len(f.World.HTTP) > 0 }

// Install writes what leads a box's programs to the handler at url. home is the
// box's HOME, and inside its path in the box. It returns variables for the box,
// and folders to put first on PATH.
func (f *Fakes) Install(home *os.Root, inside, url string) (env, first []string, err error) {
	f.mu.Lock()
	f.address = strings.TrimPrefix(url, "http://")
	f.mu.Unlock()
	files := f.programs()
	if len(files) > 0 {
		first = []string{path.Join(inside, programDir)}
	}
	if f.proxies() {
		if env, err = f.proxySettings(files, inside); err != nil {
			return nil, nil, err
		}
	}
	for name, text := range files {
		if err := home.MkdirAll(path.Dir(name), 0o700); err != nil {
			return nil, nil, err
		}
		_ = home.Remove(name) // a set-up may have left a link or a pipe there
		if err := home.WriteFile(name, []byte(text), 0o700); err != nil {
			return nil, nil, err
		}
	}
	return env, first, nil
}

// Handler serves the fakes, and passes all other requests on to next.
func (f *Fakes) Handler(next http.Handler) http.Handler {
	own := http.NewServeMux()
	own.HandleFunc("POST "+commandPath, f.serveCommand)
	own.Handle(mcpPath+"{server}", f.mcpHandler())
	local := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, prefix) {
			own.ServeHTTP(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
	return f.proxy(local)
}

const prefix = "/world/"

// Calls returns the calls so far. The error is for more than can be kept.
func (f *Fakes) Calls() ([]world.Call, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.overflow {
		return slices.Clone(f.calls), fmt.Errorf("the fakes were called more than %d times", maxCalls)
	}
	return slices.Clone(f.calls), nil
}

// take uses a fake once, unless it is used up.
func (f *Fakes) take(kind world.Kind, index, times int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.used == nil {
		f.used = map[use]int{}
	}
	f.used[use{kind, index}]++
	return times == 0 || f.used[use{kind, index}] <= times
}

func (f *Fakes) note(call world.Call) {
	for _, text := range []*string{&call.Asked, &call.Input, &call.Answer} {
		*text = plain.Cut(strings.ToValidUTF8(*text, "\ufffd"), maxNoted)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.calls) == maxCalls {
		f.overflow = true
		return
	}
	f.calls = append(f.calls, call)
}

func noAnswer(asked string) string {
	return "this environment has no answer for: " + plain.Cut(asked, 300) + "\n"
}
