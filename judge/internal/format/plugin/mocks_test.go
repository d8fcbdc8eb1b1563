package plugin

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/judge/world"
)

func TestMocksBecomeFakeTools(t *testing.T) {
	c := caseOf(t, tree{
		"../../plugin.json":  `{"name": "my.boats", "mcpServers": ["./servers.json"]}`,
		"../../servers.json": `{"mcpServers": {"tracker": {}}}`, "../../.mcp.json": `{"tide": {}}`,
		"../mocks/tracker/file.md":         "The suite's.",
		"mocks/tracker/file.md":            "---\r\nexpect: {id: number}\r\nerror: true\r\n---\r\n{{file:fixtures/{input.id}.json}}",
		"../mocks/tracker/fixtures/7.json": "seven",
		"../mocks/tracker/_tools.json":     `{"tools": [{"name": "file", "description": "Files.", "inputSchema": {"type":"object"}}]}`,
		"../mocks/tide/now.md":             "High.", "../mocks/loose/ping.md": "Pong.", "../mocks/.replay/a.md": "",
	})
	assert.Zero(t, c.Problems)
	none := map[string]string{}
	assert.Equal(t, []world.Tool{
		{When: "loose/ping", Result: "Pong.", Files: none}, {When: "plugin_my_boats_tide/now", Result: "High.", Files: none},
		{
			When: "plugin_my_boats_tracker/file", Description: "Files.", Input: json.RawMessage(`{"type":"object"}`), Error: true,
			Result: "{{file:fixtures/{input.id}.json}}", Files: map[string]string{"fixtures/7.json": "seven"},
			Expect: map[string]any{"id": "number"},
		},
	}, c.Declared.MCP)
}

func TestAHistoryBecomesEarlierTurns(t *testing.T) {
	c := caseOf(t, tree{"case.yaml": head + "context: {history_file: past.jsonl}", "past.jsonl": `{"type": "summary"}
{"message": {"role": "user", "content": "Look."}}
{"message": {"role": "user", "content": [{"type": "text", "text": "Now."}]}}
{"message": {"role": "assistant", "content": [{"type": "tool_use", "name": "Bash", "input": {}}]}}
{"isSidechain": true, "message": {"role": "user", "content": "Aside."}}
{"message": {"role": "user", "content": [{"type": "tool_result", "content": "a.txt"}]}}

{"message": {"role": "user", "content": "Thanks."}}`})
	assert.Equal(t, []world.Exchange{
		{User: "Look.\n\nNow.", Agent: "[called Bash with {}]\n\n[result: a.txt]"}, {User: "Thanks.", Agent: "[no answer]"},
	}, c.Declared.History)
}

func TestWrongMocksAndHistories(t *testing.T) {
	resumes := head + "context: {history_file: past.jsonl}"
	for want, files := range map[string]tree{
		"only fixed mocks":       {"mocks/a/b.md": "---\ntype: agent\n---\nPlay it."},
		`the type "fixd"`:        {"mocks/a/b.md": "---\ntype: fixd\n---\n"},
		`write "expect"`:         {"mocks/a/b.md": "---\nexpct: {a: b}\n---\n"},
		"pattern is not valid":   {"mocks/a/b.md": "---\nexpect: {a: /(/}\n---\n"},
		"_tools.json":            {"mocks/a/b.md": "", "mocks/a/_tools.json": "{"},
		"line 2 is not an entry": {"case.yaml": resumes, "past.jsonl": "{}\n{"},
		"no message of the user": {"case.yaml": resumes, "past.jsonl": ""},
		`no "past.jsonl"`:        {"case.yaml": resumes},
	} {
		c := caseOf(t, files)
		assert.Contains(t, c.Fault+c.Unsupported, want)
	}
}
