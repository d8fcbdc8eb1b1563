package grade

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/judge/scenario"
)

func TestSentences(t *testing.T) {
	for text, want := range map[string]string{
		"Stop it. Why? Go on!\r\n\r\n  Done": "Stop it.|Why?|Go on!|Done",
		"1. Run `a b`. Then wait.\n2. Leave": "1. Run `a b`.|Then wait.|2. Leave",
		"Use a tool, e.g. make, in a.b now":  "Use a tool, e.g. make, in a.b now",
		"It needs 3.11 on port 80. Go":       "It needs 3.11 on port 80.|Go",
		"he fell . he was 25 . it rained .":  "he fell .|he was 25 .|it rained .",
		"先运行。再停止！":                           "先运行。|再停止！",
		" \n\t":                              "",
	} {
		var got []string
		for _, span := range sentences(text) {
			got = append(got, text[span.Start:span.End])
		}
		assert.Equal(t, want, strings.Join(got, "|"))
	}
}

// requireNothingLost checks that every character is in one short sentence, and
// every sentence on a page of bounded size.
func requireNothingLost(t require.TestingT, text string) {
	spans, from := sentences(text), 0
	for _, span := range spans {
		require.Empty(t, strings.TrimSpace(text[from:span.Start]))
		require.True(t, span.Start < span.End && span.End-span.Start <= maxSentence)
		require.True(t, !utf8.ValidString(text) || utf8.ValidString(text[span.Start:span.End]))
		from = span.End
	}
	require.Empty(t, strings.TrimSpace(text[from:]))
	paged := map[scenario.Span]bool{}
	for _, page := range pages(spans) {
		size := 0
		for _, span := range page {
			paged[span] = true
			size += span.End - span.Start
		}
		require.True(t, len(page) <= pageSentences && size < pageBytes+maxSentence)
	}
	require.Len(t, paged, len(spans))
}

func TestNoTextIsLost(t *testing.T) {
	pieces := []string{"word ", "end. ", "\n", "é", "。", "  ", "\u00a0", strings.Repeat("語", 200), strings.Repeat("long ", 900), strings.Repeat("a\n", 150)}
	rapid.Check(t, func(t *rapid.T) {
		requireNothingLost(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "pieces"), ""))
	})
}

func FuzzSentences(f *testing.F) {
	f.Add("One. Two\n\xff" + strings.Repeat("\x80", 600))
	f.Fuzz(func(t *testing.T, text string) { requireNothingLost(t, text) })
}
