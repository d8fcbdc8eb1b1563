package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

// link is the process or the HTTP requests under a session. The SDK waits for
// a silent peer in several places; cutting the link ends all such waits at once.
type link struct {
	transport    sdk.Transport
	ctx          context.Context
	cut          context.CancelFunc
	secrets      redact.Secrets
	emptyCursors atomic.Int64 // how many the server has sent
	child        *proc.Child  // nil unless the server is a process
}

func dial(config skillconfig.MCPServer, dir string) (*link, error) {
	l := &link{}
	l.ctx, l.cut = context.WithCancel(context.Background())
	l.secrets.Add(config.Env, config.Headers)
	var err error
	switch config.Transport {
	case skillconfig.Stdio:
		err = l.start(config, dir)
	case skillconfig.SSE, skillconfig.StreamableHTTP:
		err = l.address(config)
	default:
		err = fmt.Errorf("unknown transport %q", config.Transport)
	}
	if err != nil {
		l.cut()
		return nil, errors.New(l.clean(err.Error()))
	}
	return l, nil
}

func (l *link) start(config skillconfig.MCPServer, dir string) (err error) {
	cmd := exec.Command(config.Command, config.Args...)
	cmd.Dir = dir
	cmd.WaitDelay = grace / 5 // for a grandchild that holds stderr
	cmd.Env = cmd.Environ()
	for name, value := range config.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	l.child, err = proc.Start(l.ctx, cmd)
	if err != nil {
		err = cmp.Or(errors.Unwrap(err), err)
		if strings.Contains(config.Command, " ") {
			err = fmt.Errorf("%w (arguments belong under args)", err)
		}
		return fmt.Errorf("cannot start %s: %w", config.Command, err)
	}
	// Closing only its input lets the child finish what it is writing.
	stdout := &cursorCounter{ReadCloser: io.NopCloser(l.child.Stdout), count: &l.emptyCursors}
	l.transport = &sdk.IOTransport{Reader: stdout, Writer: l.child.Stdin}
	return nil
}

func (l *link) address(config skillconfig.MCPServer) error {
	origin, err := url.Parse(config.URL)
	if err != nil || origin.Host == "" {
		return errors.New("its url is not a valid address; is a ${VARIABLE} in it unset?")
	}
	client := &http.Client{Transport: &requests{l, origin, config.Headers}}
	if config.Transport == skillconfig.SSE {
		l.transport = &sdk.SSEClientTransport{Endpoint: config.URL, HTTPClient: client}
	} else {
		l.transport = &sdk.StreamableClientTransport{Endpoint: config.URL, HTTPClient: client}
	}
	return nil
}

// close cuts the link, after a moment for a process to exit by itself, and
// waits until it is gone.
func (l *link) close() {
	if l.child != nil {
		l.child.Stop(grace)
	}
	l.cut()
}

// requests ties HTTP requests to a link's life, and adds a skill's headers to
// those for its origin. A redirect, or an SSE endpoint elsewhere, gets none.
type requests struct {
	link    *link
	origin  *url.URL
	headers map[string]string
}

func (r *requests) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, release := context.WithCancel(req.Context())
	cancelWith(r.link.ctx, ctx, release)
	req = req.Clone(ctx)
	if req.URL.Scheme == r.origin.Scheme && req.URL.Host == r.origin.Host {
		for name, value := range r.headers {
			req.Header.Set(name, value)
		}
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err == nil {
		resp.Body = &cursorCounter{ReadCloser: resp.Body, count: &r.link.emptyCursors}
	}
	return resp, err
}

// cancelWith cancels ctx when life ends, unless ctx has ended first.
func cancelWith(life, ctx context.Context, cancel func()) {
	stop := context.AfterFunc(life, cancel)
	context.AfterFunc(ctx, func() { stop() })
}

// refusal is a fault that we found ourselves, in words that are fit to show.
type refusal string

func (r refusal) Error() string { return string(r) }

// explain turns the error of an exchange into one that says what became of the
// server and holds no secret. It wraps nothing, since the causes may.
func (l *link) explain(err error) error {
	message := l.cause(err)
	if words := l.lastWords(); words != "" {
		message += "; its stderr ends: " + words
	}
	return errors.New(message)
}

func (l *link) cause(err error) string {
	if _, ours := errors.AsType[refusal](err); ours {
		return err.Error()
	}
	if netErr, ok := errors.AsType[*net.OpError](err); ok {
		return l.clean("cannot be reached: " + netErr.Error())
	}
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, syscall.EPIPE) || errors.Is(err, sdk.ErrConnectionClosed)
	switch {
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case l.child != nil && notMCP().MatchString(err.Error()):
		return "wrote something to stdout that is not MCP; logs belong on stderr"
	case l.child != nil && l.ctx.Err() == nil:
		if state := l.child.State(grace); state != nil && (hungUp || !state.Success()) {
			return "the process ended with " + state.String()
		}
	}
	if errors.Is(err, io.EOF) {
		return "closed the connection"
	}
	return plain.Cut(l.clean(err.Error()), 300)
}

// notMCP matches the SDK's words for a line that is no message, for which it has no type of error.
var notMCP = lazy.Regexp(`invalid (character|trailing data|message version)|unmarshaling jsonrpc message`)

// lastWords returns the last lines of a process's stderr, on one line.
func (l *link) lastWords() string {
	const keep, tailSize = 3, 4 << 10
	if l.child == nil {
		return ""
	}
	tail := l.child.Stderr.String()
	if len(tail) >= tailSize {
		_, tail, _ = strings.Cut(tail, "\n") // its first line may begin inside a secret
	}
	var lines []string
	for line := range strings.Lines(l.clean(tail)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, plain.Cut(line, 200))
		}
	}
	return strings.Join(lines[max(len(lines)-keep, 0):], " | ")
}

// urls matches a URL and captures its scheme and host. The user, path and query
// may each hold a token.
var urls = lazy.Regexp(`(?i)(https?://)(?:[^\s"/]*@)?([^\s"/?#]*)[^\s"]*`)

func (l *link) clean(text string) string {
	return urls().ReplaceAllString(l.secrets.Hide(text), "$1$2")
}
