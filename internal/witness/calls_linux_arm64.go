package witness

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_AARCH64

var olderCalls = map[int32]func(*notice){
	unix.SYS_RENAMEAT: func(n *notice) { n.rename(n.pathAt(0), n.pathAt(2), 0) },
}
