package witness

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_X86_64

// olderCalls are those that take no folder for a relative path to start from.
var olderCalls = map[int32]func(*notice){
	unix.SYS_OPEN:    func(n *notice) { n.open(n.path(0), n.Args[1]) },
	unix.SYS_CREAT:   func(n *notice) { n.open(n.path(0), unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC) },
	unix.SYS_UNLINK:  func(n *notice) { n.remove(n.path(0), false) },
	unix.SYS_RMDIR:   func(n *notice) { n.remove(n.path(0), true) },
	unix.SYS_RENAME:  func(n *notice) { n.rename(n.path(0), n.path(1), 0) },
	unix.SYS_LINK:    func(n *notice) { n.link(n.path(1)) },
	unix.SYS_SYMLINK: func(n *notice) { n.link(n.path(1)) },

	unix.SYS_RENAMEAT: func(n *notice) { n.rename(n.pathAt(0), n.pathAt(2), 0) },
}
