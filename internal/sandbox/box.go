package sandbox

import (
	"cmp"
	"context"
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
	"sync"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/witness"
)

// privatePort is the gateway's port where each command has a network of its own.
const privatePort = 28750

// Where commands find the folders of a box from [Sandbox.FixedBox].
const (
	FixedWorkspace = "/workspace"
	FixedHome      = "/home/user"
)

// Box is a fresh HOME and workspace, which last from one command to the next. It
// runs one command at a time.
type Box struct {
	Home      string // HOME for every command
	Workspace string // the folder in which every command starts
	// A command can leave symlinks in the folders, so read and write them through these.
	HomeRoot, WorkspaceRoot *os.Root
	// Log is what the witness has seen since [Box.Witness], or nil.
	Log *witness.Log

	sandbox *Sandbox
	backend backend
	root    string // holds all the box's folders; no command can write in it
	remove  func()
	read    []string          // what commands can read, beside the system's folders
	inside  map[string]string // the folders that commands find at another path
	server  *http.Server
	port    int
}

// Box makes a box whose commands can also read the given files and folders. Its
// paths are the same inside and outside.
func (s *Sandbox) Box(read ...string) (*Box, error) { return s.newBox(false, read) }

// FixedBox makes a box that looks like every other from inside, so that a model is
// sent the same text in each. Without bubblewrap its paths are one of a few.
func (s *Sandbox) FixedBox(read ...string) (*Box, error) { return s.newBox(s.isolates(), read) }

func (s *Sandbox) newBox(fixed bool, read []string) (*Box, error) {
	root, remove, err := scratch.Slot()
	if err != nil {
		return nil, fmt.Errorf("cannot make a workspace: %w", err)
	}
	b := &Box{sandbox: s, root: filetree.Real(root), remove: remove}
	b.Home, b.Workspace, b.backend = filepath.Join(b.root, "home"), filepath.Join(b.root, "work"), &direct{Box: b}
	b.read, err = readable(slices.Concat(s.read, read))
	if fixed {
		above := ""
		taken := func(path string) bool { return within(path, FixedWorkspace, FixedHome) }
		if slices.ContainsFunc(b.read, taken) {
			above = "/box" // the machine has such a folder, with a program in it
		}
		b.inside = map[string]string{b.Workspace: above + FixedWorkspace, b.Home: above + FixedHome, b.temp(): "/tmp"}
	}
	if err = cmp.Or(err, b.makeFolders()); err == nil && s.isolates() {
		err = b.isolate()
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("cannot make a workspace: %w", err)
	}
	return b, nil
}

func (b *Box) makeFolders() error {
	made := cmp.Or(os.Mkdir(b.Home, 0o700), os.Mkdir(b.Workspace, 0o700), os.Mkdir(b.temp(), 0o700))
	home, homeErr := os.OpenRoot(b.Home)
	workspace, workspaceErr := os.OpenRoot(b.Workspace)
	if err := cmp.Or(made, homeErr, workspaceErr); err != nil {
		return err
	}
	b.HomeRoot, b.WorkspaceRoot = home, workspace
	return nil
}

// release ends all use of the folders. Windows cannot move or remove one that is open.
func (b *Box) release() {
	b.stopServing()
	if b.HomeRoot != nil {
		b.HomeRoot.Close()
		b.WorkspaceRoot.Close()
	}
}

// Inside returns the path by which commands know a file of the box.
func (b *Box) Inside(path string) string {
	for outside, inside := range b.inside {
		if within(path, outside) {
			return inside + strings.TrimPrefix(path, outside)
		}
	}
	return path
}

// LinkNodeModules lets Node.js import from a readable folder, in the workspace and in
// HOME. It looks for one in each folder above a script, and heeds no variable.
func (b *Box) LinkNodeModules(dir string) error {
	_ = os.Symlink(dir, filepath.Join(b.root, "node_modules")) // it outlasts Renew
	return os.Symlink(dir, filepath.Join(b.Home, nodeModules))
}

// nodeModules is the link below HOME that /node_modules leads to.
const nodeModules = ".node_modules"

// Witness has later commands recorded in b.Log, if a witness works here.
func (b *Box) Witness() {
	b.Halt()
	if b.sandbox.witness() {
		b.Log = new(witness.Log)
	}
}

// Prepare readies the box for its first command, in the background. Call wait before
// any other method.
func (b *Box) Prepare(ctx context.Context) (wait func()) {
	var preparing sync.WaitGroup
	preparing.Go(func() { _ = b.backend.start(ctx) }) // the command meets a failure again
	return preparing.Wait
}

// Halt ends the processes that commands have left running.
func (b *Box) Halt() { b.backend.halt() }

// Renew gives the box an empty HOME and workspace at the old paths, with no witness
// and no handler. It moves the first workspace to the folder that it returns.
func (b *Box) Renew() (first string, err error) {
	b.release()
	b.Log = nil
	first = filepath.Join(b.root, "first")
	if !filetree.Exists(first) {
		_ = os.Chmod(b.Workspace, 0o700) // if it is needed and fails, so does the move
		err = os.Rename(b.Workspace, first)
	}
	for _, dir := range []string{b.Home, b.Workspace, b.temp()} {
		scratch.RemoveAll(dir)
	}
	return first, cmp.Or(err, b.makeFolders())
}

func (b *Box) stopServing() {
	b.Halt()
	if b.server != nil {
		b.server.Close()
		b.server = nil
	}
}

func (b *Box) temp() string { return filepath.Join(b.root, "tmp") }

// Serve lets the box's commands reach a handler, until the box is closed or
// Serve is called again. It returns the URL for them to use, which has no path.
// It halts the box.
func (b *Box) Serve(handler http.Handler) (url string, err error) {
	b.stopServing()
	b.server = &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
	b.port = privatePort
	if !b.sandbox.isolates() || b.sandbox.network {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", fmt.Errorf("cannot listen on loopback: %w", err)
		}
		b.port = listener.Addr().(*net.TCPAddr).Port
		go serve(b.server, listener)
	}
	return "http://127.0.0.1:" + strconv.Itoa(b.port), nil
}

func serve(server *http.Server, listener net.Listener) {
	_ = server.Serve(listener) // it ends when the server or the listener is closed
}

// Close removes the box with all that is in it. It always returns nil.
func (b *Box) Close() error {
	b.release()
	b.remove()
	return nil
}

// environment is all that a command is told. Its own entries come last, and a shell lets those win.
func (b *Box) environment(command Command) []string {
	path := strings.Join(append(slices.Clone(command.Path), b.sandbox.path), string(filepath.ListSeparator))
	env := []string{
		"HOME=" + b.Inside(b.Home), "PATH=" + path, "TMPDIR=" + b.Inside(b.temp()), "USER=user", "LOGNAME=user",
		"SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=dumb", "NO_COLOR=1",
	}
	if runtime.GOOS == "windows" {
		env = append(env, "USERPROFILE="+b.Home, "APPDATA="+b.Home, "LOCALAPPDATA="+b.Home)
		env = append(env, "TEMP="+b.temp(), "TMP="+b.temp())
		env = append(env, inherited("SystemRoot", "ComSpec", "PATHEXT")...)
	}
	if b.sandbox.network {
		hasPassword := func(entry string) bool { return strings.Contains(entry, "@") }
		proxies := inherited("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
		env = append(env, slices.DeleteFunc(proxies, hasPassword)...)
		env = append(env, "NO_PROXY=127.0.0.1,localhost", "no_proxy=127.0.0.1,localhost")
	}
	return append(env, command.Env...)
}

// inherited returns those of our own variables that are set, as NAME=VALUE.
func inherited(names ...string) (env []string) {
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}
