package facts

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
)

func TestEveryPresetHasFactsOfItsPinnedVersion(t *testing.T) {
	require.Equal(t, agent.Names(), Names())
	for _, a := range All() {
		preset, err := agent.Load(a.Name)
		require.NoError(t, err)
		assert.Equal(t, []any{Format, preset.Package.Version}, []any{a.Format, a.Version}, a.Name)
		stored, err := files.ReadFile(a.Name + ".json")
		require.NoError(t, err)
		assert.JSONEq(t, string(stored), string(a.JSON()), "every field of the file is read")
	}
	assert.Nil(t, Of("emacs"))
}

func TestRows(t *testing.T) {
	rows := (&Agent{Drops: []Shape{BOM}, Body: Body{Limits: []Limit{{Unit: Bytes, PerLine: true, Most: 2000}}}}).Rows()
	assert.Subset(t, rows, []Row{{"Longest body sent whole", "2000 bytes a line"}, {"A byte order mark", "dropped"}, {"Project folders", "none"}})
}
