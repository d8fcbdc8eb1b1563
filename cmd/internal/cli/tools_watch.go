package cli

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/mcp"
	"github.com/skilltck/conformance/pkg/registry"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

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
