package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/sandbox"
)

// DummyKey is the key that an agent gets unless the launch names another.
const DummyKey = "skilltck-dummy-key"

// Launch is one run of an agent.
type Launch struct {
	// Prompt reaches the gateway as it is, whatever the agent would make of its @, $ or /.
	Prompt string
	// AsTyped gives the agent the prompt itself, to make of it what it will. One that
	// would pass for a flag, or is too long for an argument, still stays text.
	AsTyped bool
	// Plugins are folders for the preset's plugin_args.
	Plugins []string
	// Tools, unless nil, are for the preset's case_args. So are Instructions, which
	// otherwise lead the prompt.
	Tools        []string
	Instructions string
	// Gateway gets every request that the agent makes of its model.
	Gateway http.Handler
	// Serve, if set, serves the gateway in the box's place, with more beside it.
	Serve func(gateway http.Handler) (Served, error)
	// Model is the name that the agent asks for. The default is the preset's.
	Model string
	// Key is what the agent presents to the gateway. It must never be a real one.
	Key string
	// Plays says that the gateway will make one of the preset's calls, so the agent has to offer that tool.
	Plays bool
	// Test adds the preset's test_args, which allow the shell and writing.
	Test bool
	// Untrusted leaves out the arguments that mark the project as trusted.
	Untrusted bool
	// Timeout ends the agent. The default is two minutes.
	Timeout time.Duration
}

// Box makes a box in which the agent can run, and can also read the given paths.
// The caller puts skills and files in it, and closes it.
func (a *Agent) Box(sb *sandbox.Sandbox, read ...string) (*sandbox.Box, error) {
	return sb.Box(slices.Concat(read, a.Needs())...)
}

// Needs returns what a box must be able to read to run the agent.
func (a *Agent) Needs() []string {
	helpers, _ := a.helpers() // Check reports one that is missing
	read := slices.Concat(slice.Map(append([]string{a.Program}, helpers...), sandbox.Needs)...)
	if a.Pinned {
		read = append(read, a.installDir())
	}
	if a.uses("{preset}", slices.Concat(a.Command, a.TestArgs)) {
		read = append(read, a.Dir)
	}
	return read
}

// uses reports whether a placeholder stands in some arguments, or in the preset's variables or files.
func (a *Agent) uses(placeholder string, args []string) bool {
	return strings.Contains(fmt.Sprint(args, a.Env, a.Files, a.WorkspaceFiles), placeholder)
}

// SkillDir returns the folder of a box in which to install skills: the agent's
// first in a project, or else its first below HOME. It does not make the folder.
func (a *Agent) SkillDir(box *sandbox.Box) string {
	if len(a.Skills.Project) > 0 {
		return filepath.Join(box.Workspace, a.Skills.Project[0])
	}
	return filepath.Join(box.Home, a.Skills.User[0])
}

// A model's name is written into settings files, unescaped.
var modelName = lazy.Regexp(`^\w[\w.:/@+\[\]-]*$`)

// Run starts the agent in a box from [Agent.Box], and waits until it ends. To end
// it early, cancel ctx. As with [sandbox.Box.Run], an agent that fails or passes a
// limit is no error: the result says so.
func (a *Agent) Run(ctx context.Context, box *sandbox.Box, launch Launch) (_ sandbox.Result, err error) {
	model := cmp.Or(launch.Model, a.Model, "scripted")
	if !modelName().MatchString(model) {
		return sandbox.Result{}, fmt.Errorf("%s cannot be given the model name %q; use letters, digits and . : / -",
			a.Name, model)
	}
	if a.ModelAlias != "" && (box.Log == nil || launch.Plays) {
		model = strings.ReplaceAll(a.ModelAlias, "{model}", model)
	}
	prompt, gateway := launch.Prompt, launch.Gateway
	if launch.Instructions != "" && (launch.Tools == nil || a.CaseArgs == nil) {
		prompt = launch.Instructions + "\n\n" + prompt
	}
	if !launch.AsTyped || strings.HasPrefix(prompt, "-") || len(prompt) > 100<<10 {
		prompt, gateway = asText(prompt, gateway)
	}
	var served Served
	if launch.Serve == nil {
		served.URL, err = box.Serve(gateway)
	} else {
		served, err = launch.Serve(gateway)
	}
	if err != nil {
		return sandbox.Result{}, err
	}
	a = a.withServers(served.Servers)
	fill := strings.NewReplacer(
		"{url}", served.URL, "{key}", cmp.Or(launch.Key, DummyKey), "{model}", model, "{prompt}", prompt,
		"{preset}", a.Dir, "{home}", box.Inside(box.Home), "{workspace}", box.Inside(box.Workspace),
	).Replace
	if unpacked := filepath.Join(a.installDir(), unpackedDir); a.Pinned && filetree.Exists(unpacked) {
		// Without the link the agent unpacks itself again, which only takes longer.
		_ = box.HomeRoot.MkdirAll(filepath.Dir(a.Package.Unpacks), 0o700)
		_ = box.HomeRoot.Symlink(unpacked, a.Package.Unpacks)
	}
	err = cmp.Or(writeFiles(box.HomeRoot, a.Files, fill), writeFiles(box.WorkspaceRoot, a.WorkspaceFiles, fill))
	if err != nil {
		return sandbox.Result{}, fmt.Errorf("cannot write the settings of %s: %w", a.Name, err)
	}

	wanted := func(arg string) bool { return !launch.Untrusted || !slices.Contains(a.Trust, arg) }
	args := slice.Filter(a.Command[1:], wanted)
	if launch.Test {
		args = slices.Concat(args, a.TestArgs)
	}
	helpers, _ := a.helpers()
	command := sandbox.Command{
		Args: slices.Concat([]string{a.Program}, slice.Map(args, fill), a.caseArgs(launch)),
		Env:  slices.Clone(served.Env), Path: slices.Concat(served.Path, slice.Map(helpers, filepath.Dir)),
		Limits: sandbox.Limits{Time: launch.Timeout},
	}
	for _, name := range slices.Sorted(maps.Keys(a.Env)) {
		command.Env = append(command.Env, name+"="+fill(a.Env[name]))
	}
	if !a.uses("{prompt}", args) {
		command.Stdin = prompt
	}
	return box.Run(ctx, command)
}

// caseArgs returns the arguments for a launch's tools and plugins.
func (a *Agent) caseArgs(launch Launch) (args []string) {
	if launch.Tools != nil {
		fill := strings.NewReplacer("{tools}", strings.Join(launch.Tools, ","), "{instructions}", launch.Instructions)
		args = slice.Map(a.CaseArgs, fill.Replace)
	}
	for _, plugin := range launch.Plugins {
		args = append(args, slice.Map(a.PluginArgs, strings.NewReplacer("{plugin}", plugin).Replace)...)
	}
	return args
}

func writeFiles(root *os.Root, files map[string]string, fill func(string) string) (err error) {
	for path, content := range files {
		content = fill(content)
		err = cmp.Or(err, root.MkdirAll(filepath.Dir(path), 0o700), root.WriteFile(path, []byte(content), 0o600))
	}
	return err
}

// Served is where an agent finds its gateway, and what else is served there.
type Served struct {
	URL     string
	Env     []string          // variables, as NAME=VALUE
	Path    []string          // folders to put first on PATH
	Servers map[string]string // the URL of each MCP server, by its name
}

// withServers returns the agent with the settings that give it some MCP servers.
func (a *Agent) withServers(servers map[string]string) *Agent {
	if len(servers) == 0 || a.MCP == nil {
		return a
	}
	each := func(form string) (all []string) {
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			all = append(all, strings.NewReplacer("{server}", name, "{server_url}", servers[name]).Replace(form))
		}
		return all
	}
	fill := strings.NewReplacer("{servers}", strings.Join(each(a.MCP.Server), ",")).Replace
	merged := func(own, added map[string]string) map[string]string {
		all := map[string]string{}
		maps.Copy(all, own)
		for name, text := range added {
			all[name] = fill(text)
		}
		return all
	}
	agent, preset := *a, *a.Preset
	agent.Preset, preset.TestArgs = &preset, slices.Clone(a.TestArgs)
	preset.Env, preset.Files = merged(a.Env, a.MCP.Env), merged(a.Files, a.MCP.Files)
	for _, arg := range a.MCP.Args {
		if strings.Contains(arg, "{server}") {
			preset.TestArgs = append(preset.TestArgs, each(arg)...)
		} else {
			preset.TestArgs = append(preset.TestArgs, fill(arg))
		}
	}
	return &agent
}

// plainPrompt matches a prompt that no agent, settings file or command line can take for anything but text.
var plainPrompt = lazy.Regexp(`^[A-Za-z][A-Za-z0-9,.?]* [A-Za-z0-9 ,.?-]+$`)

// asText keeps an agent from interpreting a prompt. Agents attach a file for
// @path, load a skill for $name, and run a command for /name or !line, each with
// its own rules and none with an escape. So the agent is given a stand-in, and
// the real prompt takes its place in each request, before the gateway sees it.
func asText(prompt string, gateway http.Handler) (string, http.Handler) {
	if len(prompt) < 1000 && plainPrompt().MatchString(prompt) {
		return prompt, gateway
	}
	// It has two words, since an agent may take one for a subcommand.
	standIn := fmt.Sprintf("Prompt %.12x", sha256.Sum256([]byte(prompt)))
	quoted, _ := json.Marshal(prompt) // any string can be written
	return standIn, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const most = 64 << 20 // twice what a gateway takes, so that it is the one to refuse
		body, err := io.ReadAll(io.LimitReader(r.Body, most))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		// An agent's command can send any request, and must not be able to blow one up.
		body = bytes.Replace(body, []byte(standIn), quoted[1:len(quoted)-1], max(most/len(quoted), 1))
		r = r.Clone(r.Context())
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		r.Header.Del("Content-Length")
		gateway.ServeHTTP(w, r)
	})
}
