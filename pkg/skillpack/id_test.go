package skillpack

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

// IDs are a stored format, so these must never change. Each agrees with one
// computed from the recipe in docs/skill-formats.md with Python's rfc8785 0.1.4.
func TestPinnedIDs(t *testing.T) {
	for name, want := range map[string]string{
		"least.yaml":      "pkg_skl_13ec7b5c6331cf95e98d66a8be05abc2f9f29662",
		"full.yaml":       "pkg_skl_d3c22746fb3f981c9e8f70cd775db5edf1c3ccec",
		"folder":          "pkg_skl_c414d563873f5f0192ebb116d9c6adbde6304b6a",
		"folder/SKILL.md": "pkg_skl_c414d563873f5f0192ebb116d9c6adbde6304b6a",
	} {
		pack, err := Load("testdata/v1/" + name)
		require.NoError(t, err)
		assert.Equal(t, want, pack.ID, name)
	}
}

// model is a package's content, apart from any way of writing it.
type model struct {
	fields    map[string]string
	resources map[string][]byte
	unsafe    bool
}

var (
	anyText = rapid.OneOf(
		rapid.SampledFrom([]string{"007", "1.0", "true", "null", "2026-01-02"}),
		rapid.StringMatching(`[a-cé한😀][a-cé한😀 :#'"\\\n]{0,8}`),
	)
	anyBytes = rapid.SliceOfN(rapid.Byte(), 0, 8)
)

func drawModel(t *rapid.T) model {
	m := model{
		fields:    rapid.MapOfN(rapid.StringMatching(`x[aé]{1,2}`), anyText, 0, 3).Draw(t, "other keys"),
		resources: rapid.MapOfN(rapid.StringMatching(`(scripts/|Assets/|)[aé]{1,2}`), anyBytes, 1, 4).Draw(t, "resources"),
		unsafe:    rapid.Bool().Draw(t, "unsafe"),
	}
	for _, key := range []string{keyName, keyDescription, keyInstructions} {
		m.fields[key] = anyText.Draw(t, key)
	}
	return m
}

// id writes the model in a random one of its spellings, and loads that.
func (m model) id(t *rapid.T) string {
	coin := func(label string) bool { return rapid.Bool().Draw(t, label) }
	spell := func(text string) string {
		if coin("decomposed") {
			text = norm.NFD.String(text)
		}
		switch {
		case !strings.ContainsAny(text, " :#'\"\n") && coin("plain"):
			return text
		case !strings.Contains(text, "\n") && coin("single quotes"):
			return "'" + strings.ReplaceAll(text, "'", "''") + "'"
		}
		return strconv.QuoteToASCII(text)
	}
	var entries, files []string
	for _, key := range slices.Sorted(maps.Keys(m.fields)) {
		entries = append(entries, spell(key)+": "+spell(m.fields[key]))
	}
	for _, path := range slices.Sorted(maps.Keys(m.resources)) {
		prefix := rapid.SampledFrom([]string{"", "./"}).Draw(t, "prefix")
		files = append(files, fmt.Sprintf("  %s: !!binary '%s'", spell(prefix+path), base64.StdEncoding.EncodeToString(m.resources[path])))
	}
	entries = append(entries, "resources:\n"+strings.Join(rapid.Permutation(files).Draw(t, "file order"), "\n"))
	if m.unsafe || coin("explicit default") {
		entries = append(entries, fmt.Sprint("safe_mode: ", !m.unsafe))
	}
	entries = append(entries, rapid.SampledFrom([]string{"# a comment", "version: 2", "release_date: 2026-01-02"}).Draw(t, "what does not count"))
	text := strings.Join(rapid.Permutation(entries).Draw(t, "key order"), "\n")
	if coin("CRLF") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	pack, err := Parse([]byte(text))
	require.NoError(t, err, text)
	return pack.ID
}

func TestAnIDIgnoresSpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		require.Equal(t, m.id(t), m.id(t))
	})
}

func TestAnIDFollowsContent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		key := rapid.SampledFrom(slices.Sorted(maps.Keys(m.fields))).Draw(t, "key")
		path := rapid.SampledFrom(slices.Sorted(maps.Keys(m.resources))).Draw(t, "path")
		seen := map[string]bool{m.id(t): true}
		for i, edit := range []func(){
			func() { m.unsafe = !m.unsafe },
			func() { m.fields[key] += " " },
			func() { m.fields["new"] = "" },
			func() { m.resources[path] = append(m.resources[path], 0) },
			func() { m.resources[path][0] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit") },
			func() { m.resources["moved"] = m.resources[path]; delete(m.resources, path) },
			func() { delete(m.resources, "moved") },
		} {
			edit()
			id := m.id(t)
			require.False(t, seen[id], "edit %d", i)
			seen[id] = true
		}
	})
}
