package command

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

// Claude returns a client that runs "claude -p", signed in as its user is. Each
// call runs in a fresh empty folder, with no tools, skills, MCP servers,
// settings or CLAUDE.md. The prompt stays text: @path sends no file, and /name
// runs no command. A request with no model gets the CLI's default.
func Claude() (judge.Client, error) { return preset("claude", prepareClaude, readClaude) }

func prepareClaude(_ context.Context, c *call) error {
	c.Args = append(c.Args,
		"-p", "--output-format", "json", "--system-prompt-file", c.systemFile,
		"--safe-mode", "--tools", "", "--disable-slash-commands", "--strict-mcp-config",
		"--setting-sources", "", "--no-session-persistence")
	// The CLI's own ten retries take minutes, even for a wrong key.
	c.Env = append(c.Env, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_MAX_RETRIES="+cmp.Or(os.Getenv("CLAUDE_CODE_MAX_RETRIES"), "5"))
	// Even with commands off, the CLI answers a leading slash itself.
	if strings.HasPrefix(c.prompt, "/") {
		c.prompt = " " + c.prompt
	}
	return nil
}

func readClaude(out output) answer {
	var result struct {
		Type, Subtype, Result string
		Failed                bool   `json:"is_error"`
		Turns                 int    `json:"num_turns"`
		Stop                  string `json:"stop_reason"`
		Usage                 struct {
			Input   int `json:"input_tokens"`
			Written int `json:"cache_creation_input_tokens"`
			Read    int `json:"cache_read_input_tokens"`
			Output  int `json:"output_tokens"`
		}
	}
	if json.Unmarshal([]byte(out.stdout), &result) != nil || result.Type != "result" {
		return out.plain()
	}
	usage := result.Usage
	a := answer{text: result.Result, usage: llm.Usage{
		InputTokens: usage.Input + usage.Written + usage.Read, OutputTokens: usage.Output,
		CachedTokens: usage.Read, CacheWriteTokens: usage.Written,
	}}
	switch {
	case result.Failed:
		a.failure = cmp.Or(result.Result, result.Subtype, "it gave no reason")
	case result.Turns == 0:
		a.failure = "it did not ask the model: " + result.Result
	case result.Turns > 1:
		a.failure = "the model's reply was cut off, was refused or called a tool; the CLI asked it to go on, and printed only the last part"
	case result.Stop != "" && result.Stop != "end_turn" && result.Stop != "stop_sequence":
		a.failure = fmt.Sprintf("the reply ended for the reason %q, so it may not be whole", result.Stop)
	}
	return a
}
