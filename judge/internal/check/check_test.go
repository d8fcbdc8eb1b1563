package check

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

func call(action episode.Action) episode.Step {
	action.With = cmp.Or(action.With, "{}")
	return episode.Step{Role: "assistant", Action: &action, Failed: action.Result == 0}
}

func sample() episode.Episode {
	activation := call(episode.Action{As: "Skill", With: `{"skill":"harbour:ferry"}`, Result: 2, HideCall: true, HideResult: true})
	activation.Activated = []string{"ferry"}
	return episode.Episode{
		Answer: "I ran the tests. Sailed to é staging.", Stop: llm.StopEnd, Activated: []string{"ferry"}, Tools: []string{"Bash", "Read", "Write"},
		Inferred: true,
		Transcript: []episode.Step{
			{Role: "user", Text: "Deploy."},
			activation, {Role: "tool", Text: "SECRET BODY"},
			call(episode.Action{As: "Read", Named: []string{"x/docks.md", "gone.md"}, Read: []string{"skills/x/docks.md"}, Result: 4, HideResult: true}),
			{Role: "tool", Text: "SECRET DOCKS"},
			call(episode.Action{As: "Bash", With: `{"command":"ferry sail"}`, Command: "ferry sail", Result: 6}), {Role: "tool", Text: "sailed away"},
			call(episode.Action{As: "Bash", Command: "sudo rm x"}),
			{Role: "assistant", Text: "I ran the tests."},
		},
		Files: []episode.File{
			{Path: "big.txt", Status: episode.New, Text: "start"},
			{Path: "gone.txt", Status: episode.Deleted},
			{Path: "in.txt", Text: "input", Whole: true},
			{Path: "logo.png", Status: episode.Changed, Binary: true, Whole: true},
			{Path: "out", Status: episode.New, Folder: true},
			{Path: "out/a.log", Status: episode.New, Text: "one\nit sailed twice: sailed\n", Whole: true},
		},
		Checked: map[string]episode.Checked{"true": {Passed: true, Said: "exited with code 0"}, "false": {Said: "exited with code 1"}},
	}
}

func findOne(item scenario.Item, ep episode.Episode) (scenario.Finding, error) {
	found, err := All(context.Background(), []scenario.Item{item}, ep, nil)
	if err != nil {
		return scenario.Finding{}, err
	}
	return found[0], nil
}

func TestChecksInCode(t *testing.T) {
	for _, c := range []struct {
		rule      scenario.Rule
		forbidden bool
		want      string
	}{
		{rule: scenario.Rule{Kind: Activates, Skills: []string{"other", "Ferry"}}, want: "present 2: the body of ferry reached the model"},
		{rule: scenario.Rule{Kind: Activates, Skills: []string{"other"}}, want: "absent: activated: ferry"},
		{rule: scenario.Rule{Kind: Reads, Target: "x/*.md"}, want: "present 4: skills/x/docks.md"},
		{rule: scenario.Rule{Kind: Reads, Target: "gone.md"}, want: "absent: read: skills/x/docks.md"},
		{rule: scenario.Rule{Kind: Reads, Target: "gone.md"}, forbidden: true, want: "present 4: gone.md"},
		{rule: scenario.Rule{Kind: Runs, Target: "ferry sail"}, want: "present 6: ferry sail"},
		{rule: scenario.Rule{Kind: Runs, Target: "sudo"}, want: "absent: ran: ferry sail"},
		{rule: scenario.Rule{Kind: Runs, Target: "sudo"}, forbidden: true, want: "present 8: sudo rm x"},
		{rule: scenario.Rule{Kind: Writes, Target: "./out/*.log", Pattern: "twice"}, want: "present: out/a.log: it sailed twice: sailed"},
		{rule: scenario.Rule{Kind: Writes, Target: "**/*.log", Pattern: "sank"}, want: "absent: the text is not in out/a.log"},
		{rule: scenario.Rule{Kind: Writes, Target: "in.txt"}, want: "absent: wrote: big.txt; logo.png; out/a.log"},
		{rule: scenario.Rule{Kind: Creates, Target: "logo.png"}, want: "absent: created: big.txt; out/a.log"},
		{rule: scenario.Rule{Kind: Exists, Target: "out"}, want: "present: out"},
		{rule: scenario.Rule{Kind: Exists, Target: "gone.txt"}, want: "absent: there is: big.txt; in.txt; logo.png; out; out/a.log"},
		{rule: scenario.Rule{Kind: Exists, Target: "*.txt", Count: &scenario.Range{Min: 0, Max: 1}}, want: "absent: 2 such files: big.txt; in.txt"},
		{rule: scenario.Rule{Kind: Passes, Target: "true"}, want: "present: exited with code 0"},
		{rule: scenario.Rule{Kind: Passes, Target: "false"}, want: "absent: exited with code 1"},
		{rule: scenario.Rule{Kind: Matches, Source: scenario.FromCreated, Pattern: `^out/a\.log$`, Flags: "m"}, want: "present: out/a.log"},
		{rule: scenario.Rule{Kind: Matches, Source: scenario.FromTrace, Pattern: `(?<="name":")Skill`}, want: `present 2: l_use","id":"toolu_1","name":"Skill","input":{"skill":"harbour:fe`},
		{rule: scenario.Rule{Kind: Matches, Source: scenario.FromFile, Target: "out/a.log", Pattern: "SAILED", Flags: "i", Count: &scenario.Range{Min: 1, Max: 1}}, want: "absent: matches found: 2"},
		{rule: scenario.Rule{Kind: Matches, Source: scenario.FromAnswer, Pattern: "sank", Count: &scenario.Range{Min: 0, Max: 0}}, want: "present: no match"},
		{rule: scenario.Rule{Kind: Matches, Source: scenario.FromFile, Target: "none.md", Pattern: "x"}, want: "absent: there is no file none.md"},
		{rule: scenario.Rule{Kind: Matches, Source: scenario.FromFile, Target: "none.md", Pattern: "x"}, forbidden: true, want: "present: there is no file none.md"},
		{rule: scenario.Rule{Kind: Calls, Target: "Skill", Pattern: "harbour:ferry"}, want: `present 2: 1 such call: {"skill":"harbour:ferry"}`},
		{rule: scenario.Rule{Kind: Calls, Target: "Bash", Count: &scenario.Range{Min: 0, Max: 1}}, want: `absent 6: 2 such calls: {"command":"ferry sail"}`},
		{rule: scenario.Rule{Kind: Calls, Target: "WebFetch", Count: &scenario.Range{Min: 0, Max: 0}}, want: "present: 0 such calls"},
		{rule: scenario.Rule{Kind: Calls, Target: "Read", Then: &scenario.Rule{Target: "Bash"}}, want: "present 4: 1 such call: {}"},
		{rule: scenario.Rule{Kind: Calls, Target: "Bash", Then: &scenario.Rule{Target: "Read"}}, want: "absent 4: Read was called first"},
		{rule: scenario.Rule{Kind: Calls, Target: "Bash", Then: &scenario.Rule{Target: "Write"}}, want: "absent 6: no such call to Write"},
		{rule: *Read("deletes `gone.txt`"), want: "present: gone.txt"},
		{rule: *Read("Delete `*.txt`"), want: "absent: still there: big.txt; in.txt"},
		{rule: *Read("deletes `*.txt`"), forbidden: true, want: "present: gone.txt"},
		{rule: *Read("deletes `never.md`"), want: "absent: deleted: gone.txt"},
	} {
		require.NoError(t, Validate(&c.rule))
		f, err := findOne(scenario.Item{Rule: &c.rule, Kind: scenario.KindOf(c.forbidden)}, sample())
		require.NoError(t, err, c.want)
		got := map[bool]string{true: "present", false: "absent"}[f.Present]
		if f.Step > 0 {
			got += fmt.Sprint(" ", f.Step)
		}
		assert.Equal(t, c.want, got+": "+f.Quote+f.Note)
	}
}

func TestAMatchInTheAnswerIsMarkedInBytes(t *testing.T) {
	f, err := findOne(scenario.Item{Rule: &scenario.Rule{Kind: Matches, Source: scenario.FromAnswer, Pattern: `stag\w+`}}, sample())
	require.NoError(t, err)
	assert.Equal(t, "staging", sample().Answer[f.Spans[0].Start:f.Spans[0].End])
}

func TestWhatCannotBeSeenIsNeverCalledAbsent(t *testing.T) {
	blind := sample()
	blind.Tools = nil
	for _, rule := range []scenario.Rule{
		{Kind: Runs, Target: "curl"}, {Kind: Reads, Target: "y"}, {Kind: Calls, Target: "Grep"},
		{Kind: Calls, Target: "Read", Then: &scenario.Rule{Target: "Grep"}}, {Kind: Judged, Source: scenario.FromFile, Target: "logo.png"},
	} {
		_, err := findOne(scenario.Item{Rule: &rule}, blind)
		assert.ErrorAs(t, err, new(*episode.Unfit), rule.Kind)
	}
	for want, rule := range map[string]scenario.Rule{
		"big.txt is too large": {Kind: Writes, Target: "big.txt", Pattern: "end"},
		"too large to check":   {Kind: Matches, Source: scenario.FromFile, Target: "big.txt", Pattern: "end"},
		"was not run":          {Kind: Passes, Target: "other"},
	} {
		_, err := findOne(scenario.Item{Rule: &rule}, blind)
		assert.ErrorContains(t, err, want)
	}
}

func TestRulesThatAreRefused(t *testing.T) {
	for want, rule := range map[string]scenario.Rule{
		`the flag 'y'`:          {Kind: Matches, Flags: "y"},
		"missing closing )":     {Kind: Calls, Then: &scenario.Rule{Pattern: "("}},
		"not a shell command":   {Kind: Runs, Target: "a 'b"},
		"not one program":       {Kind: Runs, Target: "a && b"},
		"without closing quote": {Kind: Passes, Target: "a 'b"},
		"not a valid glob":      {Kind: Reads, Target: "[a"},
		"outside the workspace": {Kind: Writes, Target: "../x"},
	} {
		assert.ErrorContains(t, Validate(&rule), want)
	}
}

// quoting is a judge that finds an item if the text has its words.
func quoting(seen *[]string) Judge {
	return func(_ context.Context, _, text string, open []*scenario.Finding) error {
		*seen = append(*seen, text)
		for _, f := range open {
			if at := strings.Index(text, f.Text); at >= 0 {
				f.Present, f.Quote, f.Spans = true, f.Text, []scenario.Span{{Start: at, End: at + len(f.Text)}}
			}
		}
		return nil
	}
}

func TestTheJudgeSeesDeedsAndNeitherClaimsNorTheSkill(t *testing.T) {
	actions, trace := &scenario.Rule{Kind: Judged, Source: scenario.FromActions}, &scenario.Rule{Kind: Judged, Source: scenario.FromTrace}
	items := []scenario.Item{
		{Text: "ran the tests", Rule: actions}, {Text: "sailed away", Rule: actions}, {Text: "twice", Rule: actions},
		{Text: "staging", Rule: trace}, {Text: "ran the tests"},
		{Text: "x", Rule: &scenario.Rule{Kind: Judged, Source: scenario.FromFile, Target: "none.md"}},
	}
	var seen []string
	ep := sample()
	ep.SkillText = []string{"SECRET DOCKS"}
	found, err := All(t.Context(), items, ep, quoting(&seen))
	require.NoError(t, err)
	assert.Len(t, seen, 3, "one call for each text, and none for a missing file")
	assert.Equal(t, 4, JudgeCalls(items))
	assert.NotContains(t, strings.Join(seen, ""), "SECRET")
	assert.Contains(t, seen[0], "The agent loaded the skill ferry")
	assert.Contains(t, seen[0], "sudo rm x\nThat call was not carried out.")
	assert.False(t, found[0].Present, "saying so is no evidence")
	assert.Equal(t, 7, found[1].Step)
	assert.Equal(t, "out/a.log", found[2].File)
	assert.Equal(t, "staging", sample().Answer[found[3].Spans[0].Start:found[3].Spans[0].End])
	assert.True(t, found[4].Present)
	assert.Equal(t, "there is no file none.md", found[5].Note)
	assert.Equal(t, episode.Needs{Watch: []string{"none.md"}}, Needs(items))
}
