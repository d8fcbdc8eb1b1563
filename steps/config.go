package steps

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/examples"
	"github.com/skilltck/conformance/pkg/contract"
)

var configSteps = []step{
	{`the skill YAML:`, func(w *World, doc *godog.DocString) { w.giveConfig(expand(doc.Content) + "\n") }},
	{`the skill YAML {text}`, (*World).giveConfig},
	{`the skill YAML (?:file|directory path) {name}`, (*World).giveConfigPath},
	{`a None skill YAML string`, func(w *World) { w.configRequest = &contract.ConfigRequest{} }},
	{`a None skill YAML file path`, func(w *World) { w.configRequest = &contract.ConfigRequest{IsPath: true} }},
	{`the environment variable {name} is set to {text}`, func(w *World, name, value string) { w.env[name] = value }},

	// The Given step has said whether there is a file, and the Then step
	// will say what is expected.
	{`I validate the skill schema(?: from file)?(?: expecting failure)?`, (*World).parseConfig},

	{`the skill schema validation should succeed`, func(w *World) { w.dump() }},
	{`the skill schema validation should fail`, func(w *World) { configRejected(w, "") }},
	{`the skill schema error should mention {name}`, configRejected},
	{`the skill config model_dump should contain key {name}`, func(w *World, key string) {
		if _, ok := w.dump()[key]; !ok {
			failf("got the dump %s, want the key %q in it", show(w.dump()), key)
		}
	}},
	// This checks a table of paths and JSON values.
	{`the skill config should hold:`, func(w *World, table *godog.Table) {
		for _, row := range records(table, "path", "value") {
			var want any
			if err := json.Unmarshal([]byte(row["value"]), &want); err != nil {
				errorf("the value %s is not JSON: %w", row["value"], err)
			}
			w.sameAt(row["path"], want)
		}
	}},
	{`the dump validates to the same skill config`, func(w *World) {
		first := w.dump()
		w.giveConfig(string(must(json.MarshalIndent(first, "", "  "))) + "\n") // JSON is YAML too
		w.parseConfig()
		same("the dump of the dump", w.dump(), first)
	}},

	{`the skill config (name|description) should be {text}`, func(w *World, key, want string) { w.sameAt(key, want) }},
	{`the skill config should have {int} (tools|inline tools|includes|mcp servers|agent skill folders)`,
		func(w *World, want int, list string) { w.sameLengthAt(strings.ReplaceAll(list, " ", "_"), want) }},
	{`the skill config (tools|inline_tools|includes|mcp_servers|agent_skill_folders) list should be empty`,
		func(w *World, list string) { w.sameLengthAt(list, 0) }},
	{`skill (tool|inline tool|mcp server|agent folder) {int} (\w+) should be {text}`,
		func(w *World, kind string, i int, key, want string) { w.sameAt(entryPath(kind, i, key), want) }},
	{`skill (tool|inline tool) {int} (writes|checkpointable) should be (true|false)`,
		func(w *World, kind string, i int, key, want string) {
			w.sameAt(entryPath(kind, i, key), want == "true")
		}},
	{`skill mcp server {int} tool filter (include|exclude) should have {int} items`,
		func(w *World, i int, list string, want int) {
			w.sameLengthAt(entryPath("mcp server", i, "tool_filter."+list), want)
		}},
}

// entryPath gives a path such as "inline_tools.0.name".
func entryPath(kind string, i int, key string) string {
	list := strings.NewReplacer("agent folder", "agent_skill_folder", " ", "_").Replace(kind) + "s"
	return fmt.Sprintf("%s.%d.%s", list, i, key)
}

func (w *World) giveConfig(text string) { w.configRequest = &contract.ConfigRequest{Input: &text} }

// giveConfigPath names a path in the fixture. One under examples/ is first
// copied there from the kit's own, so that it is found from any working folder.
func (w *World) giveConfigPath(name string) {
	w.configRequest = &contract.ConfigRequest{Input: new(w.path(name)), IsPath: true}
	if example, ok := strings.CutPrefix(name, "examples/"); ok {
		// A scenario may name an example that does not exist.
		_ = fs.WalkDir(examples.Skills, example, func(file string, _ fs.DirEntry, _ error) error {
			if data, err := examples.Skills.ReadFile(file); err == nil {
				w.write(path.Join("examples", file), string(data))
			}
			return nil
		})
	}
}

func (w *World) parseConfig() {
	req := earlier(w.configRequest, "given skill YAML")
	req.Env = w.env
	w.config = new(ask(w, as[contract.ConfigParser](w).ParseConfig, req))
	if (w.config.Config == nil) == (w.config.Error == "") {
		errorf("the answer must have exactly one of config and error")
	}
}

// dump returns a skill that was accepted.
func (w *World) dump() map[string]any {
	result := earlier(w.config, "validated the skill schema")
	if result.Error != "" {
		failf("got the error %s, want the skill accepted", show(result.Error))
	}
	return result.Config
}

func configRejected(w *World, part string) {
	result := earlier(w.config, "validated the skill schema")
	if result.Error == "" {
		failf("got the skill %s, want it rejected", show(result.Config))
	}
	// The path is the kit's own text, so it must not do the mentioning.
	if req := w.configRequest; req.IsPath && req.Input != nil {
		result.Error = strings.ReplaceAll(result.Error, *req.Input, "$FILE")
	}
	mentions("the error", result.Error, part)
}

// valueAt returns the value at a path such as "tools.0.name". What is absent is nil.
func valueAt(value any, at string) any {
	for key := range strings.SplitSeq(at, ".") {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = object[key]
		if i, err := strconv.Atoi(key); err == nil && 0 <= i && i < len(list) {
			value = list[i]
		}
	}
	return value
}

func (w *World) sameAt(at string, want any) { same(at, valueAt(w.dump(), at), want) }

func (w *World) sameLengthAt(at string, want int) {
	got := valueAt(w.dump(), at)
	if list, ok := got.([]any); !ok || len(list) != want {
		failf("%s: got %s, want a list of %d", at, show(got), want)
	}
}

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
