package witness

import (
	"errors"
	"fmt"
	"maps"
	"unsafe"

	"golang.org/x/sys/unix"
)

// calls returns what to do about each system call that the filter holds.
func calls() map[int32]func(*notice) {
	all := map[int32]func(*notice){
		unix.SYS_EXECVE:    func(n *notice) { n.start(n.path(0), n.Args[1]) },
		unix.SYS_EXECVEAT:  func(n *notice) { n.start(n.pathAt(0), n.Args[2]) },
		unix.SYS_OPENAT:    func(n *notice) { n.open(n.pathAt(0), n.Args[2]) },
		unix.SYS_OPENAT2:   func(n *notice) { n.open(n.pathAt(0), n.word(n.Args[2])) },
		unix.SYS_TRUNCATE:  func(n *notice) { n.open(n.path(0), unix.O_WRONLY|unix.O_TRUNC) },
		unix.SYS_UNLINKAT:  func(n *notice) { n.remove(n.pathAt(0), n.Args[2]&unix.AT_REMOVEDIR != 0) },
		unix.SYS_RENAMEAT2: func(n *notice) { n.rename(n.pathAt(0), n.pathAt(2), n.Args[4]) },
		unix.SYS_LINKAT:    func(n *notice) { n.link(n.pathAt(2)) },
		unix.SYS_SYMLINKAT: func(n *notice) { n.link(n.pathAt(1)) },
	}
	maps.Copy(all, olderCalls)
	return all
}

// filter is the seccomp program. It says that io_uring does not exist, since a
// file opened through that would not be seen; programs then do without.
func filter() []unix.SockFilter {
	const numberAt, architectureAt = 0, 4
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	answer := func(action uint32) unix.SockFilter { return unix.SockFilter{Code: unix.BPF_RET, K: action} }
	const equal = unix.BPF_JMP | unix.BPF_JEQ
	program := []unix.SockFilter{
		load(architectureAt), {Code: equal, K: architecture, Jt: 1}, answer(unix.SECCOMP_RET_ALLOW),
		load(numberAt),
		{Code: equal, K: unix.SYS_IO_URING_SETUP, Jf: 1}, answer(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)),
	}
	for number := range calls() {
		program = append(program, unix.SockFilter{Code: equal, K: uint32(number), Jf: 1})
		program = append(program, answer(unix.SECCOMP_RET_USER_NOTIF))
	}
	return append(program, answer(unix.SECCOMP_RET_ALLOW))
}

// Install puts the filter on the calling thread, which must be locked, and so on
// all that the thread starts. It returns the descriptor for [Log.Watch]. Some
// kernels and containers refuse.
func Install() (listener int, err error) {
	var system unix.Utsname
	if architecture == 0 || unix.Uname(&system) != nil || tooOld(unix.ByteSliceToString(system.Release[:])) {
		return -1, errors.ErrUnsupported
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, err
	}
	instructions := filter()
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	install := func(flags uintptr) (uintptr, unix.Errno) {
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
			uintptr(unsafe.Pointer(&program)))
		return fd, errno
	}
	// From Linux 5.19 on, a signal need not interrupt a call that we are looking at.
	fd, errno := install(unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errno == unix.EINVAL {
		fd, errno = install(0)
	}
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}

// tooOld reports whether a kernel cannot yet say that a filter's last process has gone.
func tooOld(release string) bool {
	var major, minor int
	_, _ = fmt.Sscanf(release, "%d.%d", &major, &minor) // what cannot be read counts as old
	return major < 5 || major == 5 && minor < 8
}
