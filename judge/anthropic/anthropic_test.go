package anthropic_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/anthropic"
	"github.com/skilltck/conformance/judge/judgetest"
)

func Example() {
	server := judgetest.NewServer(&judgetest.Client{})
	defer server.Close()
	// For the real service, leave out BaseURL and give os.Getenv("ANTHROPIC_API_KEY").
	client, err := anthropic.New(anthropic.Config{BaseURL: server.URL, APIKey: "stand-in"})
	if err != nil {
		panic(err)
	}
	resp, err := client.Complete(context.Background(), judge.Request{Model: anthropic.DefaultJudge, Prompt: "Why?", MaxTokens: 100})
	fmt.Println(resp.Text, resp.Stop, err)
	// Output: I do not know. end <nil>
}

func TestTheSchemaHasOnlyKeywordsThatTheAPITakes(t *testing.T) {
	script := &judgetest.Client{}
	server := judgetest.NewServer(script)
	defer server.Close()
	client, err := anthropic.New(anthropic.Config{BaseURL: server.URL})
	require.NoError(t, err)
	req := judge.Request{Model: "m", Prompt: "p", MaxTokens: 100_000, Schema: []byte(`{"properties":{"a":{"type":"array","minItems":2,"maxItems":2}}}`)}
	_, err = client.Complete(t.Context(), req)
	require.NoError(t, err)
	assert.JSONEq(t, `{"properties":{"a":{"type":"array"}}}`, string(script.Requests()[0].Schema))

	req.Schema = []byte("[")
	_, err = client.Complete(t.Context(), req)
	assert.ErrorContains(t, err, "the schema")
}

func TestNewRefuses(t *testing.T) {
	_, err := anthropic.New(anthropic.Config{})
	assert.ErrorContains(t, err, "ANTHROPIC_API_KEY")
	_, err = anthropic.New(anthropic.Config{BaseURL: "localhost"})
	assert.ErrorContains(t, err, "base URL")
}
