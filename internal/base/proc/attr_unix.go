//go:build unix && !linux

package proc

import "syscall"

func setApart(attr *syscall.SysProcAttr) { attr.Setpgid = true }
