//go:build unix

package proc

import (
	"os"
	"syscall"
)

func killTree(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // fails only when the group is gone
}
