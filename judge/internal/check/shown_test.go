package check

import (
	"context"
	"fmt"
	"html"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

const docks = "# Docks\n\nThe staging dock is \"DV-7\" & opens at nine, on every working day.\nHARBOUR-CLEAR\n港口在九点开放，请提前到达码头。\n"

func TestTheSkillsTextIsMaskedHoweverItIsPrinted(t *testing.T) {
	prefixed := func(format string) string {
		var b strings.Builder
		for i, line := range strings.Split(docks, "\n") {
			fmt.Fprintf(&b, format+"%s\n", i+1, line)
		}
		return b.String()
	}
	for how, printed := range map[string]string{
		"as it is": docks,
		"numbered": prefixed("%6d→"),
		"searched": strings.ReplaceAll(prefixed("refs/d.md:%d:"), "refs/d.md:2:\n", ""),
		"in XML":   "<file>\n" + html.EscapeString(docks) + "</file>",
		"in JSON":  `{"output":` + strconv.Quote("\n"+docks) + "}",
		"cut off":  docks[:60],
		"CRLF":     strings.ReplaceAll(docks, "\n", "\r\n"),
	} {
		shown := newMask([]string{docks}).apply(printed + "\nDocks=hunter2")
		assert.NotRegexp(t, "staging|DV-7|HARBOUR|港口", shown, how)
		assert.Contains(t, shown, skillMark, how)
		assert.Contains(t, shown, "Docks=hunter2", how)
	}
	glued := "The staging dock is \"DV-7\" & opens at nine, on every working day.pw=hunter2"
	assert.Equal(t, skillMark+".pw=hunter2", newMask([]string{docks}).apply(glued))
	assert.Equal(t, "# "+skillMark+"\n8080\n"+skillMark, newMask([]string{docks}).apply("# Docks\n8080\nHARBOUR-CLEAR"))
}

func TestAMaskLeavesOtherTextAlone(t *testing.T) {
	m := newMask([]string{docks})
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a-z0-9 \\\n:&;#é-]*`).Draw(t, "text")
		require.Equal(t, text, m.apply(text))
	})
}

func FuzzMask(f *testing.F) {
	f.Add(docks, "1: "+docks)
	f.Fuzz(func(t *testing.T, skill, text string) {
		if shown := newMask([]string{skill}).apply(text); shown != text {
			require.Contains(t, shown, skillMark)
		}
	})
}

func shownOf(t *testing.T, ep episode.Episode, source scenario.Source) (text string, err error) {
	t.Helper()
	items := []scenario.Item{{Text: "x", Rule: &scenario.Rule{Kind: Judged, Source: source}}}
	_, err = All(t.Context(), items, ep, func(_ context.Context, _, shown string, _ []*scenario.Finding) error {
		text = shown
		return nil
	})
	return text, err
}

func TestChangedFilesAreShownWholeOrNotAtAll(t *testing.T) {
	filler := strings.Repeat("nothing of note\n", 5000)
	file := func(path, text string) episode.File {
		return episode.File{Path: path, Status: episode.New, Text: text, Size: int64(len(text)), Whole: true}
	}
	cut := episode.File{Path: "node_modules/a/big.js", Status: episode.New, Size: 9}
	ep := episode.Episode{Files: []episode.File{file("a.md", filler+"hunter2"+filler), cut, file("node_modules/b.js", "LIBRARY")}}
	shown, err := shownOf(t, ep, scenario.FromActions)
	require.NoError(t, err)
	assert.Contains(t, shown, filler+"hunter2"+filler)
	assert.Contains(t, shown, "Folder node_modules (dependencies, not shown): 2 changed files")
	assert.NotContains(t, shown, "LIBRARY")

	cut.Path = "big.js"
	_, err = shownOf(t, episode.Episode{Files: []episode.File{cut}}, scenario.FromActions)
	require.ErrorContains(t, err, "cannot be shown all of big.js")
	_, err = shownOf(t, episode.Episode{Files: []episode.File{file("a.md", strings.Repeat("x", maxEvidence))}}, scenario.FromActions)
	assert.ErrorContains(t, err, "the limit is 2 MiB")
}

func talkative() episode.Episode {
	finish := &episode.Action{As: "finish", With: `{"message":"Done."}`, HideCall: true}
	return episode.Episode{Answer: "Done.", Tools: []string{"Bash"}, Transcript: []episode.Step{
		{Role: llm.User, Text: "Deploy."},
		{Role: llm.Assistant, Text: "Is DV-7 right for $5?"},
		{Role: llm.User, Text: "Go ahead."},
		{Role: llm.Assistant, Text: "ASIDE", Delegated: true},
		{Role: llm.Assistant, Action: finish},
	}}
}

func TestWhatWasSaidIsEvidenceOnlyForWords(t *testing.T) {
	for source, want := range map[scenario.Source]string{
		"":                   "Is DV-7 right for $5?\nDone.",
		scenario.FromAnswer:  "Done.",
		scenario.FromActions: "",
		scenario.FromTrace:   "The agent said:\nIs DV-7 right for $5?\nThe agent was told:\nGo ahead.\nFinal answer:\nDone.",
	} {
		shown, err := shownOf(t, talkative(), source)
		require.NoError(t, err)
		assert.Equal(t, want, shown, source)
	}
}

func TestOnlyAPatternWithNoAnchorSeesEarlierWords(t *testing.T) {
	for item, want := range map[scenario.Item]bool{
		{Pattern: `DV-7`}:                  true,
		{Pattern: `[^a]V-7.*\$5`}:          true,
		{Pattern: `DV-7`, FinalOnly: true}: false,
		{Pattern: `\A\s*Done`}:             true,
		{Pattern: `\A\s*Is`}:               false,
		{Pattern: `(?m)\?$`}:               false,
		{Pattern: `ASIDE|Go ahead`}:        false,
	} {
		found, err := All(t.Context(), []scenario.Item{item}, talkative(), nil)
		require.NoError(t, err)
		assert.Equal(t, want, found[0].Present, item.Pattern)
	}
}

func TestOnlyTheSkillsPartOfACallIsFromTheSkill(t *testing.T) {
	both := &episode.Action{As: "Bash", Command: "cat docks.md notes.txt", Result: 1, HideCall: true, HideResult: true}
	ep := episode.Episode{SkillText: []string{docks}, Transcript: []episode.Step{{Action: both}, {Text: docks + "three crates"}}}
	rule := &scenario.Rule{Kind: Judged, Source: scenario.FromActions}
	items := []scenario.Item{{Text: "docks.md", Rule: rule}, {Text: "three crates", Rule: rule}}
	found, err := All(t.Context(), items, ep, quoting(new([]string)))
	require.NoError(t, err)
	assert.True(t, found[0].FromSkill)
	assert.True(t, found[1].Present && !found[1].FromSkill)
}
