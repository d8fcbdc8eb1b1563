// Package gateway stands between an agent and its model, and so sees exactly
// what the agent shows a model.
//
// [Scripted] plays the model itself, and keeps every request. [Proxy] passes
// calls on to a real provider or translates them, and keeps a transcript. Each is a
// [net/http.Handler] that serves one launch of one agent, in any format of
// package wire. Neither listens: the sandbox decides how it is reached.
//
// Agents also call the model for titles, summaries and sub-agents. Those side
// calls are told from the main conversation, and do not move a script on.
package gateway

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/wire"
)

const (
	maxRequestBytes = 32 << 20
	bytesPerToken   = 4 // an estimate, for where nobody counts
)

// Call is one request of an agent to its model.
type Call struct {
	wire.Request
	Main bool   // it belongs to the main conversation, and is no side call
	Body []byte // the request as the agent wrote it
}

// failure holds the first error that ended a gateway.
type failure struct {
	ended context.Context
	end   context.CancelCauseFunc
}

func newFailure() failure {
	ended, end := context.WithCancelCause(context.Background())
	return failure{ended, end}
}

// Err returns why the gateway refuses all calls, or nil while it serves.
func (f failure) Err() error { return context.Cause(f.ended) }

// EndOnFailure calls end with Err as soon as the gateway fails, unless ctx has ended.
// Give it the context that the agent runs under, since some agents retry for ever.
func (f failure) EndOnFailure(ctx context.Context, end context.CancelCauseFunc) {
	stop := context.AfterFunc(f.ended, func() { end(f.Err()) })
	context.AfterFunc(ctx, func() { stop() })
}

// errAbandoned marks a request that the agent did not finish. That is no
// fault: agents drop their side calls when they exit.
var errAbandoned = errors.New("the agent abandoned its request")

// serve gives a call to a model to answer, if it has the key or there is none. An error
// in reading or answering it is sent to the agent, and ends the gateway. Any other
// request is answered here, and nothing of it is kept or forwarded.
func (f failure) serve(w http.ResponseWriter, r *http.Request, key string, answer func(Call) error) {
	refuse := func(status int, message string) {
		wire.WriteError(w, &wire.StatusError{Status: status, Message: message})
	}
	switch {
	case r.Header.Get("Upgrade") != "":
		// Codex tries a WebSocket first, and falls back to HTTP on this status.
		refuse(http.StatusUpgradeRequired, "this gateway speaks plain HTTP only")
	case strings.HasSuffix(r.URL.Path, "/count_tokens"), strings.HasSuffix(r.URL.Path, ":countTokens"):
		size, _ := io.Copy(io.Discard, io.LimitReader(r.Body, maxRequestBytes))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"input_tokens":%d,"totalTokens":%[1]d}`, size/bytesPerToken)
	case wire.FormatOf(r.URL.Path) == "" || r.Method != http.MethodPost:
		refuse(http.StatusNotFound, "this gateway serves only calls to the model")
	case key != "" && !hasKey(r.Header, key):
		refuse(http.StatusUnauthorized, "the key is not this episode's")
	default:
		call, err := readCall(w, r)
		if err == nil {
			err = answer(call)
		}
		if err == nil {
			return
		}
		if !errors.Is(err, errAbandoned) && !errors.Is(err, errRemoteFile) {
			f.end(err)
		}
		wire.WriteError(w, err)
	}
}

// NewKey returns a key for one launch. Without a private network, the gateway is
// on an address that any program of the machine can reach.
func NewKey() string { return "skilltck-" + rand.Text() }

// hasKey reports whether a request has the key, in the place of any format.
func hasKey(header http.Header, key string) bool {
	fields := []string{"Authorization", "X-Api-Key", "X-Goog-Api-Key", "Api-Key"}
	return slices.ContainsFunc(fields, func(field string) bool {
		given := strings.TrimPrefix(header.Get(field), "Bearer ")
		return subtle.ConstantTimeCompare([]byte(given), []byte(key)) == 1
	})
}

func readCall(w http.ResponseWriter, r *http.Request) (Call, error) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return Call{}, fmt.Errorf("the agent compressed its request with %q: turn that off in its preset", encoding)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if errors.As(err, new(*http.MaxBytesError)) {
		return Call{}, fmt.Errorf("the agent sent a request of more than %d MiB", maxRequestBytes>>20)
	}
	if err != nil {
		return Call{}, fmt.Errorf("%w: %w", errAbandoned, err)
	}
	request, err := wire.ReadRequest(r.URL.Path, body)
	return Call{Request: request, Body: body}, err
}
