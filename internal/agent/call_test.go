package agent

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEveryCallMatchesWhatItWasFilledWith(t *testing.T) {
	var calls []*Call
	for _, name := range Names() {
		p, err := Load(name)
		require.NoError(t, err)
		calls = append(calls, &p.Activate, p.Read, p.Write, p.Shell)
	}
	rapid.Check(t, func(t *rapid.T) {
		call := rapid.SampledFrom(calls).Draw(t, "call")
		values := map[string]string{}
		for _, name := range []string{"name", "location", "path", "content", "command"} {
			if call.Uses(name) {
				values[name] = rapid.StringMatching(`([a-c /'"$>;\n\\é]|\{path\}){0,8}`).Draw(t, name)
			}
		}
		got, ok := call.Match(call.Tool, call.Fill(values))
		require.True(t, ok)
		require.Equal(t, values, got)
	})
}

func TestMatchReadsARealModelsCalls(t *testing.T) {
	codex, err := Load("codex")
	require.NoError(t, err)
	cline, err := Load("cline")
	require.NoError(t, err)
	type input = map[string]any
	type values = []map[string]string

	assert.Equal(t, input{"cmd": `cat '/a b/$(x)'`}, codex.Read.Fill(map[string]string{"path": "/a b/$(x)"}))
	assert.Equal(t, values{{"path": "a b"}}, codex.Read.MatchAll("exec_command", input{"cmd": `cat "a b"`, "workdir": "."}))
	assert.Empty(t, codex.Read.MatchAll("exec_command", input{"cmd": "cat a; rm b"}), "a longer line is no mere read")
	assert.Empty(t, codex.Shell.MatchAll("other", input{"cmd": "ls"}))
	assert.Empty(t, codex.Shell.MatchAll("exec_command", input{"cmd": 1.0}))
	assert.Empty(t, codex.Finish.MatchAll("exec_command", nil))

	assert.Equal(t, values{{"command": "ls"}, {"command": "pwd"}}, cline.Shell.MatchAll("run_commands", input{"commands": []any{"ls", "pwd"}}))
	assert.Equal(t, values{{"command": "ls"}}, cline.Shell.MatchAll("run_commands", input{"commands": "ls"}))
	assert.Equal(t, values{{"answer": "done"}}, cline.Finish.MatchAll("submit_and_exit", input{"summary": "done"}))

	argv := &Call{Tool: "shell", Input: input{"argv": []any{"bash", "-lc", "{command}"}}}
	assert.Equal(t, values{{"command": "ls"}}, argv.MatchAll("shell", input{"argv": []any{"sh", "-c", "ls"}}))
	assert.Empty(t, argv.MatchAll("shell", input{"argv": []any{"ls"}}))
}
