package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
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
	read := sandbox.Needs(a.Program)
	helpers, _ := a.helpers() // Check reports one that is missing
	for _, program := range helpers {
		read = append(read, sandbox.Needs(program)...)
	}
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
	for _, texts := range []map[string]string{a.Env, a.Files, a.WorkspaceFiles} {
		args = slices.AppendSeq(slices.Clip(args), maps.Values(texts))
	}
	return strings.Contains(strings.Join(args, "\n"), placeholder)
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
	)
	if unpacked := filepath.Join(a.installDir(), unpackedDir); a.Pinned && filetree.Exists(unpacked) {
		// Without the link the agent unpacks itself again, which only takes longer.
		_ = box.HomeRoot.MkdirAll(filepath.Dir(a.Package.Unpacks), 0o700)
		_ = box.HomeRoot.Symlink(unpacked, a.Package.Unpacks)
	}
	err = cmp.Or(writeFiles(box.HomeRoot, a.Files, fill), writeFiles(box.WorkspaceRoot, a.WorkspaceFiles, fill))
	if err != nil {
		return sandbox.Result{}, fmt.Errorf("cannot write the settings of %s: %w", a.Name, err)
	}

	args := a.Command[1:]
	if launch.Test {
		args = slices.Concat(args, a.TestArgs)
	}
	command := sandbox.Command{
		Args: slices.Concat([]string{a.Program}, fillAll(args, fill), a.caseArgs(launch)),
		Env:  slices.Clone(served.Env), Path: slices.Clone(served.Path),
		Limits: sandbox.Limits{Time: launch.Timeout},
	}
	helpers, _ := a.helpers()
	for _, program := range helpers {
		command.Path = append(command.Path, filepath.Dir(program))
	}
	for _, name := range slices.Sorted(maps.Keys(a.Env)) {
		command.Env = append(command.Env, name+"="+fill.Replace(a.Env[name]))
	}
	if !a.uses("{prompt}", args) {
		command.Stdin = prompt
	}
	return box.Run(ctx, command)
}

// caseArgs returns the arguments for a launch's tools and plugins.
func (a *Agent) caseArgs(launch Launch) (args []string) {
	if launch.Tools != nil {
		tools := strings.Join(launch.Tools, ",")
		args = fillAll(a.CaseArgs, strings.NewReplacer("{tools}", tools, "{instructions}", launch.Instructions))
	}
	for _, plugin := range launch.Plugins {
		args = append(args, fillAll(a.PluginArgs, strings.NewReplacer("{plugin}", plugin))...)
	}
	return args
}

func fillAll(forms []string, fill *strings.Replacer) (filled []string) {
	for _, form := range forms {
		filled = append(filled, fill.Replace(form))
	}
	return filled
}

func writeFiles(root *os.Root, files map[string]string, fill *strings.Replacer) (err error) {
	for path, content := range files {
		content = fill.Replace(content)
		err = cmp.Or(err, root.MkdirAll(filepath.Dir(path), 0o700), root.WriteFile(path, []byte(content), 0o600))
	}
	return err
}
