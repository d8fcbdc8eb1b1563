package judge

import (
	"context"
	"sync"
	"time"

	"github.com/skilltck/conformance/internal/base/digest"
	"github.com/skilltck/conformance/internal/base/tokens"
	"github.com/skilltck/conformance/judge/internal/runner"
)

const (
	// leastCached is the shortest beginning, in tokens, that providers cache.
	leastCached = 1024
	// headStart is the longest that a task waits for another. A provider fills its
	// cache when it starts to reply, so there is no need to wait for a long episode.
	headStart = 10 * time.Second
)

// A warmup lets the first of the tasks that share a long beginning go ahead alone.
// Calls that start together all miss the provider's cache, and all pay to fill it.
type warmup struct {
	first sync.Map // by beginning, a channel that is closed when the others may follow
}

// beginning identifies what a task's first call shares with others, or is "" if
// that is too short to be cached. An agent starts with its instructions and tools.
func (s session) beginning(task runner.Task) string {
	switch {
	case s.model.Live == nil:
		return ""
	case s.agent != nil:
		return s.agent.Name
	case tokens.Estimate(task.System) < leastCached:
		return ""
	}
	return digest.Short(task.System)
}

// enter waits for a task's turn. Call leave once the provider has replied, or else
// with false at the end. Only the first call counts.
func (w *warmup) enter(ctx context.Context, beginning string) (leave func(called bool)) {
	for beginning != "" && ctx.Err() == nil {
		ready := make(chan struct{})
		first, taken := w.first.LoadOrStore(beginning, ready)
		if !taken {
			release := sync.OnceFunc(func() { close(ready) })
			timer := time.AfterFunc(headStart, release)
			return func(called bool) {
				if timer.Stop() && !called {
					w.first.Delete(beginning) // a replay fills no cache, so the next goes first
				}
				release()
			}
		}
		select {
		case <-first.(chan struct{}):
		case <-ctx.Done():
		}
		if now, _ := w.first.Load(beginning); now == first {
			break
		}
	}
	return func(bool) {}
}
