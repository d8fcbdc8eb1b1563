package models

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
)

func TestParse(t *testing.T) {
	for text, want := range map[string][2]string{ // the model's name, and its judge
		"Anthropic: big":    {"big", "anthropic:claude-haiku-5-5"},
		"openai:qwen3:1.7b": {"qwen3:1.7b", "openai:qwen3:1.7b"},
		"claude":            {"", "claude:haiku"},
		"command:sh a.sh":   {"", "command:sh a.sh"},
	} {
		spec, err := Parse("--model", text)
		require.NoError(t, err)
		assert.Equal(t, want, [2]string{spec.Model.Name, spec.Judge})
	}
	for _, text := range []string{"gpt", "openai:", "command: "} {
		_, err := Parse("--model", text)
		assert.ErrorContains(t, err, "is not one of anthropic:MODEL")
	}
}

func TestTheEnvironmentsHeadersStayWithItsServer(t *testing.T) {
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Team: environment")
	spec, err := Parse("--model", "openai:m")
	require.NoError(t, err)
	teams := make(chan string, 1)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		teams <- r.Header.Get("X-Team")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer service.Close()
	for want, server := range map[string]Server{"environment": {}, "flag": {Headers: "X-Team: flag"}, "": {Apart: true}} {
		server.BaseURL = service.URL + "/v1"
		client, _, err := spec.Connect(server)
		require.NoError(t, err)
		_, err = client.Complete(t.Context(), judge.Request{Model: "m", Prompt: "Hello"})
		require.Error(t, err)
		assert.Equal(t, want, <-teams)
	}
}

func TestNoAgentRunsOnASubscription(t *testing.T) {
	t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "not-a-real-token")
	spec, err := Parse("--model", "claude:claude-big")
	require.NoError(t, err)
	_, _, err = spec.Connect(Server{Agent: "claude"})
	assert.ErrorContains(t, err, "with an API key and not a subscription")
}
