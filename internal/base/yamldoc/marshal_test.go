package yamldoc

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMarshal(t *testing.T) {
	data, err := Marshal(struct {
		Name  string         `json:"name"`
		Skip  string         `json:"skip,omitempty"`
		Text  string         `json:"text"`
		Items []any          `json:"items"`
		Empty map[string]any `json:"empty"`
	}{Name: "007", Text: "a\nb\n", Items: []any{1, 1.5, true, nil, "no", "1:30"}, Empty: map[string]any{}})
	require.NoError(t, err)
	assert.Equal(t, "name: \"007\"\ntext: |\n  a\n  b\nitems:\n  - 1\n  - 1.5\n  - true\n  - null\n  - \"no\"\n  - \"1:30\"\nempty: {}\n", string(data))

	_, err = Marshal(func() {})
	assert.ErrorContains(t, err, "cannot write YAML")
}

func TestMarshalReadsBack(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", " ", "\n", "\t", "\r", ": ", " #", "-", "---", "<<", "'", `"`, `\`, "1", "~", "é", "😀", "\u2028", "\ufeff", "\x00"})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 6), func(p []string) string { return strings.Join(p, "") })
	rapid.Check(t, func(t *rapid.T) {
		key, value := text.Draw(t, "key"), text.Draw(t, "value")
		want := map[string]any{key: []any{value, map[string]any{key: value}}}
		data, err := Marshal(want)
		require.NoError(t, err)
		root, faults := Parse(string(data))
		require.Empty(t, faults, "%s", data)
		require.Equal(t, want, root.Value(), "%s", data)
	})
}
