package wire

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/skilltck/conformance/internal/base/rawjson"
)

// StatusError is a refusal with an HTTP status. A scripted provider returns one to
// play a provider that fails.
type StatusError struct {
	// Status is the HTTP status code.
	Status int
	// Message is the provider's explanation.
	Message string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the model's server answered %d: %s", e.Status, e.Message)
}

// WriteError refuses a request, in a body that clients of every format can
// read. The status is 400, which no client retries, unless err is a [StatusError].
func WriteError(w http.ResponseWriter, err error) {
	refusal, ok := errors.AsType[*StatusError](err)
	if !ok {
		refusal = &StatusError{Status: http.StatusBadRequest, Message: err.Error()}
	}
	kind := "invalid_request_error"
	if refusal.Status >= http.StatusInternalServerError {
		kind = "api_error"
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(refusal.Status)
	_, _ = w.Write(rawjson.Of(object{"type": "error", "error": object{"type": kind, "message": refusal.Message}}))
}
