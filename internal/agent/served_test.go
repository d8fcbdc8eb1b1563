package agent

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAgentIsGivenEachServer(t *testing.T) {
	preset, err := Load("claude")
	require.NoError(t, err)
	plain := &Agent{Preset: preset}
	given := plain.withServers(map[string]string{"b": "http://h/b", "a": "http://h/a"})
	assert.Equal(t, []string{
		`--mcp-config={"mcpServers": { "a": {"type": "http", "url": "http://h/a"},"b": {"type": "http", "url": "http://h/b"} }}`,
		"--allowedTools=mcp__a", "--allowedTools=mcp__b",
	}, given.TestArgs[len(plain.TestArgs):])
	assert.Len(t, given.Env, len(plain.Env)+1, "the preset itself is shared, and stays as it was")
}
