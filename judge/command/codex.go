package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

// Codex returns a client that runs "codex exec", signed in as its user is. Each
// call runs in a fresh empty folder and a read-only sandbox, with no tools,
// skills, plugins or AGENTS.md. Of the user's configuration it gets only the
// model provider. The prompt stays text: $name loads no skill. A request with no
// model gets the CLI's default, or the one configured with that provider.
func Codex() (judge.Client, error) { return preset("codex", new(codex).prepare, readCodex) }

type object = map[string]any

type codex struct {
	mu      sync.Mutex
	catalog []byte // the CLI's models, less their tools; nil if it has no such list
}

// prepare gives the call a home folder of its own, since no flag keeps Codex from
// reading the AGENTS.md in the user's.
func (x *codex) prepare(ctx context.Context, c *call) error {
	home := filepath.Join(c.temp, "home")
	config, err := borrow(home)
	if err != nil {
		return fmt.Errorf("codex: %w", err)
	}
	c.Env = append(c.Env, "CODEX_HOME="+home)
	// A version that lacks one of these refuses it on the command line, and passes over it in the file.
	config["features"] = object{
		"multi_agent": false, "goals": false, "sleep_tool": false, "view_image": false, "image_generation": false,
		"hooks": false, "code_mode_host": false, "incremental_tools": false, "unbounded_connection_retries": false,
	}
	config["agents"] = object{"enabled": false}
	config["tools"] = object{"experimental_request_user_input": object{"enabled": false}}
	config["include_permissions_instructions"], config["include_environment_context"] = false, false
	config["approval_policy"] = "never"
	config["skills"] = object{"config": mentionedSkills(c.prompt)}
	if err := writeConfig(home, config); err != nil {
		return err
	}
	if catalog := x.models(ctx, c); catalog != nil {
		config["model_catalog_json"] = filepath.Join(home, "models.json")
		err = errors.Join(os.WriteFile(filepath.Join(home, "models.json"), catalog, 0o600), writeConfig(home, config))
	}
	c.Args = append(c.Args, "exec", "--json", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only", "--color", "never")
	file, _ := json.Marshal(c.systemFile) // a JSON string is a TOML string too
	for _, setting := range []string{
		"model_instructions_file=" + string(file),
		"skills.include_instructions=false", "skills.bundled.enabled=false", "project_doc_max_bytes=0",
		"features.shell_tool=false", "features.unified_exec=false", "features.apps=false", "features.plugins=false",
		`web_search="disabled"`,
	} {
		c.Args = append(c.Args, "-c", setting)
	}
	c.Args = append(c.Args, "-")
	return err
}

func writeConfig(home string, config object) error {
	text, _ := toml.Marshal(config) // what was read from TOML has a form in it
	return os.WriteFile(filepath.Join(home, "config.toml"), text, 0o600)
}

var borrowed = []string{
	"model", "model_provider", "model_providers", "openai_base_url", "chatgpt_base_url",
	"forced_login_method", "forced_chatgpt_workspace_id",
}

// borrow makes a home folder that is signed in as the user's is, and returns the
// user's settings that say where the model is.
func borrow(home string) (object, error) {
	userHome, _ := os.UserHomeDir() // without one there is nothing to borrow
	own, err := filepath.Abs(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(userHome, ".codex")))
	err = errors.Join(err, os.Mkdir(home, 0o700))
	// These are links, so that a token which Codex renews is renewed for the user too.
	for _, name := range []string{"auth.json", "auth.lock", ".env"} {
		from, to := filepath.Join(own, name), filepath.Join(home, name)
		if _, missing := os.Stat(from); missing == nil && os.Symlink(from, to) != nil {
			err = errors.Join(err, os.Link(from, to)) // Windows lets few users make the other kind
		}
	}
	if err != nil {
		return nil, err
	}
	path := filepath.Join(own, "config.toml")
	text, err := textfile.ReadText(path, maxOutput)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	config := object{}
	if broken, ok := errors.AsType[*toml.DecodeError](toml.Unmarshal([]byte(text), &config)); ok {
		line, _ := broken.Position()
		return nil, fmt.Errorf("%s:%d: %w", path, line, broken)
	}
	if config["model_provider"] == nil { // another provider hardly has the CLI's default model
		delete(config, "model")
	}
	maps.DeleteFunc(config, func(key string, _ any) bool { return !slices.Contains(borrowed, key) })
	return config, nil
}

// mention matches $name and [$name](path), each of which makes Codex send an installed skill.
var mention = lazy.Regexp(`\$([\w:-]+)(?:\]\s*\(\s*(?:skill://)?([^)\n]*SKILL\.md)\s*\))?`)

// mentionedSkills returns the settings that turn off each skill that a prompt names.
func mentionedSkills(prompt string) []object {
	off := []object{}
	for _, parts := range mention().FindAllStringSubmatch(strings.ToValidUTF8(prompt, ""), -1) {
		off = append(off, object{"name": parts[1], "enabled": false})
		if filepath.IsAbs(parts[2]) {
			off = append(off, object{"path": parts[2], "enabled": false})
		}
	}
	return off
}

// models asks the CLI for its list of models, and returns it less the tools
// that it gives them whatever the settings say.
func (x *codex) models(ctx context.Context, c *call) []byte {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.catalog != nil {
		return x.catalog
	}
	list := exec.Command(c.Path, "debug", "models")
	list.Dir, list.Env = filepath.Join(c.temp, "home"), c.Env
	out, _ := run(ctx, list, "") // a failure leaves no list
	var catalog struct {
		Models []object `json:"models"`
	}
	if json.Unmarshal([]byte(out.stdout), &catalog) != nil || len(catalog.Models) == 0 {
		return nil
	}
	for _, model := range catalog.Models {
		model["tool_mode"], model["multi_agent_version"], model["apply_patch_tool_type"] = nil, nil, nil
		model["experimental_supported_tools"], model["supports_search_tool"] = []string{}, false
	}
	x.catalog, _ = json.Marshal(catalog) // it came from JSON
	return x.catalog
}

func readCodex(out output) answer {
	var a answer
	started, completed := false, false
	for line := range strings.Lines(out.stdout) {
		var event struct {
			Type  string
			Item  struct{ Type, Text string }
			Error struct{ Message string }
			Usage struct {
				llm.Usage
				Cached int `json:"cached_input_tokens"`
			}
		}
		_ = json.Unmarshal([]byte(line), &event) // another line is no event
		switch {
		case event.Type == "thread.started":
			started = true
		case event.Type == "item.completed" && event.Item.Type == "agent_message":
			a.text = event.Item.Text
		case event.Type == "turn.completed":
			a.usage, completed = event.Usage.Usage, true
			a.usage.CachedTokens = event.Usage.Cached
		case event.Type == "turn.failed":
			a.failure = event.Error.Message
		}
	}
	switch {
	case !started:
		return out.plain()
	case !completed && out.state.Success():
		a.failure = cmp.Or(a.failure, "it ended before the model had answered")
	}
	return a
}
