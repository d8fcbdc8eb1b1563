package agenttest

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// Client is the model of an agent that a test writes in Go. It calls a gateway, and never retries.
type Client struct {
	URL    string // the gateway's address, with no path
	Format wire.Format
	Stream bool
	Key    string // sent as X-Api-Key
}

// Reply sends the conversation and reads the answer.
func (c Client) Reply(ctx context.Context, conversation llm.Conversation, _ llm.Options) (llm.Reply, error) {
	call := wire.Request{Format: c.Format, Stream: c.Stream, Conversation: conversation}
	call.Model = "model"
	path, body, err := call.Encode()
	if err != nil {
		return llm.Reply{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return llm.Reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Api-Key", c.Key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return llm.Reply{}, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if err != nil {
		return llm.Reply{}, err
	}
	if refusal := wire.ReadError(response.StatusCode, body); refusal != nil {
		return llm.Reply{}, refusal
	}
	answer, err := wire.ReadReply(c.Format, body)
	return answer.Reply, err
}
