//go:build acceptance

package acceptance

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/examples"
	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

// ferryman plays the model of examples/agent. It follows the skill if one is
// listed, and otherwise guesses.
func ferryman(s agenttest.Scene) []llm.Reply {
	const skill = "ferry-manifest"
	lookUp := []llm.Reply{s.Activate(skill), s.Read(s.InSkill(skill, "references/docks.md"))}
	switch listed, manifest := s.Sees("Makes the cargo manifest"), s.Sees("for Dover"); {
	case listed && manifest:
		script := s.Run("sh " + s.InSkill(skill, "scripts/manifest.sh") + " DV-7")
		return append(lookUp, script, s.Say("The manifest for dock DV-7 is in out/manifest.txt."))
	case listed:
		return append(lookUp, s.Say("Ostend's dock code is OS-9."))
	case manifest:
		return []llm.Reply{s.Run("(echo Dover; cat cargo.txt) > manifest.txt"), s.Say("I wrote manifest.txt.")}
	}
	return []llm.Reply{s.Say("Ostend's port code is BEOST.")}
}

// With UPDATE=1 this records the example again.
func TestTheAgentExampleIsWhatItsScriptDoes(t *testing.T) {
	dir, cache := t.TempDir(), t.TempDir()
	example := examples.Agent
	require.NoError(t, example.CopyTo(dir))
	args := append(playIn(t, "builtin", ferryman), "--cache", cache, "--model", example.Model,
		"--trials", strconv.Itoa(example.Trials),
		"--max-tokens", strconv.Itoa(example.MaxTokens), "--max-turns", strconv.Itoa(example.MaxTurns))
	for _, result := range reportOf(t, withKey(t, dir, args...)).Scenarios {
		assert.Equal(t, judge.OutcomeEffective, result.Outcome, result.Title)
	}
	made, err := filepath.Glob(filepath.Join(cache, "episode-*"))
	require.NoError(t, err)
	require.NotEmpty(t, made)
	recordings := repo(t, "examples/agent/recordings")
	if os.Getenv("UPDATE") == "" {
		for _, file := range made {
			assert.FileExists(t, filepath.Join(recordings, filepath.Base(file)), "run this test with UPDATE=1")
		}
		return
	}
	require.NoError(t, os.RemoveAll(recordings))
	require.NoError(t, os.Mkdir(recordings, 0o755))
	for _, file := range made {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(strings.Replace(file, cache, recordings, 1), data, 0o644))
	}
}
