//go:build unix

package command_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/command"
	"github.com/skilltck/conformance/llm"
)

// The real CLIs are met in cmd/internal/acceptance. The output here is cut down from theirs.

func TestWhatACLIPrintsIsRead(t *testing.T) {
	const started, message = `{"type":"thread.started"}` + "\n", `{"type":"item.completed","item":{"type":"agent_message","text":"dock"}}` + "\n"
	for _, tc := range []struct {
		name, output, exit, fault string
		fatal                     bool
	}{
		{"claude", `{"type":"result","result":"dock","num_turns":1,"stop_reason":"end_turn","usage":{"input_tokens":2,"cache_read_input_tokens":5,"output_tokens":3}}`, "0", "", false},
		{"claude", `{"type":"result","result":"the rest","num_turns":2}`, "0", "only the last part", false},
		{"claude", `{"type":"result","result":"/cost is not available","num_turns":0}`, "0", "did not ask the model", false},
		{"claude", `{"type":"result","result":"do","num_turns":1,"stop_reason":"refusal"}`, "0", `"refusal"`, false},
		{"claude", `{"type":"result","result":"Credit balance is too low","is_error":true}`, "1", "exit status 1: Credit balance", true},
		{"codex", started + "a warning\n" + message + `{"type":"turn.completed","usage":{"input_tokens":7,"cached_input_tokens":5,"output_tokens":3}}`, "0", "", false},
		{"codex", started + message, "0", "before the model had answered", false},
		{"codex", started + `{"type":"turn.failed","error":{"message":"unexpected status 401 Unauthorized"}}`, "1", "401", true},
	} {
		standIn(t, tc.name, "#!/bin/sh\necho noise >&2; echo '"+tc.output+"'; exit "+tc.exit)
		t.Setenv("CODEX_HOME", t.TempDir())
		client, err := map[string]func() (judge.Client, error){"claude": command.Claude, "codex": command.Codex}[tc.name]()
		require.NoError(t, err)
		resp, err := client.Complete(t.Context(), judge.Request{})
		assert.Equal(t, tc.fatal, errors.As(err, new(*judge.FatalError)), tc.output)
		if tc.fault != "" {
			assert.ErrorContains(t, err, tc.fault)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, judge.Response{Text: "dock", Stop: llm.StopEnd, Usage: llm.Usage{InputTokens: 7, OutputTokens: 3, CachedTokens: 5}}, resp)
	}
}

func TestClaudeTakesThePromptAsText(t *testing.T) {
	standIn(t, "claude", "#!/bin/sh\nprintf $CLAUDE_CODE_DISABLE_ATTACHMENTS; /bin/cat")
	client, err := command.Claude()
	require.NoError(t, err)
	resp, err := client.Complete(t.Context(), judge.Request{Prompt: "/cost @a"})
	require.NoError(t, err)
	assert.Equal(t, "1 /cost @a", resp.Text)
}

func TestCodexBorrowsOnlyTheSignInAndTheProvider(t *testing.T) {
	own := t.TempDir()
	for name, text := range map[string]string{
		"auth.json": "old", "AGENTS.md": "leak",
		"config.toml": "\ufeffmodel = 'small'\r\nmodel_provider = 'x'\r\ndeveloper_instructions = 'leak'\r\n[model_providers.x]\r\nname = 'Mine'\r\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(own, name), []byte(text), 0o600))
	}
	t.Setenv("CODEX_HOME", own)
	standIn(t, "codex", `#!/bin/sh
[ $1 = debug ] && echo '{"models":[{"slug":"big","tool_mode":"code"}]}' && exit
/bin/cat "$CODEX_HOME"/*; echo renewed > "$CODEX_HOME/auth.json"`)
	client, err := command.Codex()
	require.NoError(t, err)
	resp, err := client.Complete(t.Context(), judge.Request{Prompt: "Use $ferry or [$it](/skills/a/SKILL.md)."})
	require.NoError(t, err)
	for _, want := range []string{"old", "model = 'small'", "name = 'Mine'", "name = 'ferry'", "path = '/skills/a/SKILL.md'", `"slug":"big"`, `"tool_mode":null`} {
		assert.Contains(t, resp.Text, want)
	}
	assert.NotContains(t, resp.Text, "leak")
	token, _ := os.ReadFile(filepath.Join(own, "auth.json"))
	assert.Equal(t, "renewed\n", string(token))

	require.NoError(t, os.WriteFile(filepath.Join(own, "config.toml"), []byte("\nmodel = "), 0o600))
	_, err = client.Complete(t.Context(), judge.Request{})
	assert.ErrorContains(t, err, "config.toml:2:")
}

func TestAVariableThatIsAWordChangesNoVerdict(t *testing.T) {
	t.Setenv("DEMO_TOKEN", "production")
	resp, err := shell(t.Context(), t, "echo Deploy to production.")
	require.NoError(t, err)
	assert.Equal(t, "Deploy to production.", resp.Text)
}

func TestAKeyIsFoundInUTF16(t *testing.T) {
	t.Setenv("SOME_API_KEY", "a-1234-b")
	resp, err := shell(t.Context(), t, `printf '\377\376'; printf '%s\000' a - 1 2 3 4 - b`)
	require.NoError(t, err)
	assert.Equal(t, "[redacted]", resp.Text)
}
