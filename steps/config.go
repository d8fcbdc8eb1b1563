package steps

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/examples"
	"github.com/skilltck/conformance/pkg/contract"
)

// configState is the skill YAML of a scenario, and what became of it.
type configState struct {
	request contract.ConfigRequest
	given   bool
	result  *contract.ConfigResult
}

func configSteps() []step {
	all := []step{
		{`the skill YAML:`, func(w *World, doc *godog.DocString) error {
			text, err := expand(doc.Content)
			return errors.Join(err, w.giveConfigText(text+"\n"))
		}},
		{`the skill YAML {text}`, (*World).giveConfigText},
		{`the skill YAML (?:file|directory path) {name}`, (*World).giveConfigPath},
		{`a None skill YAML string`, func(w *World) error { return w.giveConfig(nil, false) }},
		{`a None skill YAML file path`, func(w *World) error { return w.giveConfig(nil, true) }},
		{`the environment variable {name} is set to {text}`, func(w *World, name, value string) error {
			request := &state[configState](w).request
			if request.Env == nil {
				request.Env = map[string]string{}
			}
			request.Env[name] = value
			return nil
		}},

		// The Given step has said whether there is a file, and the Then step
		// will say what is expected.
		{`I validate the skill schema(?: from file)?(?: expecting failure)?`, (*World).parseConfig},

		{`the skill schema validation should succeed`, func(w *World) error {
			_, err := w.config()
			return err
		}},
		{`the skill schema validation should fail`, func(w *World) error {
			_, err := w.configError()
			return err
		}},
		{`the skill schema error should mention {name}`, func(w *World, part string) error {
			message, err := w.configError()
			if err != nil {
				return err
			}
			// The path is the kit's own text, so it must not do the mentioning.
			if request := state[configState](w).request; request.IsPath && request.Input != nil {
				message = strings.ReplaceAll(message, *request.Input, "$FILE")
			}
			return mentions("the error", message, part)
		}},
		{`the skill config model_dump should contain key {name}`, func(w *World, key string) error {
			config, err := w.config()
			if _, ok := config[key]; err == nil && !ok {
				return failf("got the dump %s, want the key %q in it", show(config), key)
			}
			return err
		}},
		{`the skill config should hold:`, holdsConfigValues},
		{`the dump validates to the same skill config`, reparseConfig},

		{`the skill config (name|description) should be {text}`, func(w *World, key, want string) error {
			return w.sameConfigValue(key, want)
		}},
		{`the skill config should have {int} (tools|inline tools|includes|mcp servers|agent skill folders)`, func(w *World, want int, list string) error {
			return w.sameConfigLength(strings.ReplaceAll(list, " ", "_"), want)
		}},
		{`the skill config (tools|inline_tools|includes|mcp_servers|agent_skill_folders) list should be empty`, func(w *World, list string) error {
			return w.sameConfigLength(list, 0)
		}},
		{`skill (tool|inline tool|mcp server|agent folder) {int} (\w+) should be {text}`, func(w *World, kind string, i int, key, want string) error {
			return w.sameConfigValue(entryPath(kind, i, key), want)
		}},
		{`skill (tool|inline tool) {int} (writes|checkpointable) should be (true|false)`, func(w *World, kind string, i int, key, want string) error {
			return w.sameConfigValue(entryPath(kind, i, key), want == "true")
		}},
		{`skill mcp server {int} tool filter (include|exclude) should have {int} items`, func(w *World, i int, list string, want int) error {
			return w.sameConfigLength(entryPath("mcp server", i, "tool_filter."+list), want)
		}},
	}
	return append(all, configSampleSteps()...)
}

func entryPath(kind string, i int, key string) string {
	lists := map[string]string{"tool": "tools", "inline tool": "inline_tools", "mcp server": "mcp_servers", "agent folder": "agent_skill_folders"}
	return fmt.Sprintf("%s.%d.%s", lists[kind], i, key)
}

func (w *World) giveConfig(input *string, isPath bool) error {
	s := state[configState](w)
	s.request.Input, s.request.IsPath, s.given = input, isPath, true
	return nil
}

func (w *World) giveConfigText(text string) error { return w.giveConfig(&text, false) }

// giveConfigPath names a path in the fixture. One under examples/ is first
// copied there from the kit's own, so that it is found from any working folder.
func (w *World) giveConfigPath(name string) error {
	abs, err := w.path(name)
	if err != nil {
		return err
	}
	if example, ok := strings.CutPrefix(name, "examples/"); ok {
		err = fs.WalkDir(examples.Skills, example, func(file string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return nil //nolint:nilerr // a scenario may name an example that does not exist
			}
			data, err := examples.Skills.ReadFile(file)
			return errors.Join(err, w.write(path.Join("examples", file), string(data)))
		})
	}
	return errors.Join(err, w.giveConfig(&abs, true))
}

func (w *World) parseConfig() error {
	s := state[configState](w)
	if !s.given {
		return errors.New("no step has given skill YAML yet")
	}
	result, err := ask(w, contract.ConfigParser.ParseConfig, s.request)
	if err == nil && (result.Config == nil) == (result.Error == "") {
		return errors.New("the answer must have exactly one of config and error")
	}
	s.result = &result
	return err
}

// config returns the dump of a skill that was accepted.
func (w *World) config() (map[string]any, error) {
	switch result := state[configState](w).result; {
	case result == nil:
		return nil, errNoConfig
	case result.Error != "":
		return nil, failf("got the error %s, want the skill accepted", show(result.Error))
	default:
		return result.Config, nil
	}
}

// configError returns the message of a skill that was rejected.
func (w *World) configError() (string, error) {
	switch result := state[configState](w).result; {
	case result == nil:
		return "", errNoConfig
	case result.Error == "":
		return "", failf("got the skill %s, want it rejected", show(result.Config))
	default:
		return result.Error, nil
	}
}

var errNoConfig = errors.New("no step has validated the skill schema yet")

// configValue returns the value at a path such as "tools.0.name". What is
// absent is nil.
func (w *World) configValue(at string) (any, error) {
	config, err := w.config()
	var value any = config
	for key := range strings.SplitSeq(at, ".") {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[key]
		case []any:
			value = nil
			if i, bad := strconv.Atoi(key); bad == nil && 0 <= i && i < len(parent) {
				value = parent[i]
			}
		default:
			value = nil
		}
	}
	return value, err
}

func (w *World) sameConfigValue(at string, want any) error {
	got, err := w.configValue(at)
	if err != nil {
		return err
	}
	return same(at, got, want)
}

func (w *World) sameConfigLength(at string, want int) error {
	got, err := w.configValue(at)
	if err != nil {
		return err
	}
	if list, ok := got.([]any); !ok || len(list) != want {
		return failf("%s: got %s, want a list of %d", at, show(got), want)
	}
	return nil
}

// holdsConfigValues checks a table of paths and JSON values.
func holdsConfigValues(w *World, table *godog.Table) error {
	rows, err := records(table, "path", "value")
	if err != nil {
		return err
	}
	for _, row := range rows {
		var want any
		if err := json.Unmarshal([]byte(row["value"]), &want); err != nil {
			return fmt.Errorf("the value %s is not JSON: %w", row["value"], err)
		}
		if err := w.sameConfigValue(row["path"], want); err != nil {
			return err
		}
	}
	return nil
}

// reparseConfig sends the dump back as JSON, which is YAML too.
func reparseConfig(w *World) error {
	first, err := w.config()
	if err != nil {
		return err
	}
	dump, err := json.MarshalIndent(first, "", "  ")
	if err := errors.Join(err, w.giveConfigText(string(dump)+"\n"), w.parseConfig()); err != nil {
		return err
	}
	second, err := w.config()
	if err != nil {
		return err
	}
	return same("the dump of the dump", second, first)
}
