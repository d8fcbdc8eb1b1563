package mcp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"syscall"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
)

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
	// Later in the stream, only the words of the SDK's decoder tell of a stray line.
	case l.stdout.stray.Load(), l.child != nil && strings.Contains(err.Error(), "looking for beginning of value"):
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

// stdout is a process's output. It notices when that starts with something
// other than JSON, the commonest fault of a stdio server.
type stdout struct {
	io.Reader
	started bool
	stray   atomic.Bool
}

func (s *stdout) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if text := bytes.TrimSpace(p[:n]); !s.started && len(text) > 0 {
		s.started = true
		s.stray.Store(text[0] != '{')
	}
	return n, err
}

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
