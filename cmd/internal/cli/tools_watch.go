package cli

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/spf13/cobra"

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
	// removed is the status in the change of a skill whose file has gone.
	removed registry.Status = "removed"
)

// toolsWatch follows the servers and the YAML files of tools --watch.
type toolsWatch struct {
	cmd     *cobra.Command
	paths   []string
	adapter *mcp.Adapter
	skills  *registry.Skills
	printer *toolsPrinter

	files  skillFiles            // as they were last acted on
	active []*skillconfig.Config // those, and skills whose file has become invalid
	result registry.Result       // of the last refresh
}

// run shows each change until ctx ends or nobody reads the output. A hook does
// the refreshing, except while a file is taken in or a server is started.
func (w *toolsWatch) run(ctx context.Context) {
	fmt.Fprintf(w.cmd.ErrOrStderr(), "watching %s; Ctrl-C stops\n", plain.Count(len(w.active), "skill"))
	hook := w.hook()
	defer func() { hook.Cancel() }()
	last, pause, waitingSince := w.files, firstRestart, time.Now()
	for !term.Closed(w.cmd.OutOrStdout()) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchInterval):
		}
		// A file must read the same twice, or it may be half written.
		files := loadSkillFiles(w.paths)
		edited := reflect.DeepEqual(files, last) && !reflect.DeepEqual(files, w.files)
		last = files
		failing, waited := w.hasFailedServer(), time.Since(waitingSince)
		if !failing && waited > slowestRestart {
			pause = firstRestart
		}
		if edited || failing && waited >= pause {
			hook.Cancel()
			w.renew(ctx, files, edited)
			hook, pause, waitingSince = w.hook(), min(2*pause, slowestRestart), time.Now()
		}
		if edited {
			pause = firstRestart
		}
	}
}

func (w *toolsWatch) hook() *mcp.Hook {
	return mcp.NewHook(w.adapter, w.skills, mcp.HookOptions{Debounce: w.printer.flags.debounce, OnRefresh: w.show})
}

func (w *toolsWatch) show(result registry.Result) {
	w.result = result
	w.printer.changes(result)
}

func (w *toolsWatch) hasFailedServer() bool {
	for _, skill := range w.active {
		for _, server := range skill.MCPServers {
			if _, err := w.adapter.ServerTools(skill.Name, server.Name); err != nil {
				return true
			}
		}
	}
	return false
}

// renew starts the dead servers again and, if they were edited, takes in the files.
func (w *toolsWatch) renew(ctx context.Context, files skillFiles, edited bool) {
	var gone []registry.Change
	if edited {
		gone = w.take(files)
	}
	connect := slices.Clone(w.active)
	for _, change := range gone {
		connect = append(connect, &skillconfig.Config{Name: change.Skill}) // which lets its servers go
	}
	_ = w.adapter.Connect(ctx, connect...) // the refresh reports each failure, under its skill
	w.adapter.Sync(ctx)
	if ctx.Err() == nil {
		result := w.skills.RefreshAll()
		result.Changes = append(result.Changes, gone...)
		w.show(result)
	}
}

// take registers the skills of the files, and returns a change for each skill
// that has gone. While a file is invalid none goes, since it may be that file's.
func (w *toolsWatch) take(files skillFiles) (gone []registry.Change) {
	logFaults(w.cmd, files.faults)
	invalid := slices.ContainsFunc(files.faults, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
	loaded := map[string]bool{}
	for _, skill := range files.skills {
		loaded[skill.Name] = true
	}
	before := w.active
	w.files, w.active = files, slices.Clone(files.skills)
	for _, skill := range before {
		switch {
		case loaded[skill.Name]:
		case invalid:
			w.active = append(w.active, skill)
		default:
			change := registry.Change{Skill: skill.Name, Status: removed, Problems: []string{}}
			set, _ := w.skills.ToolSet(skill.Name)
			for _, tool := range set.Tools {
				change.Removed = append(change.Removed, tool.Name)
			}
			gone = append(gone, change)
			w.skills.Remove(skill.Name)
		}
	}
	w.skills.Register(files.skills...)
	w.printer.hideSecretsOf(files.skills)
	return gone
}
