package judgetest

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"

	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/llm"
)

// Status is a script's error that makes the server answer with that HTTP status
// and a Retry-After of 0. Any other error is a 400.
type Status int

func (s Status) Error() string { return "scripted status " + strconv.Itoa(int(s)) }

// NewServer serves a client on loopback, at Anthropic's /v1/messages and OpenAI's
// /v1/chat/completions. The base URL for both is the server's URL and "/v1".
// The caller closes it.
func NewServer(client judge.Client) *httptest.Server {
	handler := gateway.Serve(llm.ProviderFunc(func(ctx context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
		req := judge.Request{Model: opts.Model, Schema: opts.Schema, MaxTokens: opts.MaxTokens}
		req.System, req.Prompt = ask.Prompts(c)
		reply, err := client.Complete(ctx, req)
		if status, ok := errors.AsType[Status](err); ok {
			err = &wire.StatusError{Status: int(status), Message: err.Error()}
		}
		return reply, err
	}))
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "0")
		handler.ServeHTTP(w, r)
	}))
}
