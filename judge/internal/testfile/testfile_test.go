package testfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/internal/markdown"
)

const clean = "# Test: One\n\n## Prompt\n\"Why?\"\n\n## MUST Contain\n- a\n- b\n\n## MUST NOT Contain\n- c\n"

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	f, err := Parse(text)
	require.NoError(t, err)
	return f
}

func TestSpellingsOfOneScenario(t *testing.T) {
	for why, pairs := range map[string][]string{
		"as specified":       {},
		"CRLF":               {"\n", "\r\n"},
		"no-break spaces":    {" ", "\u00a0"},
		"no space after #":   {"# ", "#"},
		"blank lines":        {"\n", "\n\n"},
		"trailing blanks":    {"\n", "  \n"},
		"heading case":       {"Test:", "TEST :", "Prompt", "prompt:", "MUST Contain", "**Must contain**", "MUST NOT Contain", "must not"},
		"deeper headings":    {"# Test:", "## Test 1:", "## ", "### "},
		"underlined":         {"## Prompt", "Prompt\n------"},
		"curly quotes":       {`"Why?"`, "“Why?”"},
		"single quotes":      {`"Why?"`, "'Why?'"},
		"no quotes":          {`"Why?"`, "Why?"},
		"a block quote":      {`"Why?"`, `> "Why?"`},
		"a fence":            {`"Why?"`, "```text\nWhy?\n```"},
		"a rule and comment": {`"Why?"`, "<!-- hint -->\n\"Why?\"\n---"},
		"other bullets":      {"- a", "* a", "- b", "• b", "- c", "1) c"},
		"a placeholder":      {"- c", "- c\n- (none)"},
	} {
		f := mustParse(t, strings.NewReplacer(pairs...).Replace(clean))
		require.Len(t, f.Tests, 1, why)
		f.Tests[0].sections, f.Tests[0].has = nil, Test{}.has
		assert.Equal(t, &File{Tests: []Test{{Title: "One", Line: 1, Prompt: "Why?", Must: []string{"a", "b"}, MustNot: []string{"c"}}}}, f, why)
	}
}

func TestPromptsKeepTheirContent(t *testing.T) {
	for written, want := range map[string]string{
		"\"A wrapped\nprompt\"":               "A wrapped\nprompt",
		`"tabs" or "spaces"`:                  `"tabs" or "spaces"`,
		`"Is "flex" valid?"`:                  `Is "flex" valid?`,
		`'Why won't it start?'`:               `Why won't it start?`,
		"Fix:\n```sh\n# Test: no\nls\n```":    "Fix:\n```sh\n# Test: no\nls\n```",
		"Read:\n### Context\nSkill: cooking":  "Read:\n### Context\nSkill: cooking",
		"\"Read:\n# Title\ntext\"":            "Read:\n# Title\ntext",
		"Fix <br>\n<div>":                     "Fix <br>\n<div>",
		"```\na\n```\nand\n```\nb\n```":       "```\na\n```\nand\n```\nb\n```",
		"Fix:\n```\nline one\n\n    two\n```": "Fix:\n```\nline one\n\n    two\n```",
	} {
		f := mustParse(t, strings.Replace(clean, `"Why?"`+"\n\n", written+"\n", 1))
		require.Len(t, f.Tests, 1, written)
		assert.Equal(t, want, f.Tests[0].Prompt)
		assert.Equal(t, []string{"a", "b"}, f.Tests[0].Must, written)
	}
}

func TestDirectives(t *testing.T) {
	under := func(lines string) string { return strings.Replace(clean, "\n", "\n"+lines+"\n", 1) }
	f := mustParse(t, "---\nskill: top\n---\nInclude: a.md, `b.md`\n"+clean+under("**Skill:** own\nInclude: c.md"))
	assert.Equal(t, "top", f.Tests[0].Skill)
	assert.Equal(t, []string{"a.md", "b.md"}, f.Tests[0].Include)
	assert.Equal(t, "own", f.Tests[1].Skill)
	assert.Equal(t, []string{"a.md", "b.md", "c.md"}, f.Tests[1].Include)

	f = mustParse(t, under("```\nSkill: sample\n```")+clean+"Skill: last\nInclude: d.md\n")
	assert.Equal(t, "last", f.Tests[0].Skill, "the file's only line holds for all")
	assert.Equal(t, []string{"d.md"}, f.Tests[0].Include)
	assert.Equal(t, []string{"c"}, f.Tests[1].MustNot)
}

func TestNothingIsDroppedInSilence(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(clean, "## Prompt", "## Promt", 1):        "it has no prompt",
		strings.Replace(clean, "NOT Contain", "NOT Contian", 1):   `"MUST NOT Contian" is neither`,
		strings.Replace(clean, "- c", "c", 1):                     "has text but no bullets",
		clean + "## Prompt\nAgain?\n":                             "line 12 starts a second prompt",
		clean + "\nAlso d.\n":                                     `"Also d." is in no bullet`,
		clean + "## SHOULD Contain\n- d\n":                        `"SHOULD Contain" is neither sent nor checked`,
		clean + "# Test: Two\nLater.\n":                           `"# Test: Two" has no "## Prompt"`,
		strings.Replace(clean, "# Test: One", "# One", 1) + clean: "above the first",
	} {
		f := mustParse(t, text)
		said := f.Tests[0].Fault
		for _, note := range f.Notes {
			said += note.Message
		}
		assert.Contains(t, said, want)
	}
}

func TestAnotherFormatIsToldWhatItLacks(t *testing.T) {
	assert.Equal(t, `no "# Test:" heading`, mustParse(t, strings.Replace(clean, "Test: ", "", 1)).Lacks)
	assert.Equal(t, `no "## Prompt" section and no "## MUST Contain" section`, mustParse(t, "# Test: x\n## Setup\n").Lacks)
	_, err := Parse(strings.Repeat(">", 500))
	assert.Error(t, err)
}

func TestAddMustNot(t *testing.T) {
	const bare = "## Test: Two\r\n### Prompt\r\nHow?\r\n\r\n---\r\n"
	doc, err := markdown.Parse(bare + clean)
	require.NoError(t, err)
	require.NoError(t, AddMustNot(doc, "One", "Why?", "d"))
	require.NoError(t, AddMustNot(doc, "One", "Why?", "c"))
	require.NoError(t, AddMustNot(doc, "Two", "How?", "e"))
	assert.Equal(t, "## Test: Two\r\n### Prompt\r\nHow?\r\n\r\n### MUST NOT Contain\r\n- e\r\n\r\n---\r\n"+clean+"- d\r\n", doc.String())
	assert.ErrorContains(t, AddMustNot(doc, "One", "Edited?", "d"), "has changed")
}

func FuzzParse(f *testing.F) {
	f.Add("Skill: x\n" + clean + "Test: b\n===\nPrompt\n---\n> “x”\n```\n")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if err != nil {
			return
		}
		require.NotEqual(t, parsed.Tests == nil, parsed.Lacks == "")
		for _, test := range parsed.Tests {
			if test.Fault != "" {
				continue
			}
			require.NotEmpty(t, test.Prompt)
			doc, _ := markdown.Parse(text)
			require.NoError(t, AddMustNot(doc, test.Title, test.Prompt, "x"))
		}
	})
}
