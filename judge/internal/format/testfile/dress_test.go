package testfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// A dresser writes a valid file as people do. Some of its ways are sound, and
// others are slips that only a refusal can answer.
type dresser struct {
	*rapid.T
	slips bool
}

func (d dresser) pick(sound []string, slips ...string) string {
	if d.slips && len(slips) > 0 && rapid.IntRange(0, 11).Draw(d.T, "slip") == 11 {
		sound = slips
	}
	return rapid.SampledFrom(sound).Draw(d.T, "way")
}

func (d dresser) heading(name string) string {
	name = d.pick([]string{name, name + ":", name + " (v2)"},
		strings.ToLower(name), strings.Replace(name, "MUST", "MSUT", 1), strings.Replace(name, "MUST", "SHOULD", 1),
		strings.Replace(name, "NOT", "NTO", 1), name+" Ever", strings.Replace(name, "NOT", "(NOT)", 1))
	name = fmt.Sprintf(d.pick([]string{"%s", "**%s**", "_%s_", "❌ %s", "%s ✅", "**3) %s**", "%s <!-- c -->"}, "2. %s", "`%s`", "~~%s~~"), name)
	line := d.pick([]string{"## %s", "### %s", "###### %s", "## %s ##", "## 2. %s", "\n%s\n---", "<!-- c --> ## %s", "<h3>%s</h3>", "%s"},
		"##%s", "####### %s", "> ## %s", "- %s", "- ## %s", "    ## %s", "\t%s", "| %s |")
	return d.pick([]string{"", "\n", "\n\n"}) + d.pick([]string{"", " ", "  ", "   "}) + fmt.Sprintf(line, name) + "\n"
}

func (d dresser) item(text string) string {
	line := d.pick([]string{"- %s", "* %s", "+ %s", "1. %s", "• %s", "- [ ] %s", "- **%s**", "- `%s`", "- 🔑 %s", "- the\n  %s", "- <!-- c --> %s"},
		"%s", "-%s", "\n%s", "> %s", "```\n%s\n```", "\n| %s |", "a) %s", "  - %s")
	return fmt.Sprintf(line, text) + "\n"
}

func (d dresser) between() string {
	return d.pick([]string{"", "", "\n", "<!-- c -->\n", "\n***\n", "<!--\n## MUST Contain\n- hidden\n-->\n"},
		"<!-- c ->\n", "```\n", "~~~sh\n", "\nSome words.\n", "### Group\n", "<details>\n")
}

// file returns a file of two tests, and the entry that each word stands for.
func (d dresser) file() (text string, want [2]map[string]Entry) {
	var b strings.Builder
	for n := range want {
		want[n] = map[string]Entry{}
		fmt.Fprintf(&b, "# Test: T%d\n## Prompt\n%s\n", n, d.pick([]string{"Why?", `"Why?"`, "```\nWhy?\n```", "<!-- c --> Why?"}))
		for _, list := range rapid.Permutation([]string{"MUST Contain", "MUST NOT Contain", "MUST Do", "MUST NOT Do"}).Draw(d.T, "order") {
			b.WriteString(d.heading(list))
			for range 2 {
				word := fmt.Sprintf("w%d%dw", n, len(want[n]))
				want[n][word] = Entry{Not: strings.Contains(list, "NOT"), Do: strings.HasSuffix(list, "Do")}
				b.WriteString(d.item(word) + d.between())
			}
		}
	}
	return b.String(), want
}

func TestNoDressLosesAnItemOrChangesItsSide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := dresser{t, rapid.Bool().Draw(t, "slips")}
		text, want := d.file()
		f, err := Parse(text)
		require.NoError(t, err)
		refused := false
		for _, test := range f.Tests {
			if test.Fault != "" {
				require.True(t, d.slips, "a sound file is refused: %s\n%s", test.Fault, text)
				require.Regexp(t, `^line \d+: `, test.Fault)
				refused = true
				continue
			}
			got := map[string]Entry{}
			for word := range want[test.Title[1]-'0'] {
				for _, e := range test.Items {
					if strings.Contains(e.Text, word) {
						got[word] = Entry{Not: e.Not, Do: e.Do}
					}
				}
			}
			require.Equal(t, want[test.Title[1]-'0'], got, text)
			require.True(t, strings.HasPrefix(test.Prompt, "Why?") && !strings.Contains(listed(test.Items), "hidden"), text)
		}
		require.True(t, refused || len(f.Tests) == len(want), "a test is lost:\n%s", text)
	})
}
