package yamldoc

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var simpleSamples = []string{
	"---\nname: sorter\ndescription: Sorts seeds, é and\n  bulbs.\n\nn: 007\nok: true\n",
	"a: 'x: y'\nb: \"# z\"\nc: [one, 'é', 3]\n",
	"a: |\n  x\n\n  y\nb: >-\n  x\n  y\n\n  z\nc: d\n",
	"a:\n  b: c\n  d:\n    - e\n    - 1.5\nf:\n- g\nh: i",
}

func requireLibraryAgrees(t require.TestingT, text string) {
	if simple := parseSimple(text); simple != nil {
		full, faults := parse(text)
		require.Empty(t, faults, "%q", text)
		require.Equal(t, full, simple, "%q", text)
	}
}

func TestSimpleTakesTheCommonForms(t *testing.T) {
	for _, text := range simpleSamples {
		assert.NotNil(t, parseSimple(text), text)
		requireLibraryAgrees(t, text)
	}
}

func TestSimpleAgreesWithTheLibrary(t *testing.T) {
	indent := rapid.SampledFrom([]string{"", "", "", " ", "  ", "  ", "    "})
	start := rapid.SampledFrom([]string{"a: ", "b: ", "c:", "d:", "null: ", "- ", "", ""})
	piece := rapid.SampledFrom([]string{
		"x", "word é", " ", "|", ">", ">-", "'q'", `"q"`, "[x, 'y']", "[", "]", ",", "1", "~", "true", "-", ":", "#", "---", "...", "<<", "2024-01-02",
	})
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := "k: "
			for range rapid.IntRange(1, 4).Draw(t, "lines") {
				text += strings.Join(rapid.SliceOfN(piece, 0, 2).Draw(t, "value"), "") + "\n"
				requireLibraryAgrees(t, text)
				requireLibraryAgrees(t, text[:len(text)-1])
				text += indent.Draw(t, "indent") + start.Draw(t, "start")
			}
		}
	})
}

func FuzzSimple(f *testing.F) {
	for _, seed := range simpleSamples {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { requireLibraryAgrees(t, text) })
}

// BenchmarkFrontmatter reads a frontmatter of the usual size in both ways.
func BenchmarkFrontmatter(b *testing.B) {
	text := "name: sorter\ndescription: " + strings.Repeat("Sorts seeds by kind. ", 15) + "\nlicense: MIT\nmetadata:\n  author: me\n"
	b.Run("simple", func(b *testing.B) {
		for b.Loop() {
			parseSimple(text)
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			_, _ = parse(text)
		}
	})
}
