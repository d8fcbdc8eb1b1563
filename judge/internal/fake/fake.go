// Package fake answers for the commands, web services and MCP tools of a world,
// and notes each call.
//
// The answers stay in this process. A box gets only small files that lead to its
// one served port. Nothing here opens a connection, so no call can reach a real
// service through a fake.
package fake

import (
	"cmp"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/bundle"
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
	used     map[[2]any]int // by a fake's kind and index
	calls    []world.Call
	overflow error
}

// Any reports whether there is anything to serve.
func (f *Fakes) Any() bool { return len(f.World.Commands)+len(f.World.MCP) > 0 || f.proxies() }

func (f *Fakes) proxies() bool { return f.WatchHTTP || len(f.World.HTTP) > 0 }

// Install writes what leads a box's programs to the handler at url. home is the
// box's HOME, and inside its path in the box. It returns variables for the box,
// and folders to put first on PATH.
func (f *Fakes) Install(home *os.Root, inside, url string) (env, first []string, err error) {
	address := strings.TrimPrefix(url, "http://")
	write := func(name, text string) {
		err = cmp.Or(err, bundle.WriteFile(home, name, text), home.Chmod(name, 0o700))
	}
	for _, command := range f.World.Commands {
		words, _ := command.Words() // the world has been checked
		fill := strings.NewReplacer("{address}", strings.Replace(address, ":", "/", 1), "{name}", words[0])
		write(path.Join(programDir, words[0]), fill.Replace(script))
		first = []string{path.Join(inside, programDir)}
	}
	if !f.proxies() {
		return nil, first, err
	}
	ca, caErr := authority()
	if caErr != nil {
		return nil, nil, caErr
	}
	write(authorityFile, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ca.Leaf.Raw})))
	write(nodeFile, strings.Replace(nodeScript, "{address}", address, 1))
	return f.proxyVariables(inside, url), first, err
}

// Handler serves the fakes, and passes all other requests on to next. It is also the box's
// proxy. Some agents ignore NO_PROXY, so their calls to the gateway come by that way too.
func (f *Fakes) Handler(next http.Handler) http.Handler {
	local := http.NewServeMux()
	local.HandleFunc("POST "+commandPath, f.serveCommand)
	local.Handle(mcpPath+"{server}", f.mcpHandler())
	local.Handle("/", next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		serve, ourAddress := f.serveRequest, fmt.Sprint(r.Context().Value(http.LocalAddrContextKey))
		if r.URL.Host == "" || r.URL.Host == ourAddress {
			serve = local.ServeHTTP
		}
		if r.Method == http.MethodConnect {
			tunnel(w, r, serve)
		} else {
			serve(w, r)
		}
	})
}

// Calls returns the calls so far. The error is for more than can be kept.
func (f *Fakes) Calls() ([]world.Call, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.calls), f.overflow
}

// take uses a fake once, unless it is used up.
func (f *Fakes) take(kind world.Kind, index, times int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.used == nil {
		f.used = map[[2]any]int{}
	}
	fake := [2]any{kind, index}
	f.used[fake]++
	return times == 0 || f.used[fake] <= times
}

func (f *Fakes) note(call world.Call) {
	for _, text := range []*string{&call.Asked, &call.Input, &call.Answer} {
		*text = plain.Cut(strings.ToValidUTF8(*text, "\ufffd"), maxNoted)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.calls) == maxCalls {
		f.overflow = fmt.Errorf("the fakes were called more than %d times", maxCalls)
		return
	}
	f.calls = append(f.calls, call)
}

func noAnswer(asked string) string {
	return "this environment has no answer for: " + plain.Cut(asked, 300) + "\n"
}
