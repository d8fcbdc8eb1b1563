package sandbox

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/scratch"
)

// privatePort is the gateway's port where each command has a network of its own.
const privatePort = 28750

// Box is a fresh HOME and workspace, which last from one command to the next.
// Their paths are the same inside and outside. A command can leave symlinks and
// pipes in them, so read and write them through [os.OpenRoot].
type Box struct {
	Home      string // HOME for every command
	Workspace string // the folder in which every command starts

	sandbox *Sandbox
	root    string // holds all the box's folders; no command can write in it
	remove  func()
	read    []string // what commands can read, beside the system's folders
	mounts  []string // bubblewrap's arguments, which must be the same for every command
	server  *http.Server
	port    int
}

// Box makes a box whose commands can also read the given files and folders.
func (s *Sandbox) Box(read ...string) (*Box, error) {
	root, remove, err := scratch.Dir("skilltck-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a workspace: %w", err)
	}
	root = filetree.Real(root)
	b := &Box{Home: filepath.Join(root, "home"), Workspace: filepath.Join(root, "work"), sandbox: s, root: root, remove: remove}
	b.read, err = readable(slices.Concat(s.read, read))
	for _, dir := range []string{b.Home, b.Workspace, b.temp()} {
		err = errors.Join(err, os.Mkdir(dir, 0o700))
	}
	if err == nil && s.bwrap != "" {
		b.mounts, err = b.layOut()
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("cannot make a workspace: %w", err)
	}
	return b, nil
}

func (b *Box) temp() string { return filepath.Join(b.root, "tmp") }

// Serve lets the box's commands reach a handler, until the box is closed or
// Serve is called again. It returns the URL for them to use, which has no path.
// It must not be called while a command runs.
func (b *Box) Serve(handler http.Handler) (url string, err error) {
	if b.server != nil {
		b.server.Close()
	}
	b.server = &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
	b.port = privatePort
	if !b.privateNetwork() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", fmt.Errorf("cannot listen on loopback: %w", err)
		}
		b.port = listener.Addr().(*net.TCPAddr).Port
		go b.serve(b.server, listener)
	}
	return "http://127.0.0.1:" + strconv.Itoa(b.port), nil
}

func (*Box) serve(server *http.Server, listener net.Listener) {
	_ = server.Serve(listener) // it ends when the server or the listener is closed
}

func (b *Box) privateNetwork() bool { return b.sandbox.bwrap != "" && !b.sandbox.network }

// Close removes the box with all that is in it. It always returns nil.
func (b *Box) Close() error {
	if b.server != nil {
		b.server.Close()
	}
	b.remove()
	return nil
}

// environment is all that a command is told, with its own entries last.
func (b *Box) environment(command Command) []string {
	path := strings.Join(append(slices.Clone(command.Path), b.sandbox.path), string(filepath.ListSeparator))
	env := []string{
		"HOME=" + b.Home, "PATH=" + path, "TMPDIR=" + b.temp(), "USER=user", "LOGNAME=user",
		"SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=dumb", "NO_COLOR=1",
	}
	if runtime.GOOS == "windows" {
		env = append(env, "USERPROFILE="+b.Home, "APPDATA="+b.Home, "LOCALAPPDATA="+b.Home, "TEMP="+b.temp(), "TMP="+b.temp())
		env = append(env, inherited("SystemRoot", "ComSpec", "PATHEXT")...)
	}
	if b.sandbox.network {
		// An address with an @ holds a password.
		proxies := inherited("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
		env = append(env, slices.DeleteFunc(proxies, func(entry string) bool { return strings.Contains(entry, "@") })...)
		env = append(env, "NO_PROXY=127.0.0.1,localhost", "no_proxy=127.0.0.1,localhost")
	}
	return append(env, command.Env...)
}

// inherited returns those of our own variables that are set, as NAME=VALUE.
func inherited(names ...string) []string {
	var env []string
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}
