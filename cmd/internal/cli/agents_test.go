//go:build unix

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/cmd/internal/toyagent"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/plain"
)

// The scripts get the presets of toy agents, and a PATH on which no real agent can be.
func TestAgentsScripts(t *testing.T) {
	if testing.Short() {
		t.Skip("the scripts start agents many times")
	}
	params := scriptParams(t, "agents")
	setup := params.Setup
	faultless, strict := toyagent.Preset(t, "easy", toyagent.Habits{}), toyagent.Preset(t, "fussy", toyagent.Habits{NamesOnly: true, Shallow: true, BodyCap: 100})
	impostor := toyagent.Preset(t, "pi", toyagent.Habits{})
	whole, err := os.ReadFile(faultless)
	require.NoError(t, err)
	draft := filepath.Join(t.TempDir(), "draft.yaml")
	kept := regexp.MustCompile(`(?m)^(command|wire|env):.*\n`).FindAllString(string(whole), -1)
	require.NoError(t, os.WriteFile(draft, []byte("name: toy\n"+strings.Join(kept, "")), 0o644))
	params.Setup = func(env *testscript.Env) error {
		ours, _, _ := strings.Cut(env.Getenv("PATH"), ":") // where testscript has put skilltck
		env.Setenv("PATH", ours+":"+env.WorkDir+"/bin")
		env.Setenv("SKILLTCK_AGENTS", env.WorkDir+"/agents")
		env.Setenv("EASY", faultless)
		env.Setenv("DRAFT", draft)
		env.Setenv("FUSSY", strict)
		env.Setenv("IMPOSTOR", impostor)
		return setup(env)
	}
	testscript.Run(t, params)
}

// The tables of docs/agents.md are written from the presets and the stored facts, by UPDATE=1.
func TestThePageOfAgentsIsCurrent(t *testing.T) {
	const page, begin, end = "../../../docs/agents.md", "<!-- facts -->\n", "<!-- /facts -->"
	var tables strings.Builder
	// Each table has some of the rows of the facts as its columns.
	for _, columns := range [][2]int{{0, 3}, {3, 8}, {8, len(facts.All()[0].Rows())}} {
		for i, a := range facts.All() {
			preset, err := agent.Load(a.Name)
			require.NoError(t, err)
			require.Equal(t, preset.Package.Version, a.Version, "run scripts/measure-agents --update %s", a.Name)
			head, cells := []string{"Agent"}, []string{"`" + a.Name + "`"}
			if columns[0] == 0 {
				head, cells = append(head, "Package", "Wire"), append(cells, preset.Package.Registry+" `"+preset.Package.Name+"`", preset.Wire)
			}
			for _, row := range a.Rows()[columns[0]:columns[1]] {
				head, cells = append(head, plain.Markdown(row.Label)), append(cells, plain.Markdown(row.Value))
			}
			if i == 0 {
				fmt.Fprintf(&tables, "\n| %s |\n|%s\n", strings.Join(head, " | "), strings.Repeat("---|", len(head)))
			}
			fmt.Fprintf(&tables, "| %s |\n", strings.Join(cells, " | "))
		}
	}
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(string(text), begin)
	old, after, found := strings.Cut(rest, end)
	require.True(t, found)
	if os.Getenv("UPDATE") != "" {
		old = tables.String() + "\n"
		require.NoError(t, os.WriteFile(page, []byte(before+begin+old+end+after), 0o644))
	}
	assert.Equal(t, tables.String()+"\n", old, "run UPDATE=1 go test ./cmd/internal/cli -run PageOfAgents")
}
