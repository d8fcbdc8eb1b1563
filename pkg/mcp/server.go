package mcp

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilltck/conformance/internal/base/version"
	"github.com/skilltck/conformance/pkg/registry"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

// grace is how long a server gets to take its leave before it is cut off.
const grace = 500 * time.Millisecond

// earlierProtocol is the last version that starts with initialize, not server/discover.
const earlierProtocol = "2025-11-25"

// server is one connection, and the tools last heard over it.
type server struct {
	id       string
	config   skillconfig.MCPServer
	dir      string
	timeout  time.Duration
	dispatch func(method string)
	stale    atomic.Bool           // there is news since the last fetch
	failure  atomic.Pointer[error] // if set, that news: so fetch need not wait out a second timeout

	// These are set by connect, and fixed after it.
	link    *link
	session *sdk.ClientSession
	life    context.Context // ends when the connection is no longer wanted
	end     context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	tools []registry.Tool
	err   error // why there are no tools
	gone  bool  // and there never will be
}

// identity is equal for two servers if one connection can serve both.
func identity(c skillconfig.MCPServer, dir string) string {
	if c.Transport == skillconfig.Stdio {
		return fmt.Sprintf("%q", []any{c.Transport, dir, c.Command, c.Args, c.Env})
	}
	return fmt.Sprintf("%q", []any{c.Transport, c.URL, c.Headers})
}

func newServer(config skillconfig.MCPServer, dir string, timeout time.Duration, dispatch func(string)) *server {
	return &server{
		id: identity(config, dir), config: config, dir: dir, timeout: timeout, dispatch: dispatch,
		err: registry.ErrNotConnected,
	}
}

// connect opens the session and fetches the tools. The session lasts until
// life ends or close is called.
func (s *server) connect(ctx, life context.Context) {
	s.life, s.end = context.WithCancel(life)
	if err := s.open(ctx); err != nil {
		s.die(err)
		return
	}
	// Some servers add tools, and say so, as soon as a client has arrived.
	s.fetch(ctx)
	if s.stale.Load() {
		s.fetch(ctx)
	}
	s.running.Go(s.awaitEnd)
	s.running.Go(s.probe)
}

// open starts a session. A server of the earlier protocol should refuse
// server/discover, and the SDK then goes on by itself. But some die or fall silent
// on it, so those get a new link, on which it is not sent.
func (s *server) open(ctx context.Context) error {
	discoveryFailed := false
	client := s.client()
	client.AddSendingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			result, err := next(ctx, method, req)
			if method == "server/discover" {
				discoveryFailed = err != nil
			}
			return result, err
		}
	})
	err := s.openAs(ctx, client, "")
	if err == nil || !discoveryFailed || ctx.Err() != nil || s.life.Err() != nil {
		return err
	}
	s.link.close()
	return s.openAs(ctx, client, earlierProtocol)
}

// openAs dials, and asks for a version of the protocol: the newest, if it is "".
func (s *server) openAs(ctx context.Context, client *sdk.Client, protocol string) (err error) {
	s.link, err = dial(s.config, s.dir)
	if err != nil {
		return err
	}
	// An SSE stream dies with the context that it was opened in. So the SDK gets
	// the link's own context, and the link is cut if connecting takes too long.
	ctx, cancel := s.deadline(ctx)
	defer cancel()
	keep := context.AfterFunc(ctx, s.link.cut)
	s.session, err = client.Connect(s.link.ctx, s.link.transport, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if !keep() {
		err = context.Cause(ctx)
	}
	if err != nil {
		err = s.link.explain(err)
		s.link.cut()
	}
	return err
}

// deadline bounds one exchange by the caller's context, the timeout and the
// life of the connection.
func (s *server) deadline(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout, timeoutError(s.timeout))
	stop := context.AfterFunc(s.life, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

func (s *server) client() *sdk.Client {
	client := sdk.NewClient(&sdk.Implementation{Name: "skilltck", Version: version.Number}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{}, // we offer the server nothing
		// Without this handler the SDK does not subscribe to changes.
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { s.announce(nil) },
	})
	client.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if strings.HasPrefix(method, "notifications/") && method != ToolsListChanged {
				s.dispatch(method)
			}
			return next(ctx, method, req)
		}
	})
	client.AddSendingMiddleware(uncached, sendEmptyCursors)
	return client
}

// announce tells the listeners of news: a change, or a failure to list the tools.
func (s *server) announce(failure error) {
	s.failure.Store(&failure)
	s.stale.Store(true)
	s.dispatch(ToolsListChanged)
}

// fetch asks for the tools and keeps the answer. If the caller gives up, the
// old answer stays, and the server is asked again next time.
func (s *server) fetch(ctx context.Context) {
	s.stale.Store(false) // before asking, so that news in the meantime is not lost
	if s.dead() {
		return
	}
	var tools []registry.Tool
	var err error
	if failure := s.failure.Swap(nil); failure != nil && *failure != nil {
		err = *failure
	} else {
		tools, err = s.list(ctx)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err != nil && ctx.Err() != nil:
		s.stale.Store(true)
	case !s.gone:
		s.tools, s.err = tools, err
	}
}

func (s *server) list(ctx context.Context) ([]registry.Tool, error) {
	ctx, cancel := s.deadline(ctx)
	defer cancel()
	tools, err := listTools(ctx, s.session, &s.link.emptyCursors)
	if err == nil {
		return tools, nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return nil, s.link.explain(err)
}

// awaitEnd reports a session that ends while it is still wanted.
func (s *server) awaitEnd() {
	err := s.session.Wait()
	if s.life.Err() != nil {
		return
	}
	s.die(s.link.explain(cmp.Or(err, io.EOF)))
	s.link.cut()
	s.announce(nil)
}

// probe finds what no notification tells: a server that has stopped answering,
// answers again, or has changed its tools in silence.
func (s *server) probe() {
	for {
		select {
		case <-s.life.Done():
			return
		case <-time.After(s.timeout):
		}
		tools, err := s.list(s.life)
		known, knownErr := s.state()
		if s.life.Err() == nil && ((err == nil) != (knownErr == nil) || !reflect.DeepEqual(tools, known)) {
			s.announce(err)
		}
	}
}

func (s *server) die(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools, s.err, s.gone = nil, err, true
	s.end()
}

func (s *server) dead() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.gone
}

func (s *server) state() ([]registry.Tool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tools, s.err
}

// close says goodbye, cuts the link, and waits for all that connect started.
func (s *server) close() {
	if s.link == nil {
		return
	}
	s.end()
	if s.session != nil {
		impatient := time.AfterFunc(grace, s.link.cut)
		defer impatient.Stop()
		_ = s.session.Close() // the link is cut next, whatever came of this
	}
	s.link.close()
	s.running.Wait()
}
