// Package proc starts children that can be ended together with all that they
// started.
package proc

import (
	"context"
	"os/exec"
	"sync"
	"time"
)

// Command is [exec.CommandContext] for a child in a process group of its own.
// When ctx ends the whole group is killed, and Wait does not hang on pipes that
// a grandchild holds. Call Kill after Wait to end what the child left behind.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = attributes()
	cmd.Cancel = func() error {
		Kill(cmd)
		return nil
	}
	cmd.WaitDelay = time.Second
	return cmd
}

// Kill ends a child made by Command, and its descendants. It does nothing if
// there are none.
func Kill(cmd *exec.Cmd) {
	if cmd.Process != nil {
		killTree(cmd.Process)
	}
}

// Tail is a writer that keeps the last 4 KiB of a child's stderr.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	const keep = 4 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p[max(len(p)-keep, 0):]...)
	t.data = t.data[max(len(t.data)-keep, 0):]
	return len(p), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}

// Reset forgets what was written.
func (t *Tail) Reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = nil
}
