package term

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func defused(parts ...string) string {
	var d defuser
	var b strings.Builder
	for _, part := range parts {
		b.Write(d.next([]byte(part)))
	}
	return b.String()
}

func TestCommandsAreDefused(t *testing.T) {
	for text, want := range map[string]string{
		"::error::a\n":                 ":\\:error::a\n",
		"a\n \t\u00a0::add-mask::b":    "a\n \t\u00a0:\\:add-mask::b",
		"a\r::error::b":                "a\r:\\:error::b",
		"a ##[error]b ##vso[task.x]":   `a ##\u005berror]b ##vso\u005btask.x]`,
		"std::vector\n## [a](b)\n: :a": "std::vector\n## [a](b)\n: :a",
	} {
		assert.Equal(t, want, defused(text))
	}
}

func TestNoWayOfSplittingLetsACommandThrough(t *testing.T) {
	command := regexp.MustCompile(`(^|[\r\n])[\s\p{Z}]*::|##(vso)?\[`)
	piece := rapid.SampledFrom([]string{":", "::", "#", "##", "[", "vso", "v", "so", " ", "\u3000", "\n", "\r", "a", ""})
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(piece, 10, 200).Draw(t, "parts")
		whole := strings.Join(parts, "")
		assert.NotRegexp(t, command, defused(parts...))
		assert.Equal(t, defused(whole), defused(parts...))

		document, err := json.Marshal(whole)
		require.NoError(t, err)
		assert.JSONEq(t, string(document), defused(string(document)))
	})
}

func TestExactOutputIsLeftAlone(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	require.NoError(t, err)
	out := NewOutput(file)
	_, _ = io.WriteString(Exact(out), "::error::ours\n")
	require.NoError(t, file.Close())
	data, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	assert.Equal(t, "::error::ours\n", string(data))

	assert.False(t, Closed(out))
	_, err = io.WriteString(out, "too late")
	require.NoError(t, err)
	assert.True(t, Closed(out))
	assert.ErrorIs(t, out.Err(), os.ErrClosed)
}

func TestInert(t *testing.T) {
	const patch = "@@ -1 +1 @@\n ::error::a\n"
	t.Setenv("GITHUB_ACTIONS", "")
	assert.Equal(t, patch, Inert(patch))
	t.Setenv("GITHUB_ACTIONS", "true")
	assert.Equal(t, "+a\n", Inert("+a\n"))
	token, rest, _ := strings.Cut(strings.TrimPrefix(Inert(patch), "::stop-commands::"), "\n")
	assert.Equal(t, patch+"::"+token+"::\n", rest)
}
