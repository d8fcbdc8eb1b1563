// Package hidepath empties PATH while a program's packages are initialised.
//
// On being imported, godog runs "go env" for a test builder that we do not use.
// That would slow every command, and in a folder whose go.mod names a later Go
// it would start a download. With no PATH, the call fails at once and harmlessly.
//
// Go initialises the first package, by import path, whose imports are ready.
// This one needs only os, so it goes before os/exec, and so before godog. Keep
// it free of other imports.
package hidepath

import "os"

var path, hidden = os.LookupEnv("PATH")

func init() { os.Unsetenv("PATH") }

// Restore puts PATH back. Call it first in main.
func Restore() {
	if hidden {
		_ = os.Setenv("PATH", path) // it came from the environment, so it is valid there
	}
}
