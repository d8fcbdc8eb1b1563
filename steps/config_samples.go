package steps

import (
	"fmt"
	"strconv"
)

// configSampleSteps are the specification's phrases that describe a skill in
// place of showing it. Where a sample must be rejected, its one fault is the
// only place that could bring the expected word into the message.
var configSampleSteps = []step{
	sample(`a skill YAML string with only the name field`, "name: local/empty-skill\n"),
	sample(`a skill YAML string with tool references`, `name: local/file-reader
tools:
  - name: builtin/read_file
  - name: builtin/list_directory
  - name: builtin/search_files
`),
	sample(`a skill YAML string with all sections populated`, `name: local/full-skill
description: A fully populated skill
tools:
  - name: builtin/read_file
  - name: builtin/write_file
    writes: true
inline_tools:
  - name: count_lines
    description: Counts lines.
    source: custom
    code: return 0
includes:
  - name: local/file-reader
mcp_servers:
  - name: notes
    transport: stdio
    command: notes-server
agent_skill_folders:
  - path: ./skills/deploy
`),
	sample(`a skill YAML string with tool overrides`, `name: local/shell
tools:
  - name: builtin/shell_execute
    description: Execute commands in sandbox
    writes: true
    checkpointable: false
`),
	sample(`a skill YAML string with a full inline tool`, `name: local/database
inline_tools:
  - name: run_migrations
    description: Brings the database up to date.
    source: custom
    code: |
      return migrate(params["target"])
    input_schema:
      type: object
      properties:
        target: {type: string}
    writes: true
    checkpointable: true
`),
	sample(`a skill YAML string with a stdio MCP server`, `name: local/repos
mcp_servers:
  - name: github
    transport: stdio
    command: npx
    args: [-y, example-server]
`),
	sample(`a skill YAML string with an SSE MCP server`, `name: local/remote
mcp_servers:
  - name: remote
    transport: sse
    url: https://mcp.example.com/sse
`),
	sample(`a skill YAML string with MCP tool filter`, `name: local/issues
mcp_servers:
  - name: tracker
    transport: stdio
    command: tracker-server
    tool_filter:
      include: [list_issues, create_issue]
      exclude: [delete_issue]
`),
	sample(`a skill YAML string with agent skill folders`, `name: local/folders
agent_skill_folders:
  - path: ./skills/deploy
  - path: ./skills/review
    name: code-review
`),
	sample(`a skill YAML string with camelCase keys`, `name: local/camel
inlineTools:
  - {name: count_lines, source: custom, code: return 0}
mcpServers:
  - {name: notes, transport: stdio, command: notes-server}
`),
	sample(`a spec-compliant skill YAML with skill: wrapper key`,
		"skill:\n  name: local/wrapped-skill\n  tools:\n    - name: builtin/read_file\n"),
	sample(`a spec-compliant skill YAML with cleveragents: header and skill: wrapper`,
		"cleveragents:\n  version: \"3.0\"\nskill:\n  name: local/wrapped-with-meta\n"),
	sample(`a skill YAML with cleveragents: header and flat format`,
		"cleveragents:\n  version: \"3.0\"\nname: local/flat-with-meta\n"),

	sample(`a skill YAML string missing the name field`, "description: Has nothing else.\n"),
	sample(`a skill YAML string with an inline tool missing source`,
		"name: local/faulty\ninline_tools:\n  - {name: count, code: return 0}\n"),
	sample(`a skill YAML string with an inline tool missing code`,
		"name: local/faulty\ninline_tools:\n  - {name: count, source: custom}\n"),
	sample(`a skill YAML string with MCP server missing transport`,
		"name: local/faulty\nmcp_servers:\n  - {name: notes, command: notes-server}\n"),
	sample(`a skill YAML string with agent folder missing path`,
		"name: local/faulty\nagent_skill_folders:\n  - name: deploy\n"),
	sample(`a skill YAML string with an unknown top-level field`, "name: local/faulty\ncolour: green\n"),
	sample(`an empty skill YAML string`, ""),
	sample(`a skill YAML string that is a list`, "- name: local/faulty\n"),
	sample(`a skill YAML with skill: wrapper key with None value`, "skill:\n"),
	sample(`a skill YAML with skill: wrapper key and string value`, "skill: local/faulty\n"),
	sample(`a skill YAML with skill: wrapper key and list value`, "skill:\n  - name: local/faulty\n"),

	sampleWith(`a skill YAML string with name {text}`, "name: %s\n"),
	sampleWith(`a skill YAML string with an invalid tool ref name {text}`,
		"name: local/faulty\ntools:\n  - name: %s\n"),
	sampleWith(`a skill YAML string with an invalid include name {text}`,
		"name: local/faulty\nincludes:\n  - name: %s\n"),
	sampleWith(`a skill YAML string with an inline tool source {text}`,
		"name: local/faulty\ninline_tools:\n  - {name: count, source: %s, code: return 0}\n"),
	sampleWith(`a skill YAML string with MCP transport {text}`,
		"name: local/remote\nmcp_servers:\n  - {name: notes, transport: %s, url: \"https://mcp.example.com/mcp\"}\n"),
	sampleWith(`a skill YAML string using env var {text} for mcp command`,
		"name: local/launched\nmcp_servers:\n  - name: notes\n    transport: stdio\n    command: %s\n"),
}

func sample(phrase, yaml string) step { return step{phrase, func(w *World) { w.giveConfig(yaml) }} }

// sampleWith puts the step's text in the place of %s. Go's escapes are YAML's too.
func sampleWith(phrase, format string) step {
	return step{phrase, func(w *World, text string) { w.giveConfig(fmt.Sprintf(format, strconv.Quote(text))) }}
}
