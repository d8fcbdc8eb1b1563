//go:build unix

package proc

import (
	"os"
	"syscall"
)

// killerOf returns the function that kills a child and all that it has started.
func killerOf(p *os.Process) func() {
	return func() { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) } // fails only when the group is gone
}
