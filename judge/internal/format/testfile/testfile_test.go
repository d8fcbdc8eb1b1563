package testfile

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/judge/internal/format/markdown"
)

const clean = "# Test: One\n\n## Prompt\n\"Why?\"\n\n## MUST Contain\n- a\n- b\n\n## MUST NOT Contain\n- c\n"

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	f, err := Parse(text)
	require.NoError(t, err)
	return f
}

// listed gives entries as "+a -b", with "do:" for those of a Do list.
func listed(entries []Entry) string {
	var words []string
	for _, e := range entries {
		words = append(words, map[bool]string{false: "+", true: "-"}[e.Not]+map[bool]string{true: "do:"}[e.Do]+e.Text)
	}
	return strings.Join(words, " ")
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
		"emoji":              {"## MUST Contain", "## ✅ MUST Contain", "## MUST NOT Contain", "## :x: MUST NOT Contain 🚫"},
		"numbered headings":  {"## Prompt", "## 1. Prompt", "## MUST Contain", "## B) MUST Contain", "## MUST NOT", "## 3.1 MUST-NOT"},
		"indented headings":  {"## MUST NOT", "  ## MUST NOT"},
		"labels":             {"## Prompt", "**Prompt:**", "## MUST Contain", "Must contain:", "\n## MUST NOT Contain", "__MUST NOT Contain__"},
		"HTML":               {"## MUST NOT Contain", "<h2>MUST NOT Contain</h2>"},
		"asides":             {"MUST NOT Contain", "MUST NOT Contain (from the baseline) <!-- v2 -->"},
		"after a comment":    {"## MUST NOT", "<!-- v2 --> ## MUST NOT", `"Why?"`, `<!-- v2 --> "Why?"`, "- b", "<!-- x --> - b"},
		"notes":              {"- b\n", "- b\n### Notes\n- z\n#### More\nMust: check\n", "- c\n", "- c\n<!--\n## MUST NOT\n- y\n-->\n"},
		"a description":      {"One\n", "One\nWhat this is about.\nFixes: #3\n"},
		"a placeholder":      {"- c", "- c\n- (none)"},
	} {
		f := mustParse(t, strings.NewReplacer(pairs...).Replace(clean))
		require.Len(t, f.Tests, 1, why)
		got := f.Tests[0]
		assert.Equal(t, []any{"One", 1, "Why?", "", "+a +b -c"}, []any{got.Title, got.Line, got.Prompt, got.Fault, listed(got.Items)}, why)
	}
}

func TestPromptsKeepTheirContent(t *testing.T) {
	for written, want := range map[string]string{
		"\"A wrapped\nprompt\"":                 "A wrapped\nprompt",
		`"tabs" or "spaces"`:                    `"tabs" or "spaces"`,
		`"Is "flex" valid?"`:                    `Is "flex" valid?`,
		`'Why won't it start?'`:                 `Why won't it start?`,
		"Fix:\n```sh\n# Test: no\nls\n```":      "Fix:\n```sh\n# Test: no\nls\n```",
		"Read:\n### Context\nSkill: cooking":    "Read:\n### Context\nSkill: cooking",
		"\"Read:\n# Title\ntext\"":              "Read:\n# Title\ntext",
		"\"Write it.\nMust include:\n- tests\"": "Write it.\nMust include:\n- tests",
		"> Write it.\n> MUST Contain:":          "Write it.\nMUST Contain:",
		"Improve this.\nPrompt:\nBe brief.":     "Improve this.\nPrompt:\nBe brief.",
		"Fix <br>\n<div>":                       "Fix <br>\n<div>",
		"```\na\n```\nand\n```\nb\n```":         "```\na\n```\nand\n```\nb\n```",
		"Fix:\n```\nline one\n\n    two\n```":   "Fix:\n```\nline one\n\n    two\n```",
	} {
		f := mustParse(t, strings.Replace(clean, `"Why?"`+"\n\n", written+"\n", 1))
		require.Len(t, f.Tests, 1, written)
		assert.Equal(t, want, f.Tests[0].Prompt)
		assert.Equal(t, "+a +b -c", listed(f.Tests[0].Items)+f.Tests[0].Fault, written)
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
	assert.Equal(t, "+a +b -c", listed(f.Tests[1].Items))
}

func TestFilesAndDeedsAndTriggers(t *testing.T) {
	f := mustParse(t, "Files: common\n# Test: Suite\n## Test 1: Do\n- Files: `a`, b\nCheck files: check.py\n### Prompt\nGo\n### MUST Do\n- x\n### MUST NOT Do\n- y\n"+
		"# Group\n## Test 2: When\n### MUST Trigger\n- \"Ship it\"\n### MUST NOT Trigger\n- todo list\n")
	require.Len(t, f.Tests, 2)
	do, when := f.Tests[0], f.Tests[1]
	assert.Equal(t, []any{"", "+do:x -do:y", []string{"common", "a", "b"}, []string{"check.py"}}, []any{do.Fault, listed(do.Items), do.Files, do.CheckFiles})
	assert.Equal(t, []any{"", "+Ship it -todo list", []string{"common"}, 15}, []any{when.Fault, listed(when.Queries), when.Files, when.Queries[0].Line})
}

func TestWhatMayCarryACheckStopsItsTest(t *testing.T) {
	with := func(old, text string) string { return strings.Replace(clean, old, text, 1) }
	const not = "## MUST NOT Contain"
	for text, want := range map[string]string{
		with("## Prompt", "## Promt"):                 `line 3: "Promt" is no section`,
		with(`"Why?"`, ""):                            "line 1: it has no prompt",
		with(not, "## MUST NOT Contian"):              `line 10: "MUST NOT Contian" is no section`,
		with(not, "## MSUT NOT Contain"):              `line 10: "MSUT NOT Contain" is no section`,
		with(not, "### MUST NOT Recommend"):           "line 10:",
		with(not, "### Forbidden"):                    "line 10:",
		with(not, "  ### Forbidden"):                  "line 10:",
		with(not, "## MUST Contain (none of these)"):  "line 10:",
		with(not, "## MUST ~~NOT~~ Contain"):          "line 10:",
		with(not, "**Never:**"):                       "line 10: \"**Never:**\" is in no bullet",
		with(not, "Wrong\n---"):                       "line 10:",
		with("\n"+not, "Forbidden"):                   "line 9:",
		with(not, "- Forbidden:"):                     "line 10: \"Forbidden:\" ends in a colon",
		with(not+"\n-", "- MUST NOT Contain\n  -"):    "line 10: \"- MUST NOT Contain\" starts like a checklist",
		with(not+"\n-", "**MUST NOT:**"):              "line 10:",
		with("## MUST Contain", "### MUST Mention"):   `line 6: "MUST Mention" may be a part of the prompt`,
		with("## MUST Contain", "Must include:"):      "line 6:",
		with("- b\n", "## Notes\n### MUST Avoid\n"):   "line 9:",
		with("One\n", "One\nMUST mention b\n"):        `line 2: "MUST mention b" is in no checklist`,
		with("- c", "c"):                              `line 11: "c" is in no bullet`,
		with("- c", "- TODO"):                         "line 11: \"TODO\" may be an item",
		with("- a\n- b", "- a <!-- old\n- b -->"):     "line 7: a comment starts in this item",
		with(not, "<!-- later ->\n"+not):              "line 10: the comment that starts here is not closed",
		with(`"Why?"`, "```\nWhy?"):                   "line 4: the code fence that starts here is not closed",
		"<!-- draft\n" + clean:                        "line 1: the comment",
		clean + "## Prompt\nAgain?\n":                 "line 12: a second prompt",
		clean + "\nAlso d.\n":                         `line 13: "Also d." is in no bullet`,
		clean + "## SHOULD Contain\n- d\n":            `line 12: "SHOULD Contain" is no section`,
		"# Test: Two\nLater.\n" + clean:               "line 1: it has no prompt",
		"# Test: Two\n## MUST Trigger\n":              "line 1: it has no queries",
		with("Test: ", ""):                            "above the first",
		with("Test: ", "") + clean:                    "above the first",
		"Skill: a\nSkill: b\n" + clean:                `line 2: "Skill: b" disagrees with "Skill: a"`,
		"Skill: a\n" + clean + "\nSkill: b\n" + clean: `line 14: "Skill: b" stands between two tests`,
		"Inlcude: a.md\n" + clean:                     `line 1: "Inlcude:" is not read: write "Include:"`,
		"Files:\n- a.csv\n" + clean:                   `line 1: "Files:" names nothing`,
	} {
		f := mustParse(t, text)
		require.NotEmpty(t, f.Tests, text)
		assert.Contains(t, f.Tests[0].Fault, want, text)
	}
}

func TestOnlyAnUntouchedTestIsAStub(t *testing.T) {
	const stub = "# Test: " + StubTitle + "\n## Prompt\n<!-- hint -->\n## MUST Contain\n"
	assert.True(t, mustParse(t, stub).Tests[0].Stub)
	assert.Contains(t, mustParse(t, stub+"- a").Tests[0].Fault, "no prompt")
}

func TestAnotherFormatIsToldWhatItLacks(t *testing.T) {
	assert.Equal(t, `no "# Test:" heading and no "## MUST Contain" section`, mustParse(t, "# Steps\n## Prompt\nx").Lacks)
	assert.Equal(t, `no "## Prompt" section and no "## MUST Contain" section`, mustParse(t, "# Test: x\n## Setup\n").Lacks)
	_, err := Parse(strings.Repeat(">", 500))
	assert.Error(t, err)
}

func TestAddMustNot(t *testing.T) {
	const bare = "## Test: Two\r\n### Prompt\r\nHow?\r\n\r\n---\r\n"
	doc, err := markdown.Parse(bare + clean)
	require.NoError(t, err)
	var additions []Addition
	for _, a := range [][3]string{{"One", "Edited?", "d"}, {"One", "Why?", "d"}, {"One", "Why?", "c"}, {"Two", "How?", "e"}, {"Two", "How?", "f"}, {"Two", "How?", "e"}} {
		additions = append(additions, Addition{Title: a[0], Prompt: a[1], Text: a[2]})
	}
	errs := Add(doc, additions)
	assert.ErrorContains(t, errs[0], "has changed")
	assert.NoError(t, errors.Join(errs[1:]...))
	assert.Equal(t, "## Test: Two\r\n### Prompt\r\nHow?\r\n\r\n### MUST NOT Contain\r\n- e\r\n- f\r\n\r\n---\r\n"+clean+"- d\r\n", doc.String())
}

func TestAnAddedQueryReadsBackAsItIs(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "b", ":", "<!--", "#", "- ", "\"", "TODO", "MUST NOT: ", "```", "Skill: x"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.TrimSpace(strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(t, "text"), ""))
		doc, err := markdown.Parse("# Test: T\n## MUST Trigger\n- old\n")
		require.NoError(t, err)
		errs := Add(doc, []Addition{{Title: "T", Text: text, Query: true}, {Title: "T", Text: "Why:", Query: true, Expected: true}})
		f, err := Parse(doc.String())
		require.NoError(t, errors.Join(err, errs[1]))
		want := "+old +Why: -" + text
		if errs[0] != nil {
			want = "+old +Why:"
		}
		require.Equal(t, want, listed(f.Tests[0].Queries)+f.Tests[0].Fault)
	})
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
			if test.Fault != "" || test.Stub {
				continue
			}
			require.True(t, test.Prompt != "" || test.Queries != nil)
			doc, _ := markdown.Parse(text)
			require.NoError(t, Add(doc, []Addition{{Title: test.Title, Prompt: test.Prompt, Text: "x"}})[0])
		}
	})
}

func TestALongWorldIsNotCopiedForEachLine(t *testing.T) {
	block := strings.Repeat("# a line of the world\n", 10_000)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f := mustParse(t, clean+"## World\n```\na: b\n```\n```\n"+block+"```\n")
	runtime.ReadMemStats(&after)
	assert.Equal(t, []Block{{"a: b\n", 13}, {block, 16}}, f.Tests[0].Worlds)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(500*len(block)))
}
