package survey

import (
	"encoding/json"
	"fmt"
	"html"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/pkg/compare"
)

// prose is a text of n lines, no two alike.
func prose(topic string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "Put %s %d in tray <%d> & water it for %d days.\n", topic, i, i*7, i*13)
	}
	return text.String()
}

func TestFind(t *testing.T) {
	text, same := prose("bean", 100), strings.Repeat("Sort by month, and then by size. ", 300)
	quoted, _ := json.Marshal(text)
	for name, c := range map[string]struct {
		text, sent string
		want       compare.Delivery
		at         int
	}{
		"as it is":                  {text, "<body>" + text + "</body>", compare.Whole, 0},
		"in XML":                    {text, html.EscapeString(text), compare.Whole, 0},
		"in JSON":                   {text, string(quoted), compare.Whole, 0},
		"indented, with CRLF":       {text, strings.ReplaceAll(text, "\n", "\r\n    "), compare.Whole, 0},
		"with line numbers":         {text, "    1|" + strings.ReplaceAll(text, "\n", "\n   22|"), compare.Whole, 0},
		"empty":                     {"\n", "No such skill.", compare.Whole, 0},
		"an error in its place":     {text, "Put it simply: there is no such skill.", compare.Absent, 0},
		"the end lost":              {text, text[:1001] + "</body>", compare.Cut, 1001},
		"the last word lost":        {text, text[:len(text)-3], compare.Cut, len(text) - 3},
		"the start lost":            {text, text[2000:], compare.Cut, 9},
		"the middle lost":           {text, text[:1001] + "\n" + text[4000:], compare.Cut, 1001},
		"a little of the middle":    {text, text[:1001] + "[9 truncated]" + text[1010:], compare.Cut, 1001},
		"repeating text cut":        {same, same[:8001] + "</body>", compare.Cut, 8001},
		"a placeholder emptied":     {text + "Use $1 here.\n" + prose("pea", 3), text + "Use  here.\n" + prose("pea", 3), compare.Altered, len(text) + 4},
		"a placeholder at the end":  {text + "Task: $ARGUMENTS", text + "Task: ", compare.Altered, len(text) + 6},
		"a long command run":        {text + "!`" + prose("pea", 9) + "`", text + "3 files", compare.Altered, len(text)},
		"a word replaced all along": {text, strings.ReplaceAll(text, "<7", "(7"), compare.Altered, 65},
	} {
		got := find(c.text, c.sent)
		assert.Equal(t, c.want, got.Delivery, name)
		assert.InDelta(t, c.at, got.At, 2, name)
	}
	got := find(text+"Run ${DIR}/go.sh now, and then wait for a while.", text+"Run /a/b/go.sh now, and then wait for a while.")
	assert.Equal(t, [2]string{"${DIR}/go.sh", "/a/b/go.sh"}, [2]string{got.Was, got.Is})
}

func TestHowADescriptionArrives(t *testing.T) {
	const description = "The seed-sorter sorts packets --- use it when asked to plan a sowing, or to tidy the shed."
	s := NewSample("seed-sorter/SKILL.md", []byte("---\nname: seed-sorter\ndescription: "+description+"\n---\n"))
	for entry, want := range map[string]compare.Delivery{
		"- seed-sorter: " + description:                                 compare.Whole,
		"- seed-sorter: " + description[:70] + "…":                      compare.Cut,
		"- seed-sorter: The seed-sorter sorts packets\n- other: Sows.":  compare.Cut,
		"- seed-sorter: (file: r1/seed-sorter/SKILL.md)":                compare.Absent,
		"- seed-sorter: " + strings.Replace(description, "---", "-", 1): compare.Altered,
	} {
		assert.Equal(t, want, readListing("Skills:\n"+entry, "Skills:\n", []*Sample{s}).description(s).Delivery, entry)
	}
}

func TestOnlyTheWholeTextIsWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[a-cé種$.]{1,9}[ \n]`), 1, 80).Draw(t, "words")
		text := strings.Join(words, "")
		require.Equal(t, compare.Whole, find(text, "<"+html.EscapeString(text)+">").Delivery)

		from := rapid.IntRange(0, len(words)-1).Draw(t, "from")
		to := rapid.IntRange(from+1, len(words)).Draw(t, "to")
		got := find(text, strings.Join(words[:from], "")+"Z"+strings.Join(words[to:], ""))
		require.NotEqual(t, compare.Whole, got.Delivery)
		require.LessOrEqual(t, got.At, len(text))
	})
}

func FuzzFind(f *testing.F) {
	f.Add(prose("bean", 3), prose("bean", 2))
	f.Fuzz(func(t *testing.T, text, sent string) {
		require.LessOrEqual(t, find(text, sent).At, len(text))
		require.Equal(t, compare.Whole, find(text, sent+text).Delivery)
	})
}

func TestADescriptionThatEndsInAnEllipsisIsCut(t *testing.T) {
	const description = "Agent skill for migration-plan - invoke with $agent-migration-plan"
	s := NewSample("agent-migration-plan/SKILL.md", []byte("---\nname: agent-migration-plan\ndescription: "+description+"\n---\n"))
	l := readListing("- agent-migration-plan: "+description[:57]+"...\n- other: Sows.\n", "", []*Sample{s})
	assert.Equal(t, Match{Delivery: compare.Cut, At: 57, Missing: len(description) - 57}, l.description(s))
}
