package filetree

import "os"

// Exists reports whether a path leads to a file or folder. A broken link does not.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
