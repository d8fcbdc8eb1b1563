package proc

import (
	"context"
	"os/exec"
	"syscall"
	"time"
)

// Command is [exec.CommandContext] for a child in a process group of its own.
// When ctx ends the whole group is killed, and Wait does not hang on pipes that
// a grandchild holds. Call Kill after Wait to end what the child left behind.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	setApart(cmd.SysProcAttr)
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
