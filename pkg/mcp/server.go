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
	adapter *Adapter
	config  skillconfig.MCPServer
	dir     string
	life    context.Context // ends, with the reason, when the server dies or is no longer wanted
	end     context.CancelCauseFunc
	last    atomic.Pointer[answer] // what connect or fetch last found
	// news is not nil if there is any since then. If that is a failure, fetch need
	// not wait out a second timeout.
	news atomic.Pointer[error]

	// These are set by connect, and fixed after it.
	link            *link
	session         *sdk.ClientSession
	discoveryFailed bool
	running         sync.WaitGroup
}

// answer is a server's tools by their names, or why there are none.
type answer struct {
	tools map[string]registry.Tool
	err   error
}

// identity is equal for two servers if one connection can serve both.
func identity(c skillconfig.MCPServer, dir string) string {
	if c.Transport == skillconfig.Stdio {
		return fmt.Sprintf("%q", []any{c.Transport, dir, c.Command, c.Args, c.Env})
	}
	return fmt.Sprintf("%q", []any{c.Transport, c.URL, c.Headers})
}

// connect opens the session and fetches the tools. A server of the earlier protocol
// should refuse server/discover, and the SDK then goes on by itself. But some die
// or fall silent on it, so those get a new link, on which it is not sent.
func (s *server) connect(ctx context.Context) {
	err := s.open(ctx, "")
	if err != nil && s.discoveryFailed && ctx.Err() == nil && s.life.Err() == nil {
		s.link.close()
		err = s.open(ctx, earlierProtocol)
	}
	if err != nil {
		s.end(err)
		s.last.Store(&answer{err: err})
		return
	}
	// Some servers add tools, and say so, as soon as a client has arrived.
	s.fetch(ctx)
	if s.news.Load() != nil {
		s.fetch(ctx)
	}
	s.running.Go(s.awaitEnd)
	s.running.Go(s.probe)
}

// open dials, and asks for a version of the protocol: the newest, if it is "".
func (s *server) open(ctx context.Context, protocol string) (err error) {
	s.link, err = dial(s.config, s.dir)
	if err != nil {
		return err
	}
	// An SSE stream dies with the context that it was opened in. So the SDK gets
	// the link's own context, and the link is cut if connecting takes too long.
	ctx, cancel := s.deadline(ctx)
	defer cancel()
	keep := context.AfterFunc(ctx, s.link.cut)
	s.session, err = s.client().Connect(s.link.ctx, s.link.transport, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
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
	timeout := s.adapter.timeout
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, refusal("no answer within "+timeout.String()))
	cancelWith(s.life, ctx, cancel)
	return ctx, cancel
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
				s.adapter.Dispatch(method)
			}
			return next(ctx, method, req)
		}
	})
	client.AddSendingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			result, err := next(ctx, method, withEmptyCursor(req))
			if method == "server/discover" {
				s.discoveryFailed = err != nil
			}
			// The SDK's cache would keep an answer that a notification overtook, and hide a server's death.
			if page, ok := result.(*sdk.ListToolsResult); ok && page != nil {
				page.TTLMs = 0
			}
			return result, err
		}
	})
	return client
}

// announce tells the listeners of news: a change, or a failure to list the tools.
func (s *server) announce(failure error) {
	s.news.Store(&failure)
	s.adapter.Dispatch(ToolsListChanged)
}

// fetch asks for the tools and keeps the answer. If the caller gives up, the
// old answer stays, and the server is asked again next time.
func (s *server) fetch(ctx context.Context) {
	var now answer
	if news := s.news.Swap(nil); news != nil { // before asking, so that news in the meantime is not lost
		now.err = *news
	}
	if now.err == nil && s.life.Err() == nil {
		now = s.list(ctx)
	}
	switch {
	case s.life.Err() != nil:
		s.last.Store(&answer{err: context.Cause(s.life)})
	case now.err != nil && ctx.Err() != nil:
		s.news.Store(new(error))
	default:
		s.last.Store(&now)
	}
}

func (s *server) list(ctx context.Context) answer {
	ctx, cancel := s.deadline(ctx)
	defer cancel()
	tools, err := listTools(ctx, s.session, &s.link.emptyCursors)
	if err != nil {
		return answer{err: s.link.explain(cmp.Or(context.Cause(ctx), err))}
	}
	return answer{tools: tools}
}

// awaitEnd reports a session that ends while it is still wanted.
func (s *server) awaitEnd() {
	err := s.session.Wait()
	if s.life.Err() != nil {
		return
	}
	s.end(s.link.explain(cmp.Or(err, io.EOF)))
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
		case <-time.After(s.adapter.timeout):
		}
		now, last := s.list(s.life), s.last.Load()
		if s.life.Err() == nil && ((now.err == nil) != (last.err == nil) || !reflect.DeepEqual(now.tools, last.tools)) {
			s.announce(now.err)
		}
	}
}

// close says goodbye, cuts the link, and waits for all that connect started.
func (s *server) close() {
	if s.link == nil {
		return
	}
	s.end(nil)
	if s.session != nil {
		impatient := time.AfterFunc(grace, s.link.cut)
		defer impatient.Stop()
		_ = s.session.Close() // the link is cut next, whatever came of this
	}
	s.link.close()
	s.running.Wait()
}
