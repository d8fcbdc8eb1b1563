package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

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

	// These are for a process only.
	child  *proc.Child
	stdout stdout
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
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		if strings.Contains(config.Command, " ") {
			err = fmt.Errorf("%w (arguments belong under args)", err)
		}
		return fmt.Errorf("cannot start %s: %w", config.Command, err)
	}
	// Closing only its input lets the child finish what it is writing.
	l.stdout.Reader = &cursorCounter{Reader: l.child.Stdout, count: &l.emptyCursors}
	l.transport = &sdk.IOTransport{Reader: io.NopCloser(&l.stdout), Writer: l.child.Stdin}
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
	if err != nil {
		release()
		return nil, err
	}
	resp.Body = &body{&cursorCounter{Reader: resp.Body, count: &r.link.emptyCursors}, resp.Body, release}
	return resp, nil
}

// body releases its request when it is closed.
type body struct {
	io.Reader
	closer  io.Closer
	release func()
}

func (b *body) Close() error {
	defer b.release()
	return b.closer.Close()
}

// cancelWith cancels ctx when life ends, unless ctx has ended first.
func cancelWith(life, ctx context.Context, cancel func()) {
	stop := context.AfterFunc(life, cancel)
	context.AfterFunc(ctx, func() { stop() })
}
