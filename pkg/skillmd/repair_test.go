package skillmd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/internal/base/textfile"
)

func TestRepairQuotes(t *testing.T) {
	for before, after := range map[string]string{
		"description: Sorts: beans.":                   `description: "Sorts: beans."`,
		"description: Use when:":                       `description: "Use when:"`,
		"description: `sort` seeds":                    "description: \"`sort` seeds\"",
		"description: **Bold** text":                   `description: "**Bold** text"`,
		`description: "Sow early" is the rule.`:        `description: '"Sow early" is the rule.'`,
		`description: "Sow" or "reap"`:                 `description: '"Sow" or "reap"'`,
		`description: "Say "sow" to start"`:            `description: 'Say "sow" to start'`,
		"description: 'It's time'":                     `description: "It's time"`,
		`description: Path: C:\it's "here"`:            `description: "Path: C:\\it's \"here\""`,
		"description: Trays: #4 and the # sign":        `description: "Trays: #4 and the # sign"`,
		"description:   Sorts: beans.  # note \n# b":   "description:   \"Sorts: beans.\"  # note \n# b",
		"description: Sorts\n\n  Use when: dry.\nk: v": "description: \"Sorts\n\n  Use when: dry.\"\nk: v",
		"description:\n  Sorts.\n  Triggers: sow":      "description:\n  \"Sorts.\n  Triggers: sow\"",
		"description: Uses Node.js: fast":              `description: "Uses Node.js: fast"`,
		"description: Set user.name: yours":            `description: "Set user.name: yours"`,
		"hint: [tray] [month]\ndescription: a: b":      "hint: \"[tray] [month]\"\ndescription: \"a: b\"",
		"k: |\n  x: y: z\nmetadata:\n  by: @sam":       "k: |\n  x: y: z\nmetadata:\n  by: \"@sam\"",
		"license: 2.0 # note":                          `license: "2.0" # note`,
	} {
		for _, end := range []string{"\n", "\r\n"} {
			file := func(fields string) string { return strings.ReplaceAll(withFields(fields), "\n", end) }
			repaired, mended := Repair([]byte(file(before)))
			assert.Equal(t, file(after), string(repaired))
			assert.NotEmpty(t, mended, before)
			_, err := Parse(repaired)
			assert.NoError(t, err, before)
		}
	}
}

func TestRepairLeavesWhatHasNoOneAnswer(t *testing.T) {
	for why, fields := range map[string]string{
		"a glued key":                   "description: 排序。origin: home",
		"a glued key in Latin text":     "description: Sorts seeds.version: 2",
		"a key after a sentence":        "description: Sorts seeds. license: MIT",
		"a key that may be indented":    "description: Sorts.\n  license: MIT",
		"an open quote":                 `description: "Sorts.`,
		"a comma from JSON":             `description: "Sorts.",`,
		"a bad escape":                  `description: "C:\dir"`,
		"a typo in a list":              "tags: [a, b]]",
		"a typo in JSON":                `metadata: {"a": 1} x`,
		"text after a block header":     "description: > Sorts: beans",
		"a list on the key's line":      "tags: - a",
		"a comment":                     "description: Tray #4",
		"a repeated key":                "name: sorter",
		"a type that a client reads":    "metadata:\n  always: true",
		"a tab":                         "description: Sorts\n\tbeans: now",
		"a control character":           "description: Sorts: \x1b",
		"bullets that are not indented": "description: Use when:\n- dry",
		"a line that is not indented":   "description: Sorts: beans\nand peas.",
		"a line with no key":            "tags:\n- `a`",
	} {
		repaired, mended := Repair([]byte(withFields(fields)))
		assert.Equal(t, withFields(fields), string(repaired), why)
		assert.Empty(t, mended, why)
	}
}

func TestRepairLeavesTextBetweenHorizontalRules(t *testing.T) {
	for _, text := range []string{
		"# Form\n\n---\n\nname: your name\n\n---\nMore.\n",
		"# Form\n\n---\nname: your name\nThen sign it.\n---\nMore.\n",
	} {
		repaired, mended := Repair([]byte(text))
		assert.Equal(t, text, string(repaired))
		assert.Empty(t, mended)
	}
}

func TestRepairSaving(t *testing.T) {
	const head = "---\nname: sorter\n---"
	for before, after := range map[string]string{
		"\ufeff" + clean:       clean,
		"\ufeff\ufeff" + clean: clean,
		string(textfile.Encode(clean, textfile.UTF16LE)): clean,
		strings.ReplaceAll(clean, "---", "---\t "):       clean,
		"\n \n " + clean:                  clean,
		"<!-- c -->\n\n" + head + "\nB\n": head + "\n<!-- c -->\n\nB\n",
		"# Title\n" + head:                head + "\n# Title\n",
	} {
		repaired, _ := Repair([]byte(before))
		assert.Equal(t, after, string(repaired))
	}
}

func TestRepairSkipsRules(t *testing.T) {
	repaired, mended := Repair(textfile.Encode(withFields("description: a: b"), textfile.UTF16BE), "file-utf16")
	assert.Equal(t, textfile.Encode(withFields(`description: "a: b"`), textfile.UTF16BE), repaired)
	assert.Len(t, mended, 1)
}

func TestRepairStopsAtItsLimit(t *testing.T) {
	var fields strings.Builder
	for i := range maxQuoted {
		fields.WriteString("k" + strings.Repeat("x", i) + ": a: b\n")
	}
	_, mended := Repair([]byte(withFields(fields.String())))
	assert.Len(t, mended, maxQuoted)
	_, mended = Repair([]byte(withFields(fields.String() + "last: a: b")))
	assert.Empty(t, mended)
}

// requireSoundRepair holds the promises of Repair, for any bytes.
func requireSoundRepair(t require.TestingT, data []byte) {
	repaired, _ := Repair(data)
	again, _ := Repair(repaired)
	require.Equal(t, string(repaired), string(again), "a second repair changes nothing")
	lenient, err := Parser{Lenient: true}.Parse(data)
	after, errAfter := Parse(repaired)
	require.Equal(t, err == nil, errAfter == nil, "a lenient parse loads what a repair makes load")
	if err != nil {
		return
	}
	require.Equal(t, []string{lenient.Name, lenient.Description}, []string{after.Name, after.Description})
	if before, err := Parse(data); err == nil {
		require.Equal(t, []string{before.Name, before.Description, before.Body}, []string{after.Name, after.Description, after.Body})
	}
}

func TestRepairGivesTheDescriptionAsTyped(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"seeds", "a:", `"b"`, "it's", `c\d`, "`e`", "[f]", "{g}", "種:", "---", "100%", "*"}), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		typed := strings.Join(append([]string{"Sorts:"}, words.Draw(t, "words")...), " ")
		data := []byte(withFields("description: " + typed))
		requireSoundRepair(t, data)
		repaired, _ := Repair(data)
		f, err := Parse(repaired)
		require.NoError(t, err)
		require.Equal(t, typed, f.Description)
	})
}

func FuzzFile(f *testing.F) {
	for _, seed := range []string{
		clean, "\ufeff# T\r\n--- \r\nname: 7\r\n---", withFields("description: a: b  # c\n  d\nh: [a] [b]"),
		withFields("description: 'It's'\nmetadata:\n  k: `v`"), clean + "- [a](b 'c') `d`\n```\n[e]: f\n---\nname: g\n---\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		requireSoundRepair(t, data)
		scannedLinks(string(data))
	})
}
