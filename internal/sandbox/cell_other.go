//go:build !linux

package sandbox

import (
	"errors"
	"os/exec"
)

var errNotLinux = errors.New("the built-in sandbox needs Linux; docs/running-in-agents.md has a wrapper for macOS")

// Only Linux has cells. Here every cell is nil.
type cell struct{}

func findBubblewrap() (string, error) { return "", errNotLinux }

func (*Box) layOut() ([]string, error) { return nil, errNotLinux }

func (*Box) confine(Command, []string) (*exec.Cmd, *cell, error) { return nil, nil, errNotLinux }

func (*cell) admit(*Box) error { return nil }

func (*cell) kill() bool { return false }

func (*cell) processes() int { return 0 }

func (*cell) close() {}
