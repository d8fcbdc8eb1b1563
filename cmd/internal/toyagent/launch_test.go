//go:build unix

package toyagent_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/cmd/internal/toyagent"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/llm"
)

func ready(t *testing.T, preset string) (*agent.Agent, *sandbox.Box) {
	t.Helper()
	a, err := agent.Find(t.Context(), preset)
	require.NoError(t, err)
	sb, err := sandbox.New(t.Context(), sandbox.Options{Mode: sandbox.None})
	require.NoError(t, err)
	box, err := a.Box(sb)
	require.NoError(t, err)
	t.Cleanup(func() { box.Close() })
	return a, box
}

func TestRunFillsInThePreset(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "agent.sh"), "#!/bin/sh\n"+`echo "$*|$KEY|$(cat)|$(cat ~/.mine/config)"; echo made > file`)
	a, box := ready(t, writeFile(t, filepath.Join(dir, "p.yaml"), `version: 1
name: mine
command: [./agent.sh, "{model}", "{other}", "{preset}"]
test_args: [--yes]
wire: chat
env: {KEY: "{key}"}
files: {.mine/config: '{"url": "{url}"}'}
skills: {user: [.mine/skills]}
activate: {tool: skill, input: {name: "{name}"}}
`))
	result, err := a.Run(t.Context(), box, agent.Launch{Prompt: "Sort the seeds.", Model: "m:1", Test: true, Gateway: http.NotFoundHandler()})
	require.NoError(t, err)
	assert.Regexp(t, `^m:1 \{other\} `+dir+` --yes\|`+agent.DummyKey+`\|Sort the seeds\.\|\{"url": "http://127\.0\.0\.1:\d+"\}\n$`, result.Stdout)
	assert.FileExists(t, filepath.Join(box.Workspace, "file"), "the workspace is the caller's afterwards")
	assert.Equal(t, filepath.Join(box.Home, ".mine/skills"), a.SkillDir(box))

	_, err = a.Run(t.Context(), box, agent.Launch{Model: `m", "baseUrl": "x`})
	assert.ErrorContains(t, err, "cannot be given the model name")

	outside := t.TempDir()
	require.NoError(t, os.RemoveAll(filepath.Join(box.Home, ".mine")))
	require.NoError(t, os.Symlink(outside, filepath.Join(box.Home, ".mine")))
	_, err = a.Run(t.Context(), box, agent.Launch{})
	assert.ErrorContains(t, err, "cannot write the settings")
	assert.NoFileExists(t, filepath.Join(outside, "config"))
}

func TestAnyPromptReachesTheModelAsItIs(t *testing.T) {
	a, box := ready(t, toyagent.Preset(t, "toy", toyagent.Habits{}))
	echo := llm.ProviderFunc(func(_ context.Context, c llm.Conversation, _ llm.Options) (llm.Reply, error) {
		return llm.Reply{Text: c.Messages[1].Text}, nil
	})
	for _, prompt := range []string{"Plain words.", "--help", "/clear", "Read @notes.txt with $sorter\n\"{url}\" \\ \x00 é", "login", strings.Repeat("long ", 60_000)} {
		result, err := a.Run(t.Context(), box, agent.Launch{Prompt: prompt, Gateway: gateway.Serve(echo)})
		require.NoError(t, err)
		assert.Equal(t, prompt[:min(len(prompt), 1000)], result.Stdout[:min(len(result.Stdout), 1000)])
	}
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}
