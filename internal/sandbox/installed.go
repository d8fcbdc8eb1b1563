package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// InstallVariable names the variable that says where agents are installed.
const InstallVariable = "SKILLTCK_AGENTS"

// Bubblewrap is the name of bubblewrap's package, and of the folder below
// [InstallDir] in which it is looked for when it is not on PATH.
const Bubblewrap = "bubblewrap"

// ErrNotInstalled is wrapped, beside [ErrUnavailable], when all that is missing is bubblewrap.
var ErrNotInstalled = errors.New("bubblewrap is not installed")

// HowToInstall advises how to get a package, with the package manager that this machine has.
func HowToInstall(name string) string {
	for _, command := range []string{
		"sudo apt install", "sudo dnf install", "sudo pacman -S", "sudo apk add", "brew install", "winget install",
	} {
		manager := strings.Fields(strings.TrimPrefix(command, "sudo "))[0]
		// The apt of macOS is a tool for Java.
		if _, err := exec.LookPath(manager); err == nil && (runtime.GOOS != "darwin" || manager == "brew") {
			return "install it, as with: " + command + " " + name
		}
	}
	return "install the package " + name
}

// InstallDir returns the folder in which agents are installed, each in NAME/VERSION.
func InstallDir() (string, error) {
	if dir := os.Getenv(InstallVariable); dir != "" {
		return filepath.Abs(dir)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for agents (%w); set %s", err, InstallVariable)
	}
	return filepath.Join(cache, "skilltck", "agents"), nil
}

func findBubblewrap() (string, error) {
	program, err := exec.LookPath("bwrap")
	if dir, dirErr := InstallDir(); err != nil && dirErr == nil {
		program, err = exec.LookPath(filepath.Join(dir, Bubblewrap, "bin", "bwrap"))
	}
	if err != nil {
		return "", unavailable(fmt.Errorf("%w; %s", ErrNotInstalled, HowToInstall(Bubblewrap)))
	}
	return program, nil
}
