package mcp

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skilltck/conformance/pkg/registry"
)

// HookOptions configures a [Hook].
type HookOptions struct {
	// Debounce is how long no further notification must come before the refresh
	// starts. A steady stream puts it off for at most ten times as long.
	Debounce time.Duration
	// OnRefresh, if set, gets the result of each refresh, one at a time. It must
	// not call [Hook.Cancel], which waits for it.
	OnRefresh func(registry.Result)
}

// Hook refreshes all skills after [ToolsListChanged], and ignores every other
// notification. One that arrives during a refresh causes another.
type Hook struct {
	pending chan struct{} // holds a token from a notification until it is seen
	count   atomic.Int64
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// NewHook starts a hook between an adapter and a skill registry. It also acts
// on a change that was announced before it started and has not been fetched.
// Call [Hook.Cancel] to stop it.
func NewHook(adapter *Adapter, skills *registry.Skills, options HookOptions) *Hook {
	ctx, cancel := context.WithCancel(context.Background())
	h := &Hook{pending: make(chan struct{}, 1), cancel: cancel}
	stop := adapter.Listen(h.notify)
	if len(adapter.stale()) > 0 {
		h.notify(ToolsListChanged)
	}
	h.running.Go(func() {
		defer stop()
		for h.wait(ctx, options.Debounce) {
			if adapter.Sync(ctx); ctx.Err() != nil {
				return
			}
			result := skills.RefreshAll()
			h.count.Add(1)
			if options.OnRefresh != nil {
				options.OnRefresh(result)
			}
		}
	})
	return h
}

func (h *Hook) notify(method string) {
	if method != ToolsListChanged {
		return
	}
	select {
	case h.pending <- struct{}{}:
	default: // a refresh is already due
	}
}

// wait blocks until a refresh is due, and reports false if the hook was
// cancelled first.
func (h *Hook) wait(ctx context.Context, debounce time.Duration) bool {
	var quiet, overdue <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return false
		case <-quiet:
			return true
		case <-overdue:
			return true
		case <-h.pending:
			quiet, overdue = time.After(debounce), cmp.Or(overdue, time.After(10*debounce))
		}
	}
}

// Count returns how many refreshes the hook has finished.
func (h *Hook) Count() int { return int(h.count.Load()) }

// Cancel drops a pending refresh and stops the hook for good. When it returns,
// no refresh of the hook's is running. It may be called more than once.
func (h *Hook) Cancel() {
	h.cancel()
	h.running.Wait()
}
