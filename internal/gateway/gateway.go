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
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/skilltck/conformance/internal/wire"
)

// MaxRequestBytes is the size of the largest request that a gateway reads.
const MaxRequestBytes = 32 << 20

// Call is one request of an agent to its model.
type Call struct {
	// Request is the request in neutral form.
	wire.Request
	// Main is true for the main conversation, and false for a side call.
	Main bool
	// Path is the path that the request was sent to.
	Path string
	// Body is the request as the agent wrote it.
	Body []byte
}

// answerOther answers a request that is not a call to a model, and reports
// whether it was one of those. Nothing of such a request is kept or forwarded.
func answerOther(w http.ResponseWriter, r *http.Request) bool {
	_, inference := wire.FormatOf(r.URL.Path)
	switch {
	case r.Header.Get("Upgrade") != "":
		// Codex tries a WebSocket first, and falls back to HTTP on this status.
		wire.WriteError(w, &wire.StatusError{Status: http.StatusUpgradeRequired, Message: "this gateway speaks plain HTTP only"})
	case inference && r.Method == http.MethodPost:
		return false
	case strings.HasSuffix(r.URL.Path, "/count_tokens"), strings.HasSuffix(r.URL.Path, ":countTokens"):
		size, _ := io.Copy(io.Discard, io.LimitReader(r.Body, MaxRequestBytes))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"input_tokens":%d,"totalTokens":%[1]d}`, size/bytesPerToken)
	default:
		wire.WriteError(w, &wire.StatusError{Status: http.StatusNotFound, Message: "this gateway serves only calls to the model"})
	}
	return true
}

// bytesPerToken estimates tokens for an agent that asks for a count.
const bytesPerToken = 4

// readCall reads a call to a model.
func readCall(w http.ResponseWriter, r *http.Request) (Call, error) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return Call{}, fmt.Errorf("the agent compressed its request with %q: turn that off in its preset", encoding)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequestBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return Call{}, fmt.Errorf("the agent sent a request of more than %d MiB", MaxRequestBytes>>20)
	}
	if err != nil {
		return Call{}, fmt.Errorf("%w: %w", errAbandoned, err)
	}
	request, err := wire.ReadRequest(r.URL.Path, body)
	return Call{Request: request, Path: r.URL.Path, Body: body}, err
}

// errAbandoned marks a request that the agent did not finish. That is no
// fault: agents drop their side calls when they exit.
var errAbandoned = errors.New("the agent abandoned its request")
