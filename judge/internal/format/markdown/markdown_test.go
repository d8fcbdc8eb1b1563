package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/internal/base/plain"
)

func parse(t require.TestingT, source string) *Document {
	doc, err := Parse(source)
	require.NoError(t, err)
	return doc
}

func TestOnlyRealHeadingsCount(t *testing.T) {
	doc := parse(t, "# One #\n```\n# fenced\n```\n    # indented\n<!--\n# commented\n-->\n> # quoted\n\n<div>\n## Two\nThree\n---\n")
	var headings []string
	for _, line := range doc.Lines {
		if line.Level > 0 {
			headings = append(headings, line.Heading)
		}
	}
	assert.Equal(t, []string{"One", "Two", "Three"}, headings)
}

func TestLimits(t *testing.T) {
	_, err := Parse(strings.Repeat("\n", maxLines+1))
	assert.ErrorContains(t, err, "more than 200000 lines")
	for _, mark := range []string{">", "- ", "1. "} {
		_, err := Parse(strings.Repeat(mark, 1e5) + "x")
		assert.ErrorContains(t, err, "nested more than 100 deep")
	}
	parse(t, strings.Repeat("-", 500))
}

func TestBullets(t *testing.T) {
	items, stray := Bullets(parse(t, `    Lead-in
    - a wrapped
      item <!-- kept -->
    * [x] star
    + parent:
      - one
      - two
    1. numbered
    • pasted
    -

    <!-- note -->
    ### Group
    - last`).Lines)
	assert.Equal(t, []Block{{"a wrapped item <!-- kept -->", 1}, {"star", 3}, {"parent: one; two", 4}, {"numbered", 7}, {"pasted", 8}, {"last", 13}}, items)
	assert.Equal(t, []Block{{"Lead-in", 0}, {"Group", 12}}, stray)
}

func TestALineThatIsNotIndentedIsStrayUnlessItEndsASentence(t *testing.T) {
	items, stray := Bullets(parse(t, "- one\nand more\n- <!-- c --> two\nForbidden\n- three\nnever:\n").Lines)
	assert.Equal(t, "one and more", items[0].Text)
	assert.Equal(t, "two Forbidden", items[1].Text)
	assert.Equal(t, []Block{{"Forbidden", 3}, {"never:", 5}}, stray)
}

func TestWhatIsLeftOpen(t *testing.T) {
	for source, want := range map[string]string{
		"<!-- a -->":                      "",
		"<!-- a --> <!-- b --> text":      "",
		"<!-- a ->\n## b":                 "comment",
		"<!-- a\n## b\n<!-- c -->":        "comment",
		"```\na\n```":                     "",
		"````\n## a\n```sh\nb\n```\n````": "",
		"```\na":                          "code fence",
		"```sh\na\n## b\n```sh\nc\n```":   "code fence",
	} {
		assert.Equal(t, want, parse(t, source).Lines[0].Unclosed, source)
	}
	assert.Equal(t, "text", parse(t, "<!-- a\n--> <!-- b --> text").Lines[1].Shown())
}

func TestAppend(t *testing.T) {
	for _, tc := range []struct{ why, before, want string }{
		{"no table", "Notes", "Notes\n\n| A | B |\n|---|---|\n| 1 | 2 |\n"},
		{"text and another table below", "|A|B|\n|-|-|\n|x|y|\n\nz\n\n|C|D|\n|-|-|\n", "|A|B|\n|-|-|\n|x|y|\n| 1 | 2 |\n\nz\n\n|C|D|\n|-|-|\n"},
		{"CRLF and no last line end", "|A|B|\r\n|-|-|", "|A|B|\r\n|-|-|\r\n| 1 | 2 |\r\n"},
		{"other order, case and style", "**b** | a\n:-: | --\n# x | y\n", "**b** | a\n:-: | --\n| 2 | 1 |\n# x | y\n"},
		{"more columns", "|A|B|C|\n|-|-|-|\n", "|A|B|C|\n|-|-|-|\n\n| A | B |\n|---|---|\n| 1 | 2 |\n"},
		{"a sample in a fence", "```\n|A|B|\n|-|-|\n```\n", "```\n|A|B|\n|-|-|\n```\n\n| A | B |\n|---|---|\n| 1 | 2 |\n"},
	} {
		doc := parse(t, tc.before)
		doc.Table("A", "B").Append("1", "2")
		assert.Equal(t, tc.want, doc.String(), tc.why)
	}
}

func TestUpdateKeepsTheRestOfTheRow(t *testing.T) {
	doc := parse(t, "|A|B|\n|-|-|\n|short|\n  | x\\|y   |  4 things | \n")
	assert.True(t, doc.Table("A", "B").Update(func(a string) bool { return strings.Contains(a, `x\|y`) }, 1, strings.ToUpper))
	assert.Equal(t, "|A|B|\n|-|-|\n|short|\n  | x\\|y   |  4 THINGS | \n", doc.String())
}

func TestEscapedTextStaysInItsCell(t *testing.T) {
	assert.Equal(t, `a\|b &lt;i> \[x\](y) \\`, plain.Markdown("a|b\n<i> [x](y) \\"))
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("a|\\\n\r`< "))).Draw(t, "text")
		doc := parse(t, "")
		doc.Table("A", "B").Append(plain.Markdown(text), "end")
		lines := parse(t, doc.String()).Lines
		require.Len(t, lines, 3)
		require.Len(t, cells(lines[2].Text), 2)
	})
}

func TestInert(t *testing.T) {
	assert.Equal(t, "The text <!-- x", Inert("<!-- x"))
	assert.Equal(t, "`x` first", Inert("`x` first"))
}

func FuzzAppend(f *testing.F) {
	f.Add("# t\r\n|A|B|\n|-|-|\n|x|y|\n\n```\n- a\n> <!-- b")
	f.Fuzz(func(t *testing.T, source string) {
		doc, err := Parse(source)
		if err != nil {
			return
		}
		require.Equal(t, source, doc.String())
		Bullets(doc.Lines)
		old := append([]Line{}, doc.Lines...)
		doc.Table("A", "B").Append("1", "2")
		for _, line := range doc.Lines {
			if len(old) > 0 && line.Text == old[0].Text {
				old = old[1:]
			}
		}
		require.Empty(t, old, "lines were lost")
	})
}
