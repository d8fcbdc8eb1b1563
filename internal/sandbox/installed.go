package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// InstallVariable names the variable that says where agents are installed.
const InstallVariable = "SKILLTCK_AGENTS"

// Bubblewrap is the name of bubblewrap's package, and of the folder below
// [InstallDir] in which it is looked for when it is not on PATH.
const Bubblewrap = "bubblewrap"

// ErrNotInstalled is wrapped, beside [ErrUnavailable], when all that is missing is bubblewrap.
var ErrNotInstalled = errors.New("bubblewrap is not installed; install it, as with: sudo apt install bubblewrap")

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
