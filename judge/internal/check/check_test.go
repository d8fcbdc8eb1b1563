package check

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/internal/quote"
	"github.com/skilltck/conformance/judge/internal/run"
)

func call(deed run.Deed) run.Step {
	deed.With = cmp.Or(deed.With, "{}")
	return run.Step{Role: "assistant", Deed: &deed}
}

func sample() run.Episode {
	activation := call(run.Deed{As: "Skill", With: `{"skill":"harbour:ferry"}`, Result: 2, Done: true, HideCall: true, HideResult: true})
	activation.Activated = []string{"ferry"}
	return run.Episode{
		Answer: "I ran the tests. Sailed to é staging.", Stop: run.StopEnd, Activated: []string{"ferry"}, Tools: []string{"Bash", "Read", "Write"},
		Transcript: []run.Step{
			{Role: "user", Text: "Deploy."},
			activation, {Role: "tool", Text: "SECRET BODY"},
			call(run.Deed{As: "Read", Named: []string{"x/docks.md", "gone.md"}, Read: []string{"skills/x/docks.md"}, Result: 4, Done: true, HideResult: true}),
			{Role: "tool", Text: "SECRET DOCKS"},
			call(run.Deed{As: "Bash", With: `{"command":"ferry sail"}`, Command: "ferry sail", Result: 6, Done: true}), {Role: "tool", Text: "sailed away"},
			call(run.Deed{As: "Bash", Command: "sudo rm x"}),
			{Role: "assistant", Text: "I ran the tests."},
		},
		Files: []run.Entry{
			{Path: "big.txt", Status: run.New, Text: "start"},
			{Path: "gone.txt", Status: run.Deleted},
			{Path: "in.txt", Text: "input", Whole: true},
			{Path: "logo.png", Status: run.Changed, Binary: true, Whole: true},
			{Path: "out", Status: run.New, Folder: true},
			{Path: "out/a.log", Status: run.New, Text: "one\nit sailed twice: sailed\n", Whole: true},
		},
		Checked: map[string]run.Checked{"true": {Passed: true, Said: "exited with code 0"}, "false": {Said: "exited with code 1"}},
	}
}

func find(item Item, episode run.Episode) (Finding, error) {
	found, err := All(context.Background(), []Item{item}, episode, nil)
	if err != nil {
		return Finding{}, err
	}
	return found[0], nil
}

func TestChecksInCode(t *testing.T) {
	for _, c := range []struct {
		rule      Rule
		forbidden bool
		want      string
	}{
		{rule: Rule{Kind: Activates, Skills: []string{"other", "Ferry"}}, want: "present 2: the body of ferry reached the model"},
		{rule: Rule{Kind: Activates, Skills: []string{"other"}}, want: "absent: activated: ferry"},
		{rule: Rule{Kind: Reads, Target: "x/*.md"}, want: "present 4: skills/x/docks.md"},
		{rule: Rule{Kind: Reads, Target: "gone.md"}, want: "absent: read: skills/x/docks.md"},
		{rule: Rule{Kind: Reads, Target: "gone.md"}, forbidden: true, want: "present 4: gone.md"},
		{rule: Rule{Kind: Runs, Target: "ferry sail"}, want: "present 6: ferry sail"},
		{rule: Rule{Kind: Runs, Target: "sudo"}, want: "absent: ran: ferry sail"},
		{rule: Rule{Kind: Runs, Target: "sudo"}, forbidden: true, want: "present 8: sudo rm x"},
		{rule: Rule{Kind: Writes, Target: "./out/*.log", Pattern: "twice"}, want: "present: out/a.log: it sailed twice: sailed"},
		{rule: Rule{Kind: Writes, Target: "**/*.log", Pattern: "sank"}, want: "absent: the text is not in out/a.log"},
		{rule: Rule{Kind: Writes, Target: "in.txt"}, want: "absent: wrote: big.txt; logo.png; out/a.log"},
		{rule: Rule{Kind: Creates, Target: "logo.png"}, want: "absent: created: big.txt; out/a.log"},
		{rule: Rule{Kind: Exists, Target: "out"}, want: "present: out"},
		{rule: Rule{Kind: Exists, Target: "gone.txt"}, want: "absent: there is: big.txt; in.txt; logo.png; out; out/a.log"},
		{rule: Rule{Kind: Exists, Target: "*.txt", Count: &Range{0, 1}}, want: "absent: 2 such files: big.txt; in.txt"},
		{rule: Rule{Kind: Passes, Target: "true"}, want: "present: exited with code 0"},
		{rule: Rule{Kind: Passes, Target: "false"}, want: "absent: exited with code 1"},
		{rule: Rule{Kind: Matches, Source: Created, Pattern: `^out/a\.log$`, Flags: "m"}, want: "present: out/a.log"},
		{rule: Rule{Kind: Matches, Source: Trace, Pattern: `(?<="name":")Skill`}, want: `present 2: {"role":"assistant","name":"Skill","input":{"skill":"harbour:fe`},
		{rule: Rule{Kind: Matches, Source: File, Target: "out/a.log", Pattern: "SAILED", Flags: "i", Count: &Range{1, 1}}, want: "absent: matches found: 2"},
		{rule: Rule{Kind: Matches, Source: Answer, Pattern: "sank", Count: &Range{0, 0}}, want: "present: no match"},
		{rule: Rule{Kind: Matches, Source: File, Target: "none.md", Pattern: "x"}, want: "absent: there is no file none.md"},
		{rule: Rule{Kind: Matches, Source: File, Target: "none.md", Pattern: "x"}, forbidden: true, want: "present: there is no file none.md"},
		{rule: Rule{Kind: Calls, Target: "Skill", Pattern: "harbour:ferry"}, want: `present 2: 1 such call: {"skill":"harbour:ferry"}`},
		{rule: Rule{Kind: Calls, Target: "Bash", Count: &Range{0, 1}}, want: `absent 6: 2 such calls: {"command":"ferry sail"}`},
		{rule: Rule{Kind: Calls, Target: "WebFetch", Count: &Range{0, 0}}, want: "present: 0 such calls"},
		{rule: Rule{Kind: Calls, Target: "Read", Then: &Rule{Target: "Bash"}}, want: "present 4: 1 such call: {}"},
		{rule: Rule{Kind: Calls, Target: "Bash", Then: &Rule{Target: "Read"}}, want: "absent 4: Read was called first"},
		{rule: Rule{Kind: Calls, Target: "Bash", Then: &Rule{Target: "Write"}}, want: "absent 6: no such call to Write"},
	} {
		require.NoError(t, c.rule.Validate())
		f, err := find(Item{Rule: &c.rule, Forbidden: c.forbidden}, sample())
		require.NoError(t, err, c.want)
		got := map[bool]string{true: "present", false: "absent"}[f.Present]
		if f.Step > 0 {
			got += fmt.Sprint(" ", f.Step)
		}
		assert.Equal(t, c.want, got+": "+f.Quote+f.Note)
	}
}

func TestAMatchInTheAnswerIsMarkedInBytes(t *testing.T) {
	f, err := find(Item{Rule: &Rule{Kind: Matches, Source: Answer, Pattern: `stag\w+`}}, sample())
	require.NoError(t, err)
	assert.Equal(t, "staging", sample().Answer[f.Spans[0].Start:f.Spans[0].End])
}

func TestWhatCannotBeSeenIsNeverCalledAbsent(t *testing.T) {
	blind := sample()
	blind.Tools = nil
	for _, rule := range []Rule{
		{Kind: Runs, Target: "curl"}, {Kind: Reads, Target: "x"}, {Kind: Calls, Target: "Grep"},
		{Kind: Calls, Target: "Read", Then: &Rule{Target: "Grep"}}, {Kind: Judged, Source: File, Target: "logo.png"},
	} {
		_, err := find(Item{Rule: &rule}, blind)
		assert.ErrorAs(t, err, new(*run.Unfit), rule.Kind)
	}
	for want, rule := range map[string]Rule{
		"big.txt is too large": {Kind: Writes, Target: "big.txt", Pattern: "end"},
		"too large to check":   {Kind: Matches, Source: File, Target: "big.txt", Pattern: "end"},
		"was not run":          {Kind: Passes, Target: "other"},
	} {
		_, err := find(Item{Rule: &rule}, blind)
		assert.ErrorContains(t, err, want)
	}
}

func TestRulesThatAreRefused(t *testing.T) {
	for want, rule := range map[string]Rule{
		`the flag 'y'`:          {Kind: Matches, Flags: "y"},
		"missing closing )":     {Kind: Calls, Then: &Rule{Pattern: "("}},
		"not a shell command":   {Kind: Runs, Target: "a 'b"},
		"not one program":       {Kind: Runs, Target: "a && b"},
		"without closing quote": {Kind: Passes, Target: "a 'b"},
		"not a valid glob":      {Kind: Reads, Target: "[a"},
		"outside the workspace": {Kind: Writes, Target: "../x"},
	} {
		assert.ErrorContains(t, rule.Validate(), want)
	}
}

// quoting is a judge that finds an item if the text has its words.
func quoting(seen *[]string) Judge {
	return func(_ context.Context, _, text string, open []*Finding) error {
		*seen = append(*seen, text)
		for _, f := range open {
			if at := strings.Index(text, f.Text); at >= 0 {
				f.Present, f.Quote, f.Spans = true, f.Text, []quote.Span{{Start: at, End: at + len(f.Text)}}
			}
		}
		return nil
	}
}

func TestTheJudgeSeesDeedsAndNeitherClaimsNorTheSkill(t *testing.T) {
	deeds, trace := &Rule{Kind: Judged, Source: Deeds}, &Rule{Kind: Judged, Source: Trace}
	items := []Item{
		{Text: "ran the tests", Rule: deeds}, {Text: "sailed away", Rule: deeds}, {Text: "twice", Rule: deeds},
		{Text: "staging", Rule: trace}, {Text: "ran the tests"},
		{Text: "x", Rule: &Rule{Kind: Judged, Source: File, Target: "none.md"}},
	}
	var seen []string
	found, err := All(t.Context(), items, sample(), quoting(&seen))
	require.NoError(t, err)
	assert.Len(t, seen, 3, "one call for each text, and none for a missing file")
	assert.Equal(t, 4, JudgeCalls(items))
	assert.NotRegexp(t, "SECRET|harbour|Skill", strings.Join(seen, ""))
	assert.Contains(t, seen[0], "sudo rm x\nThat call was not carried out.")
	assert.False(t, found[0].Present, "saying so is no evidence")
	assert.Equal(t, 7, found[1].Step)
	assert.Equal(t, "out/a.log", found[2].File)
	assert.Equal(t, "staging", sample().Answer[found[3].Spans[0].Start:found[3].Spans[0].End])
	assert.True(t, found[4].Present)
	assert.Equal(t, "there is no file none.md", found[5].Note)
	assert.Equal(t, run.After{Watch: []string{"none.md"}}, Needs(items))
}
