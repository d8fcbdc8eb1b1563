package agent

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCaseArgsAreOnlyForALaunchWithTools(t *testing.T) {
	preset, err := Load("claude")
	require.NoError(t, err)
	claude := &Agent{Preset: preset}
	assert.Nil(t, claude.caseArgs(Launch{Instructions: "Be brief."}))
	assert.Equal(t, []string{"--tools", "Read,Skill", "--append-system-prompt", "Name your {tools}."},
		claude.caseArgs(Launch{Tools: []string{"Read", "Skill"}, Instructions: "Name your {tools}."}))
}
