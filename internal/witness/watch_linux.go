package witness

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// request and response are the kernel's seccomp_notif and seccomp_notif_resp.
type request struct {
	ID      uint64
	Thread  uint32
	_       uint32
	Number  int32
	_, _, _ uint32
	Args    [6]uint64
}

type response struct {
	ID    uint64
	_     int64
	_     int32
	Flags uint32
}

// A watcher answers the calls that one filter holds.
type watcher struct {
	log     *Log
	first   int      // the process that installed the filter
	root    int      // a descriptor of its root folder
	folders []string // only files below these are recorded

	processes map[identity]*Process
	sessions  map[int]*Process // the latest program of each session's leader
	sought    map[identity]*Process
	page      [pageSize]byte
}

// An identity tells a process from a later one with the same number.
type identity struct {
	pid   int
	birth string
}

// Watch returns a function that records what the filter of a listener holds, until
// no process has that filter any more, and then closes the listener. The process
// first installed it, and must be alive until Watch returns. Files outside the
// folders are passed over.
func (l *Log) Watch(listener, first int, folders []string) (record func()) {
	root, err := unix.Open(fmt.Sprintf("/proc/%d/root", first), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		l.GiveUp()
	}
	w := &watcher{
		log: l, first: first, root: root, folders: folders,
		processes: map[identity]*Process{}, sessions: map[int]*Process{}, sought: map[identity]*Process{},
	}
	return func() {
		defer unix.Close(listener)
		defer unix.Close(root) // it is -1 if it could not be opened
		w.record(listener)
	}
}

func (w *watcher) record(listener int) {
	// From Linux 6.6 on, this hands the processor straight over, which is several times faster.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	handlers := calls()
	for waitForCall(listener) {
		n := notice{watcher: w}
		if ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n.request)) != 0 {
			continue // the caller was killed or interrupted
		}
		handlers[n.Number](&n)
		answer := response{ID: n.ID, Flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		for ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) == unix.EINTR {
			continue
		}
	}
}

func waitForCall(listener int) bool {
	for {
		polled := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		_, err := unix.Poll(polled, -1)
		if err != nil && err != unix.EINTR || polled[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 {
			return false
		}
		if polled[0].Revents&unix.POLLIN != 0 {
			return true
		}
	}
}

func ioctl(fd int, command uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), command, uintptr(argument))
	return errno
}

// status is what /proc says of a process.
type status struct {
	identity
	parent, session int
}

// statusOf reads the status of a thread's process. That of one which has ended is zero.
func statusOf(thread int) status {
	// For the process's own file, the kernel would add up all its threads.
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/stat", thread))
	// These count from the field after the program's name, which may hold spaces.
	const parent, session, birth, exitSignal = 1, 3, 19, 35
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if len(fields) <= exitSignal {
		return status{}
	}
	if fields[exitSignal] == "-1" { // it is not the first thread
		data, _ = os.ReadFile("/proc/" + strconv.Itoa(thread) + "/status")
		_, rest, _ := strings.Cut(string(data), "\nTgid:")
		var leader int
		if _, err := fmt.Sscan(rest, &leader); err == nil && leader != thread {
			return statusOf(leader)
		}
	}
	s := status{identity: identity{thread, fields[birth]}}
	s.parent, _ = strconv.Atoi(fields[parent])
	s.session, _ = strconv.Atoi(fields[session])
	return s
}

// processOf returns the program that a process runs, or nil. One that has started
// none runs its parent's. One whose parent has ended is known by its session.
func (w *watcher) processOf(s status) *Process {
	if p, known := w.processes[s.identity]; known || s.pid == 0 {
		return p
	}
	var p *Process
	if s.parent != w.first && s.pid != w.first {
		p = w.processOf(statusOf(s.parent))
	}
	if p == nil && s.session != s.pid {
		p = w.sessions[s.session]
	}
	w.processes[s.identity] = p
	return p
}
