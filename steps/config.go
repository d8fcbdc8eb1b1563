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
	{`the skill config should hold:`, holdsConfigValues},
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

// holdsConfigValues checks a table of paths and JSON values.
func holdsConfigValues(w *World, table *godog.Table) {
	for _, row := range records(table, "path", "value") {
		var want any
		if err := json.Unmarshal([]byte(row["value"]), &want); err != nil {
			errorf("the value %s is not JSON: %w", row["value"], err)
		}
		w.sameAt(row["path"], want)
	}
}
