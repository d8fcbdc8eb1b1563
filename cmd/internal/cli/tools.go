package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/pkg/mcp"
	"github.com/skilltck/conformance/pkg/registry"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

// toolsRun is one run of the tools command.
type toolsRun struct {
	connect, watch, asJSON bool
	known                  []string
	timeout, debounce      time.Duration

	cmd     *cobra.Command
	out     io.Writer
	style   term.Style
	secrets redact.Secrets
	adapter *mcp.Adapter
	skills  *registry.Skills
	files   skillFiles            // as they were last acted on
	active  []*skillconfig.Config // those, and skills whose file has become invalid
	result  registry.Result       // of the last refresh
}

func newToolsCommand() *cobra.Command {
	var t toolsRun
	cmd := &cobra.Command{
		Use:   "tools YAML...",
		Short: "Show the tools that each skill has",
		Long: `Work out each skill's tools from its references, inline tools, includes, skill
folders and MCP servers. A folder stands for the YAML files directly in it.

A skill file may name any command, so servers are started or contacted only
with --connect. Without it, a skill that needs one is skipped.

Exit codes: 0 no skill failed, 1 a skill failed or a file is invalid, 2 a file
cannot be read.`,
		Example: `  skilltck tools examples/skills
  skilltck tools --connect --watch my-skill.yaml`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			switch {
			case len(paths) == 0:
				return errors.New("name skill YAML files or their folder, as in: skilltck tools examples/skills")
			case t.watch && !t.connect:
				return errors.New("--watch follows live servers, so it needs --connect too")
			case t.timeout <= 0 || t.debounce < 0:
				return errors.New("--timeout must be above zero, and --debounce not below it")
			}
			t.cmd, t.out, t.style = cmd, cmd.OutOrStdout(), term.For(cmd.OutOrStdout())
			return t.run(paths)
		},
	}
	set := cmd.Flags()
	set.BoolVar(&t.connect, "connect", false, "start or contact the skills' MCP servers")
	set.BoolVar(&t.watch, "watch", false, "print each change of a server or a file until Ctrl-C, and restart dead servers")
	set.StringSliceVar(&t.known, "known", nil,
		"check references against these `tools`, such as builtin/read_file,builtin/grep")
	set.DurationVar(&t.timeout, "timeout", mcp.DefaultTimeout, "how long a server may take to answer")
	set.DurationVar(&t.debounce, "debounce", 250*time.Millisecond, "how long --watch waits for a burst of changes to end")
	set.BoolVar(&t.asJSON, "json", false, "print one JSON document; with --watch, one line for each refresh")
	return cmd
}

// skillFiles is what the paths held at one time.
type skillFiles struct {
	skills []*skillconfig.Config
	faults diag.List
}

func loadSkillFiles(paths []string) skillFiles {
	skills, faults := skillconfig.LoadAll(paths, skillconfig.Environ(os.Environ()))
	for i := range faults {
		faults[i].Source = "" // a line that is not even YAML may still hold a token
	}
	return skillFiles{skills, faults}
}

func (t *toolsRun) run(paths []string) error {
	tools := new(registry.Tools)
	t.adapter = mcp.NewAdapter(mcp.Options{Tools: tools, Timeout: t.timeout})
	defer t.adapter.Close()
	t.skills = registry.NewSkills(registry.Options{Servers: t.adapter})
	if t.cmd.Flags().Changed("known") {
		for _, name := range t.known {
			tools.Register(registry.Tool{Name: strings.TrimSpace(name)})
		}
		t.skills.SetTools(tools)
	}
	t.take(loadSkillFiles(paths))
	if t.watch && !slices.ContainsFunc(t.active, func(c *skillconfig.Config) bool { return len(c.MCPServers) > 0 }) {
		return errors.New("nothing to watch: no skill that loaded has mcp_servers")
	}
	ctx := t.cmd.Context()
	if t.connect {
		var stop context.CancelFunc
		ctx, stop = interruptible(t.cmd)
		defer stop()
		if term.Is(t.cmd.ErrOrStderr()) {
			t.cmd.PrintErrf("connecting; each server has %s to answer\n", t.timeout)
		}
		_ = t.adapter.Connect(ctx, t.active...) // the refresh reports each failure, under its skill
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
	}
	t.result = t.skills.RefreshAll()
	t.printSets()
	if t.watch {
		t.follow(ctx, paths)
	}
	switch faults := t.files.faults; {
	case slices.ContainsFunc(faults, func(d diag.Diagnostic) bool { return d.Rule == skillconfig.RuleFile }):
		return errNoResult
	case t.result.Failed > 0 || faults.Of(diag.Error) != nil:
		return errFindings
	}
	return nil
}

const (
	// watchInterval is the pause between two readings of the YAML files.
	watchInterval = 250 * time.Millisecond
	// A dead server is started again after a pause that doubles between these.
	firstRestart, slowestRestart = time.Second, 30 * time.Second
)

// follow shows each change until ctx ends or nobody reads the output. A hook does
// the refreshing, except while a file is taken in or a server is started.
func (t *toolsRun) follow(ctx context.Context, paths []string) {
	t.cmd.PrintErrf("watching %s; Ctrl-C stops\n", plain.Count(len(t.active), "skill"))
	options := mcp.HookOptions{Debounce: t.debounce, OnRefresh: t.printChanges}
	hook := mcp.NewHook(t.adapter, t.skills, options)
	defer func() { hook.Cancel() }()
	last, pause, waitingSince := t.files, firstRestart, time.Now()
	for !term.Closed(t.out) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchInterval):
		}
		// A file must read the same twice, or it may be half written.
		files := loadSkillFiles(paths)
		edited := reflect.DeepEqual(files, last) && !reflect.DeepEqual(files, t.files)
		last = files
		failing, waited := t.hasFailedServer(), time.Since(waitingSince)
		if !failing && waited > slowestRestart {
			pause = firstRestart
		}
		if !edited && (!failing || waited < pause) {
			continue
		}
		hook.Cancel()
		pause = min(2*pause, slowestRestart)
		var gone []registry.Change
		if edited {
			gone, pause = t.take(files), firstRestart
		}
		t.renew(ctx, gone)
		hook, waitingSince = mcp.NewHook(t.adapter, t.skills, options), time.Now()
	}
}

func (t *toolsRun) hasFailedServer() bool {
	for _, skill := range t.active {
		for _, server := range skill.MCPServers {
			if _, err := t.adapter.ServerTools(skill.Name, server.Name); err != nil {
				return true
			}
		}
	}
	return false
}

// renew starts the servers that are new or dead, and refreshes.
func (t *toolsRun) renew(ctx context.Context, gone []registry.Change) {
	connect := slices.Clone(t.active)
	for _, change := range gone {
		connect = append(connect, &skillconfig.Config{Name: change.Skill}) // which lets its servers go
	}
	_ = t.adapter.Connect(ctx, connect...) // the refresh reports each failure, under its skill
	t.adapter.Sync(ctx)
	if ctx.Err() == nil {
		result := t.skills.RefreshAll()
		result.Changes = append(result.Changes, gone...)
		t.printChanges(result)
	}
}

// take registers the skills of the files, and returns a change for each skill
// that has gone. While a file is invalid none goes, since it may be that file's.
func (t *toolsRun) take(files skillFiles) (gone []registry.Change) {
	logFaults(t.cmd, files.faults)
	t.skills.Register(files.skills...)
	loaded := map[string]bool{}
	var secrets []map[string]string
	for _, skill := range files.skills {
		loaded[skill.Name] = true
		for _, server := range skill.MCPServers {
			secrets = append(secrets, server.Env, server.Headers)
		}
	}
	t.secrets.Add(secrets...)
	absent := slices.DeleteFunc(t.active, func(skill *skillconfig.Config) bool { return loaded[skill.Name] })
	t.files, t.active = files, slices.Clone(files.skills)
	if files.faults.Of(diag.Error) != nil {
		t.active = append(t.active, absent...)
		return nil
	}
	for _, skill := range absent {
		gone = append(gone, t.skills.Remove(skill.Name))
	}
	return gone
}
