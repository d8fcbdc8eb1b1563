package skillmd

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALineThatIsAlmostAFenceIsNamed(t *testing.T) {
	const keys = "name: sorter\ndescription: Sorts.\n"
	for text, want := range map[string]string{
		"----\n" + keys + "----\n":       `the first line is "----"`,
		"—\r\n" + keys + "—\n":           `the first line is "—"`,
		"\u200b---\n" + keys + "---\n":   `the first line is "\u200b---"`,
		"--- # top\n" + keys + "---\n":   `the first line is "--- # top"`,
		"+++\nname = 'sorter'\n+++\n":    `the first line is "+++"`,
		"  ---\n  name: sorter\n  ---":   `the first line is "  ---"`,
		keys + "---\n":                   "no --- opens the frontmatter",
		"----\nA page.\n":                "the file has no frontmatter",
		"---\n" + keys + "...\nBody.\n":  `line 4 is "..."; write exactly ---`,
		"---\n" + keys + " ---\n":        `line 4 is " ---"`,
		"---\n" + keys + "\nTitle\n--\n": "add a line of exactly ---",
	} {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestAFenceThatAValueSwallowsIsReported(t *testing.T) {
	for fields, want := range map[string]string{
		"description: Sorts.\n ---\n\n# Title\n":                    "4:2 fence-in-value",
		"description: Sorts.\nmetadata:\n  by: sam---\n\n# Title\n": "5:10 fence-in-value",
		"description: Sorts ---":                                    "",
	} {
		assert.Equal(t, want, found(t, save(t, withFields(fields))), fields)
	}
}
