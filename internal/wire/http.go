package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// StatusError is a refusal with an HTTP status. A scripted Model returns one to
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
	_, _ = w.Write(marshal(object{"type": "error", "error": object{"type": kind, "message": refusal.Message}}))
}

// Client is a [Model] behind a gateway, for agents that tests write in Go. It
// sends no key and never retries, so it is not for a real provider.
type Client struct {
	// URL is the server's address, with no path.
	URL string
	// Format is the format to speak.
	Format Format
	// Stream asks for server-sent events.
	Stream bool
}

// Reply sends the conversation and reads the answer.
func (c Client) Reply(ctx context.Context, conversation Conversation) (Reply, error) {
	path, body, err := Request{Format: c.Format, Model: "model", Stream: c.Stream, Conversation: conversation}.Encode()
	if err != nil {
		return Reply{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if err != nil {
		return Reply{}, err
	}
	if response.StatusCode != http.StatusOK {
		return Reply{}, &StatusError{Status: response.StatusCode, Message: cmp.Or(ErrorMessage(body), response.Status)}
	}
	return ReadReply(c.Format, body)
}
