package proc

import "syscall"

// Pdeathsig ends the child even when we are killed outright.
func setApart(attr *syscall.SysProcAttr) { attr.Setpgid, attr.Pdeathsig = true, syscall.SIGKILL }
