package mcp

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/skilltck/conformance/pkg/registry"
)

// HookOptions configures a [Hook].
type HookOptions struct {
	// Debounce is how long no further notification must come before the refresh
	// starts. With zero it starts at once.
	Debounce time.Duration
	// MaxDelay is the longest that a steady stream of notifications can put a
	// refresh off. Zero means ten times Debounce.
	MaxDelay time.Duration
	// OnRefresh, if set, gets the result of each refresh, one at a time. It must
	// not call [Hook.Cancel], which waits for it.
	OnRefresh func(registry.Result)
}

// Hook refreshes all skills after [ToolsListChanged], and ignores every other
// notification. One that arrives during a refresh causes another.
type Hook struct {
	options HookOptions
	pending chan struct{} // holds a token from a notification until it is seen
	count   atomic.Int64
	cancel  context.CancelFunc
	done    chan struct{}
}

// NewHook starts a hook between an adapter and a skill registry. It also acts
// on a change that was announced before it started and has not been fetched.
// Call [Hook.Cancel] to stop it.
func NewHook(adapter *Adapter, skills *registry.Skills, options HookOptions) *Hook {
	if options.MaxDelay <= 0 {
		options.MaxDelay = 10 * options.Debounce
	}
	ctx, cancel := context.WithCancel(context.Background())
	h := &Hook{options: options, pending: make(chan struct{}, 1), cancel: cancel, done: make(chan struct{})}
	stop := adapter.Listen(h.notify)
	if len(adapter.stale()) > 0 {
		h.notify(ToolsListChanged)
	}
	go func() {
		defer close(h.done)
		defer stop()
		for h.wait(ctx) {
			h.refresh(ctx, adapter, skills)
		}
	}()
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
func (h *Hook) wait(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-h.pending:
	}
	deadline := time.Now().Add(h.options.MaxDelay)
	for left := h.options.MaxDelay; left > 0; left = time.Until(deadline) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(min(h.options.Debounce, left)):
			return true
		case <-h.pending:
		}
	}
	return true
}

func (h *Hook) refresh(ctx context.Context, adapter *Adapter, skills *registry.Skills) {
	adapter.Sync(ctx)
	if ctx.Err() != nil {
		return
	}
	result := skills.RefreshAll()
	h.count.Add(1)
	if h.options.OnRefresh != nil {
		h.options.OnRefresh(result)
	}
}

// Count returns how many refreshes the hook has finished.
func (h *Hook) Count() int { return int(h.count.Load()) }

// Cancel drops a pending refresh and stops the hook for good. When it returns,
// no refresh of the hook's is running. It may be called more than once.
func (h *Hook) Cancel() {
	h.cancel()
	<-h.done
}
