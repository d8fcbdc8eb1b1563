package mcp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/skilltck/conformance/internal/plain"
)

// refusal is a fault that we found ourselves, in words that are fit to show.
type refusal string

func (r refusal) Error() string { return string(r) }

func timeoutError(timeout time.Duration) error {
	return refusal(fmt.Sprintf("no answer within %s", timeout))
}

// explain turns the error of an exchange into one that says what became of the
// server and holds no secret. It wraps nothing, since the causes may.
func (l *link) explain(err error) error {
	_, ours := errors.AsType[refusal](err)
	netErr, unreachable := errors.AsType[*net.OpError](err)
	var message string
	switch {
	case ours:
		message = err.Error()
	case errors.Is(err, context.Canceled):
		message = "interrupted"
	case unreachable:
		message = l.clean("cannot be reached: " + netErr.Error())
	case l.ctx.Err() == nil && l.hasExited() && !l.cmd.ProcessState.Success():
		message = "the process ended with " + l.cmd.ProcessState.String()
	default:
		message = plain.Cut(l.clean(err.Error()), 300)
	}
	if words := l.lastWords(); words != "" {
		message += "; its stderr ends: " + words
	}
	return errors.New(message)
}

// lastWords returns the last lines of a process's stderr, on one line.
func (l *link) lastWords() string {
	const keep, tailSize = 3, 4 << 10
	tail := l.stderr.String()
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
var urls = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(https?://)(?:[^\s"/]*@)?([^\s"/?#]*)[^\s"]*`)
})

func (l *link) clean(text string) string {
	return urls().ReplaceAllString(l.secrets.Hide(text), "$1$2")
}
