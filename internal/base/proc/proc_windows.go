package proc

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func setApart(attr *syscall.SysProcAttr) { attr.CreationFlags |= syscall.CREATE_NEW_PROCESS_GROUP }

func killTree(p *os.Process) {
	// An open handle keeps the id from passing to another process.
	_ = p.WithHandle(func(uintptr) {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
	})
	_ = p.Kill()
}
