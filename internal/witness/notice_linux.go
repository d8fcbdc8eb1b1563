package witness

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	pageSize = 4096
	// Of a command, so many bytes are kept.
	maxArguments = 256 << 10
)

// A notice is one held call. It comes before the call's result, so each method
// has to look whether the call can succeed.
type notice struct {
	*watcher
	request
	pageAt uint64 // the address that watcher.page was read from, or 0
}

// memory returns the caller's memory from an address to the end of its page.
func (n *notice) memory(address uint64) []byte {
	start := address &^ (pageSize - 1)
	if start != n.pageAt || start == 0 {
		local := []unix.Iovec{{Base: &n.page[0]}}
		local[0].SetLen(pageSize)
		remote := []unix.RemoteIovec{{Base: uintptr(start), Len: pageSize}}
		_, err := unix.ProcessVMReadv(int(n.Thread), local, remote, 0)
		if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOSYS) {
			n.log.GiveUp()
		}
		if err != nil {
			return nil
		}
		n.pageAt = start
	}
	return n.page[address-start:]
}

func (n *notice) word(address uint64) uint64 {
	var word [8]byte
	if got := copy(word[:], n.memory(address)); got < len(word) {
		copy(word[got:], n.memory(address+uint64(got)))
	}
	return binary.NativeEndian.Uint64(word[:])
}

func (n *notice) text(address uint64) string {
	var text []byte
	for len(text) < maxArguments {
		part, _, ended := bytes.Cut(n.memory(address+uint64(len(text))), []byte{0})
		text = append(text, part...)
		if ended || len(part) == 0 {
			break
		}
	}
	return string(text)
}

// path returns the absolute form of the path in an argument.
func (n *notice) path(argument int) string {
	return n.absolute(unix.AT_FDCWD, n.text(n.Args[argument]))
}

// pathAt is like path, for an argument with a folder's descriptor and the next with a path.
func (n *notice) pathAt(argument int) string {
	return n.absolute(int(int32(n.Args[argument])), n.text(n.Args[argument+1]))
}

func (n *notice) absolute(folder int, name string) string {
	if path.IsAbs(name) {
		return name
	}
	link := "/cwd"
	if folder != unix.AT_FDCWD {
		link = "/fd/" + strconv.Itoa(folder)
	}
	dir, err := os.Readlink("/proc/" + strconv.Itoa(int(n.Thread)) + link)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(dir+"/"+name, "/")
}

// find looks a path up as the sandbox would. It returns the path with its links
// resolved and the file's mode, or "" if there is no such file.
func (n *notice) find(name string, flags uint64) (resolved string, mode uint32) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC | flags, Resolve: unix.RESOLVE_IN_ROOT}
	fd, err := unix.Openat2(n.root, name, &how)
	for errors.Is(err, unix.EAGAIN) { // something was renamed meanwhile
		fd, err = unix.Openat2(n.root, name, &how)
	}
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) {
		n.log.GiveUp()
	}
	if err != nil {
		return "", 0
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	_ = unix.Fstat(fd, &stat) // it cannot fail on an open descriptor
	resolved, _ = os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	return resolved, stat.Mode
}

// place returns the resolved path that a new file would have, or "" if it has no folder.
func (n *notice) place(name string) string {
	dir, base := path.Split(name)
	if dir, _ = n.find(dir, unix.O_DIRECTORY); dir == "" {
		return ""
	}
	return path.Join(dir, base)
}

func (n *notice) watched(name string) bool {
	return slices.ContainsFunc(n.folders, func(folder string) bool {
		rest, below := strings.CutPrefix(name, folder)
		return below && (rest == "" || rest[0] == '/')
	})
}

func (n *notice) record(kind Kind, names ...string) {
	process := n.processOf(statusOf(int(n.Thread)))
	for _, name := range names {
		if process != nil && n.watched(name) {
			n.log.Add(Event{kind, process, name})
		}
	}
}

func (n *notice) open(name string, flags uint64) {
	if !n.watched(name) || flags&unix.O_PATH != 0 {
		return
	}
	resolved, mode := n.find(name, flags&unix.O_NOFOLLOW)
	access := flags & unix.O_ACCMODE
	switch {
	case resolved == "" && flags&unix.O_CREAT != 0:
		n.record(Wrote, n.place(name))
	case mode&unix.S_IFMT == unix.S_IFDIR:
		n.record(Listed, resolved)
	case mode&unix.S_IFMT != unix.S_IFREG, flags&(unix.O_EXCL|unix.O_DIRECTORY) != 0:
	case flags&unix.O_TRUNC != 0:
		n.record(Wrote, resolved)
	default:
		if access != unix.O_WRONLY {
			n.record(Read, resolved)
		}
		if access != unix.O_WRONLY && name != resolved {
			n.record(Read, n.place(name)) // a link is read too
		}
		if access != unix.O_RDONLY {
			n.record(Writable, resolved)
		}
	}
}

func (n *notice) remove(name string, folder bool) {
	resolved, mode := n.find(name, unix.O_NOFOLLOW)
	if resolved == "" || folder != (mode&unix.S_IFMT == unix.S_IFDIR) {
		return
	}
	if folder {
		if entries, _ := os.ReadDir("/proc/self/fd/" + strconv.Itoa(n.root) + resolved); len(entries) > 0 {
			return
		}
	}
	n.record(Removed, resolved)
}

func (n *notice) rename(from, to string, flags uint64) {
	from, _ = n.find(from, unix.O_NOFOLLOW)
	taken, _ := n.find(to, unix.O_NOFOLLOW)
	to = n.place(to)
	if from != "" && to != "" && (taken == "" || flags&unix.RENAME_NOREPLACE == 0) {
		n.record(Wrote, from, to)
	}
}

func (n *notice) link(name string) {
	if taken, _ := n.find(name, unix.O_NOFOLLOW); taken == "" {
		n.record(Wrote, n.place(name))
	}
}

func (n *notice) arguments(list uint64) (args []string) {
	for size := 0; size < maxArguments; list += 8 {
		address := n.word(list)
		if address == 0 {
			break
		}
		args = append(args, n.text(address))
		size += len(args[len(args)-1]) + 1
	}
	return args
}

// start records a program. One start may be many calls, one for each folder of PATH.
func (n *notice) start(program string, list uint64) {
	args := n.arguments(list)
	_, mode := n.find(program, 0)
	found := mode&unix.S_IFMT == unix.S_IFREG && mode&0o111 != 0 ||
		strings.HasPrefix(program, "/proc/") // which we cannot look up as the caller would
	if len(args) == 0 || !found && strings.Contains(args[0], "/") {
		return
	}
	caller := statusOf(int(n.Thread))
	p := n.sought[caller.identity]
	if p == nil || !slices.Equal(p.Args[1:], args[1:]) || path.Base(p.Args[0]) != path.Base(args[0]) {
		p = &Process{Parent: n.processOf(caller), Args: args, Dir: n.absolute(unix.AT_FDCWD, ""), Missing: true}
		n.log.Add(Event{Kind: Started, Process: p})
	}
	if !found {
		n.sought[caller.identity] = p
		return
	}
	delete(n.sought, caller.identity)
	defer n.log.Hold()()
	p.Missing = false
	if path.Base(program) == path.Base(args[0]) {
		p.Args[0] = path.Clean(program)
	}
	n.processes[caller.identity] = p
	if caller.session == caller.pid {
		n.sessions[caller.session] = p
	}
}
