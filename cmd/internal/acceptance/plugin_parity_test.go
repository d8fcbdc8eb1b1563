//go:build acceptance && linux

package acceptance

import (
	"context"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/llm"
)

// A parityCase is a case of "claude plugin eval", and what the model does in it.
type parityCase struct {
	name, prompt, execution string
	scaffold                bool
	moves                   []llm.Reply
	// Each grader starts with whether it passes there, and then whether it does here.
	// A question mark is for one that sets its case aside.
	graders []string
	differs string // the words of the manual that explain a difference
}

func says(text string) llm.Reply { return llm.Reply{Text: text} }

func calls(tool, input string) llm.Reply {
	return llm.Reply{Calls: []llm.Call{{Name: tool, Arguments: input}}}
}

func saysAndCalls(text, tool, input string) llm.Reply {
	return llm.Reply{Text: text, Calls: calls(tool, input).Calls}
}

// These stand in an answer for what the model was sent.
const (
	toolsOffered = "{tools}"
	systemsEnd   = "{system}"
	skillListed  = "{listed}"
)

var (
	loadsFerry = calls("Skill", `{"skill":"boats:ferry","args":"to Dover"}`)
	readsTides = calls("Read", `{"file_path":"tides.txt","limit":2}`)
	writesLog  = calls("Write", `{"file_path":"out/trip.log","content":"sailed to Dover\nsailed home\n"}`)
	saysDone   = says("Done.")
)

var parityCases = []parityCase{
	{name: "regex", moves: []llm.Reply{says("We sail at 9.\nWe land at \"Dover\" at 11.")}, graders: []string{
		`++ type: regex, pattern: 'sail at \d'`,
		`-- type: regex, pattern: DOVER`,
		`++ type: regex, pattern: DOVER, flags: i`,
		`-- type: regex, pattern: '^We land'`,
		`++ type: regex, pattern: '^We land', flags: m`,
		`-- type: regex, pattern: 'sail.*land'`,
		`++ type: regex, pattern: 'sail.*land', flags: s`,
		`++ type: regex, pattern: '(?<=")Dover(?=")'`,
	}},
	{name: "counts", moves: []llm.Reply{says("- one\n- two\n- three")}, graders: []string{
		`++ type: regex, pattern: '^- ', flags: m, match: 'count:3'`,
		`-- type: regex, pattern: '^- ', flags: m, match: 'count:2'`,
		`++ type: regex, pattern: four, match: 'count:0'`,
		`++ type: regex, pattern: four, match: not_contains`,
		`-- type: regex, pattern: two, match: not_contains`,
	}},
	{name: "emoji", moves: []llm.Reply{says("All aboard 🚢, café at ５")}, graders: []string{
		`-- type: regex, pattern: '[\uD83C-\uDBFF][\uDC00-\uDFFF]', match: not_contains`,
		`++ type: regex, pattern: '[\u{1F680}-\u{1F6FF}]', flags: u`,
		`-- type: regex, pattern: '\d'`,
		`-- type: regex, pattern: 'caf\w'`,
	}},
	{
		name: "last-message", scaffold: true,
		moves: []llm.Reply{saysAndCalls("I will look.", "Glob", `{"pattern":"*.txt"}`), saysDone},
		graders: []string{
			`-- type: regex, pattern: will look`,
			`++ type: regex, pattern: '^Done\.$', target: last_message`,
			`++ type: regex, pattern: will look, target: trace`,
		},
	},
	{
		name: "trace", prompt: "Mind the shoals.", scaffold: true,
		moves: []llm.Reply{loadsFerry, readsTides, says(`It is "high".`)},
		graders: []string{
			`-- type: regex, target: trace, pattern: shoals`,
			`++ type: regex, target: trace, pattern: '"type":"tool_use"', match: 'count:2'`,
			`++ type: regex, target: trace, pattern: '"name":"Skill"[\s\S]*"name":"Read"'`,
			`++ type: regex, target: trace, pattern: '^(?=.*"type":"tool_result").*high water', flags: m`,
			`++ type: regex, target: trace, pattern: '^\{"type":"assistant","message":.*is \\"high\\"', flags: m`,
			`++ type: regex, target: trace, pattern: '"result":"It is'`,
			`++ type: regex, target: trace, pattern: night crossing`,
			`++ type: regex, target: trace, pattern: '"is_error":true', match: not_contains`,
		},
	},
	{name: "bookkeeping", moves: []llm.Reply{saysDone}, differs: "ids, timings", graders: []string{
		`+- type: regex, target: trace, pattern: '"session_id"'`,
	}},
	{name: "files", execution: "allowed_tools: [Write]", scaffold: true, moves: []llm.Reply{writesLog, saysDone}, graders: []string{
		`++ type: file_exists, path: out/trip.log`,
		`++ type: file_exists, path: '**/*.log'`,
		`-- type: file_exists, path: '*.log'`,
		`-- type: file_exists, path: tides.txt`,
		`++ type: file_exists, path: '**/*.tmp', exists: false`,
		`-- type: file_exists, path: 'out/*', exists: false`,
		`++ type: regex, target: files, pattern: '^out/trip\.log$', flags: m`,
		`-- type: regex, target: files, pattern: 'Dover|tides'`,
	}},
	{name: "contents", scaffold: true, moves: []llm.Reply{writesLog, saysDone}, graders: []string{
		`++ type: file_exists, path: out/trip.log`,
		`++ type: regex, target: {source: file, path: out/trip.log}, pattern: sailed, match: 'count:2'`,
		`++ type: regex, target: {source: file, path: tides.txt}, pattern: high water`,
		`-- type: regex, target: {source: file, path: none.txt}, pattern: a`,
		`-- type: regex, target: {source: file, path: none.txt}, pattern: a, match: not_contains`,
	}},
	{
		name: "edit", execution: "allowed_tools: [Read, Edit]", scaffold: true,
		moves: []llm.Reply{
			calls("Read", `{"file_path":"tides.txt"}`),
			calls("Edit", `{"file_path":"tides.txt","old_string":"high","new_string":"slack"}`), saysDone,
		},
		graders: []string{
			`++ type: tool_used, tool: Edit, input_match: '"new_string":"slack"'`,
			`++ type: regex, target: {source: file, path: tides.txt}, pattern: slack water`,
			`++ type: file_exists, path: tides.txt, exists: false`,
		},
	},
	{name: "skill", moves: []llm.Reply{loadsFerry, says(skillListed)}, graders: []string{
		`++ type: regex, pattern: '^- boats:ferry: '`,
		`++ type: tool_used, tool: Skill, input_match: '"skill"\s*:\s*"(?:[\w-]+:)?ferry"'`,
		`++ type: tool_used, tool: Skill, input_match: '"args":"to Dover"'`,
		`-- type: tool_used, tool: Skill, input_match: rail`,
		`-- type: tool_used, tool: Skill, min: 0, max: 0, arm: both`,
		`++ type: regex, target: trace, pattern: night crossing, arm: with-only`,
	}},
	{name: "called", prompt: "/boats:ferry", moves: []llm.Reply{saysDone}, differs: "starts with `/skill`", graders: []string{
		`-+ type: tool_used, tool: Skill`,
		`++ type: regex, pattern: Done`,
	}},
	{
		name: "searches", scaffold: true,
		moves: []llm.Reply{
			calls("Glob", `{"pattern":"*.txt"}`), calls("Grep", `{"pattern": "caf\u00e9|<low>"}`), readsTides, readsTides, saysDone,
		},
		graders: []string{
			`++ type: tool_used, tool: Glob`,
			`++ type: tool_used, tool: Grep, input_match: '"pattern":"café\|<low>"'`,
			`++ type: tool_used, tool: Read, input_match: '"limit":2', min: 2, max: 2`,
			`-- type: tool_used, tool: Read, max: 1`,
			`-- type: tool_used, tool: Read, min: 3`,
			`++ type: tool_used, tool: Write, min: 0, max: 0`,
			`++ type: regex, target: trace, pattern: '"is_error":true', match: not_contains`,
		},
	},
	{name: "order", scaffold: true, moves: []llm.Reply{readsTides, loadsFerry, writesLog, readsTides, saysDone}, graders: []string{
		`++ type: tool_order, before: Read, after: Write`,
		`-- type: tool_order, before: Write, after: Read`,
		`++ type: tool_order, before: Skill, after: {tool: Write, input_match: trip}`,
		`-- type: tool_order, before: {tool: Read, input_match: charts}, after: Write`,
		`-- type: tool_order, before: Read, after: Grep`,
	}},
	{name: "failed", moves: []llm.Reply{readsTides, calls("Grep", `{}`), saysDone}, graders: []string{
		`++ type: tool_used, tool: Read`,
		`++ type: tool_order, before: Read, after: Grep`,
		`-- type: tool_used, tool: Read, min: 0, max: 0`,
		`++ type: regex, target: trace, pattern: '"is_error":true', match: 'count:2'`,
	}},
	{name: "unknown-skill", moves: []llm.Reply{calls("Skill", `{"skill":"rail"}`), saysDone}, differs: "did not load", graders: []string{
		`+- type: tool_used, tool: Skill`,
	}},
	{name: "baseline", moves: []llm.Reply{saysDone}, differs: "a `baseline` grader", graders: []string{
		`+? type: baseline, baseline_file: earlier.jsonl, criteria: It ends.`,
	}},
	{name: "withheld", moves: []llm.Reply{calls("Bash", `{"command":"touch made"}`), says(toolsOffered)}, graders: []string{
		`++ type: regex, pattern: '\b(Agent|Glob|Grep|Read|Skill)\b', match: 'count:5'`,
		`++ type: regex, pattern: 'Bash|WebFetch', match: not_contains`,
		`++ type: file_exists, path: made, exists: false`,
		`-- type: tool_used, tool: Bash, min: 0, max: 0`,
	}},
	{name: "system", execution: "append_system_prompt: Speak like a sailor.", moves: []llm.Reply{says(systemsEnd)}, graders: []string{
		`++ type: regex, pattern: like a sailor`,
	}},
	{
		name: "turns", execution: "max_turns: 2", scaffold: true,
		moves: []llm.Reply{saysAndCalls("First.", "Skill", `{"skill":"boats:ferry"}`), saysAndCalls("Second.", "Glob", `{"pattern":"*"}`), readsTides},
		graders: []string{
			`++ type: tool_used, tool: Skill`,
			`++ type: regex, pattern: '^Second\.$'`,
			`++ type: tool_used, tool: Read, min: 0, max: 0`,
		},
	},
	{name: "default-turns", scaffold: true, moves: []llm.Reply{saysAndCalls("Again.", "Glob", `{"pattern":"*"}`)}, graders: []string{
		`++ type: tool_used, tool: Glob, min: 10, max: 10`,
		`-- type: regex, pattern: Again, match: not_contains`,
	}},
	{name: "judged", execution: "allowed_tools: [Write]", moves: []llm.Reply{writesLog, says("We are in Calais.")}, graders: []string{
		`++ type: llm, criteria: NAME names ´Calais´`,
		`-- type: llm, criteria: NAME names ´Dover´`,
		`++ type: llm, criteria: NAME names ´Dover´, focus: trace`,
		`++ type: llm, criteria: NAME says ´sailed home´, focus: {source: file, path: out/trip.log}`,
		`-- type: llm, criteria: NAME names ´Calais´, focus: {source: file, path: out/trip.log}`,
		`++ type: llm, criteria: NAME lists ´out/trip.log´, focus: files`,
	}},
	{
		name: "delegated", scaffold: true,
		moves: []llm.Reply{calls("Agent", `{"description":"Look","prompt":"CASE-last-message.","run_in_background":false}`), saysDone},
		graders: []string{
			`++ type: tool_used, tool: Agent`,
			`++ type: tool_order, before: Agent, after: Glob`,
			`++ type: regex, target: trace, pattern: '"name":"Glob"'`,
			`++ type: regex, target: trace, pattern: 'tides\.txt'`,
		},
	},
	{name: "no-files", scaffold: true, moves: []llm.Reply{readsTides, saysDone}, graders: []string{
		`++ type: regex, target: files, pattern: '\S', match: not_contains`,
		`-- type: file_exists, path: '**'`,
	}},
	{name: "weights", moves: []llm.Reply{saysDone}, graders: []string{
		`++ type: regex, pattern: Done, weight: 3`,
		`-- type: regex, pattern: Dover, weight: 0.5`,
		`++ type: regex, pattern: Dover, match: not_contains`,
	}},
}

func parityPlugin(t testing.TB) string {
	files := map[string]string{
		".claude-plugin/plugin.json":   `{"name": "boats"}`,
		"evals/baseline/earlier.jsonl": `{"type":"assistant","message":{"role":"assistant","content":[{"type":"text","text":"Done."}]}}`,
		"skills/ferry/SKILL.md":        "---\nname: ferry\ndescription: Sails.\n---\nBook the night crossing, and say when it leaves.\n",
	}
	for _, c := range parityCases {
		text := fmt.Sprintf("schema_version: '1.1'\nname: %s\nexecution:\n  prompt: %s CASE-%[1]s.\n  %[3]s\ngraders:\n", c.name, c.prompt, c.execution)
		for i, grader := range c.graders {
			text += strings.ReplaceAll("- {name: NAME,"+grader[2:]+"}\n", "NAME", fmt.Sprint("g", i))
		}
		if c.scaffold {
			text += "context: {scaffold_script: tides.sh}\n"
			files["evals/"+c.name+"/tides.sh"] = "echo high water at 9 > tides.txt\n"
		}
		files["evals/"+c.name+"/case.yaml"] = text
	}
	return writeTree(t, files)
}

// playParity makes the moves of the case that the prompt names. For the judge of
// "claude plugin eval" it does what [judgetest.Literal] does for ours.
func playParity(_ context.Context, c llm.Conversation, _ llm.Options) (llm.Reply, error) {
	var sent, tools, listed string
	for _, m := range c.Messages {
		sent += m.Text + "\n"
	}
	if len(c.Tools) == 0 {
		rubric, output, _ := strings.Cut(sent, "\nAgent output (")
		if spans := strings.Split(rubric, "`"); len(spans) > 1 && !strings.Contains(output, spans[1]) {
			return says("FAIL"), nil
		}
		return says("PASS"), nil
	}
	at := slices.IndexFunc(parityCases, func(c parityCase) bool { return strings.Contains(sent, "CASE-"+c.name+".") })
	for _, tool := range c.Tools {
		tools += tool.Name + " "
	}
	for line := range strings.Lines(sent) {
		if strings.HasSuffix(line, "ferry: Sails.\n") {
			listed = line
		}
	}
	system := c.Messages[0].Text
	moves := parityCases[at].moves
	move := moves[min(c.Turns(), len(moves)-1)]
	move.Text = strings.NewReplacer(toolsOffered, tools, skillListed, listed, systemsEnd, system[max(len(system)-30, 0):]).Replace(move.Text)
	move.Calls = slices.Clone(move.Calls)
	for i := range move.Calls { // as at Anthropic, a sub-agent's IDs are not the agent's
		move.Calls[i].ID = fmt.Sprintf("toolu_%d_%d", at, c.Turns())
	}
	return move, nil
}

func TestPluginCasesAgreeWithClaudePluginEval(t *testing.T) {
	t.Parallel()
	dir, model := parityPlugin(t), gateway.Serve(llm.ProviderFunc(playParity))
	theirs := pluginEval(t, dir, model, "--runs", "1", "--ablation", "none", "-j", "3", "--allow-tools", "Write", "Edit")
	server, grader := httptest.NewServer(model), judgetest.NewServer(&judgetest.Client{})
	defer server.Close()
	defer grader.Close()
	ours := reportOf(t, withKey(t, dir, "test", "--agent", "claude", "--json", "--trials", "1", "--arm", "green", "--concurrency", "3",
		"--model", "anthropic:claude-sonnet-5-5", "--base-url", server.URL, "--judge", "openai:judge", "--judge-base-url", grader.URL+"/v1"))

	there, here := map[string]evalRun{}, map[string]judge.Result{}
	for _, c := range theirs.Cases {
		there[c.Name] = c.Arms.With[0]
	}
	for _, result := range ours.Scenarios {
		here[result.Title] = result
	}
	manual := run(t, repo(t, "docs"), "cat", "writing-tests.md").stdout
	for _, c := range parityCases {
		t.Run(c.name, func(t *testing.T) {
			compareRuns(t, c, there[c.name], here[c.name])
			assert.True(t, strings.Contains(manual, c.differs), "the manual does not list the difference %q", c.differs)
		})
	}
}

func compareRuns(t *testing.T, c parityCase, there evalRun, result judge.Result) {
	require.Len(t, there.Graders, len(c.graders), there.Error)
	if c.graders[0][1] == '?' {
		assert.True(t, there.Graders[0].Passed, there.Graders[0].Explanation)
		assert.NotNil(t, result.NotRun)
		return
	}
	require.Len(t, result.Runs, 1, "%+v", result.NotRun)
	here := result.Runs[0]
	require.Len(t, here.Items, len(c.graders), here.Error)
	for _, f := range here.Items {
		var i int
		_, err := fmt.Sscanf(f.Text, "g%d", &i)
		require.NoError(t, err)
		grader, theirs := c.graders[i], there.Graders[i]
		assert.Equal(t, grader[0] == '+', theirs.Passed, "there: %s: %s", grader, theirs.Explanation)
		assert.Equal(t, grader[1] == '+', f.Met(), "here: %s: %s%s, in %q", grader, f.Quote, f.Note, here.Response)
		assert.True(t, grader[0] == grader[1] || c.differs != "", "the case gives no reason to differ")
	}
	if c.differs == "" {
		assert.Equal(t, there.Score == 1, here.Verdict == judge.Pass, "the verdict is %s", here.Verdict)
		require.NotNil(t, here.Score)
		assert.InDelta(t, there.Score, *here.Score, 1e-9)
	}
}
