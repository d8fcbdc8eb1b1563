package command

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/judge"
)

// neutralSystem ends every system prompt. Given an empty one, a CLI would use
// its own, and the arms would differ in more than the skill.
const neutralSystem = "You are a helpful assistant."

// setupFault matches the CLIs' complaints that every call would meet.
var setupFault = lazy.Regexp(`(?i)not logged in|/login|invalid api key|401 unauthorized|authentication_error|unknown option|unexpected argument|issue with the selected model|model_not_found|model is not supported`)

// Claude returns a client that runs "claude -p", signed in as its user is. Each
// call runs in a fresh empty folder, with no tools, skills, MCP servers,
// settings or CLAUDE.md. A request with no model gets the CLI's default.
func Claude() (judge.Client, error) {
	return preset("claude", func(systemFile string) []string {
		return []string{
			"-p", "--output-format", "text", "--system-prompt-file", systemFile,
			"--safe-mode", "--tools", "", "--disable-slash-commands", "--strict-mcp-config",
			"--setting-sources", "", "--no-session-persistence",
		}
	})
}

// Codex returns a client that runs "codex exec", signed in as its user is. Each
// call runs in a fresh empty folder and a read-only sandbox, with no shell, web
// search, skills, plugins or user configuration. A request with no model gets
// the CLI's default.
func Codex() (judge.Client, error) {
	return preset("codex", func(systemFile string) []string {
		args := []string{"exec", "--skip-git-repo-check", "--ephemeral", "--ignore-user-config", "--sandbox", "read-only", "--color", "never"}
		for _, setting := range []string{
			"model_instructions_file=" + strconv.Quote(systemFile),
			"skills.include_instructions=false", "skills.bundled.enabled=false", "project_doc_max_bytes=0",
			"features.shell_tool=false", "features.unified_exec=false", "features.apps=false", "features.plugins=false",
			`web_search="disabled"`,
		} {
			args = append(args, "-c", setting)
		}
		return append(args, "-")
	})
}

// preset sends the prompt on stdin and the system prompt in a file, so that
// neither is read as a flag or meets the system's limit on arguments.
func preset(name string, args func(systemFile string) []string) (judge.Client, error) {
	path, err := find(name)
	if err != nil {
		return nil, err
	}
	return judge.ClientFunc(func(ctx context.Context, req judge.Request) (judge.Response, error) {
		temp, remove, err := scratch.Dir("skilltck-")
		if err != nil {
			return judge.Response{}, &judge.FatalError{Err: err}
		}
		defer remove()
		work, systemFile := filepath.Join(temp, "work"), filepath.Join(temp, "system.txt")
		system := strings.TrimPrefix(req.System+"\n\n"+neutralSystem, "\n\n")
		if err := errors.Join(os.Mkdir(work, 0o700), os.WriteFile(systemFile, []byte(system), 0o600)); err != nil {
			return judge.Response{}, &judge.FatalError{Err: err}
		}
		words := args(systemFile)
		if req.Model != "" {
			words = append(words, "--model", req.Model)
		}
		resp, err := run(ctx, work, req.Prompt, path, words...)
		if err != nil && setupFault().MatchString(err.Error()) {
			err = &judge.FatalError{Err: err}
		}
		return resp, err
	}), nil
}
