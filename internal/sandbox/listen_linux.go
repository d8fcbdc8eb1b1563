package sandbox

import (
	"fmt"
	"net"
	"os"
	"syscall"
)

// A cell has a network of its own, in which only a process of the cell can make
// a socket. So the cell first runs our own program with this argument. It makes
// the gateway's socket, hands it out to us, and exits. Nothing has to forward
// bytes, and the program is gone from the cell before the command starts.
const listenArgument = "--skilltck-sandbox-listen"

// This is done in init so that it works in any program, a test binary too.
func init() {
	if len(os.Args) != 2 || os.Args[1] != listenArgument {
		return
	}
	if err := handOutListener(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(1)
	}
	syscall.Exit(0) // os.Exit would make a test binary write its coverage
}

func handOutListener() error {
	const control = 3
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err == nil {
		err = syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: privatePort})
	}
	if err == nil {
		err = syscall.Listen(socket, syscall.SOMAXCONN)
	}
	if err != nil {
		return err
	}
	return syscall.Sendmsg(control, []byte("\n"), syscall.UnixRights(socket), nil, 0)
}

func (c *cell) receiveListener() (net.Listener, error) {
	message, err := c.receive(syscall.SCM_RIGHTS)
	if err != nil {
		return nil, err
	}
	sockets, err := syscall.ParseUnixRights(message)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(sockets[0]), "gateway")
	defer file.Close()
	return net.FileListener(file)
}
