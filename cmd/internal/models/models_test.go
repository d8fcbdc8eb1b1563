package models

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/provider"
	"github.com/skilltck/conformance/internal/wire"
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
	for want, server := range map[string]Server{"environment": {}, "flag": {Headers: "X-Team: flag"}, "": {Apart: true}} {
		server.BaseURL = "http://localhost/v1"
		client, _, err := spec.Connect(server)
		require.NoError(t, err)
		upstream, err := client.(judge.ProviderClient).Provider.(*provider.HTTP).Upstream(wire.Chat)
		require.NoError(t, err)
		assert.Equal(t, want, upstream.Header.Get("X-Team"))
	}
}

func TestASubscriptionIsLentToClaudeCodeAlone(t *testing.T) {
	server := Server{BaseURL: "http://localhost", Agent: "claude"}
	t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "")
	_, err := claude("claude-big", server)
	require.ErrorContains(t, err, "claude setup-token")

	t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "not-a-real-token\n")
	client, err := claude("claude-big", server)
	require.NoError(t, err)
	upstream, err := client.(judge.ProviderClient).Provider.(*provider.HTTP).Upstream(wire.Messages)
	require.NoError(t, err)
	assert.Equal(t, "Bearer not-a-real-token", upstream.Header.Get("Authorization"))
	assert.Equal(t, "oauth-2025-04-20", upstream.Header.Get("Anthropic-Beta"))
	assert.Equal(t, "[redacted]", upstream.Keys.Hide("not-a-real-token"))

	_, err = claude("sonnet", server)
	require.ErrorContains(t, err, "full name")
	_, err = claude("claude-big", Server{Agent: "./claude.yaml"})
	assert.ErrorContains(t, err, "for --agent claude only")
}
