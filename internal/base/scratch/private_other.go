//go:build !unix

package scratch

import "io/fs"

// On Windows each user has a temporary folder of their own.
func private(fs.FileInfo) bool { return true }
