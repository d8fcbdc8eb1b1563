// Package textlink recognises a symlink that has become a file. Where git cannot
// make symlinks, as by default on Windows, it writes each one's target as text.
package textlink

import (
	"fmt"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
)

// MaxSize is the longest target of a symlink, in bytes.
const MaxSize = 4096

// Fix says how to get the link back.
const Fix = "run git config core.symlinks true, and check the file out again; " +
	"if it was committed as text, replace it with a symlink or a copy"

// Explain returns a finding's message if a file's text is only a path, or else "".
func Explain(text []byte) string {
	if len(text) > MaxSize {
		return ""
	}
	target := strings.TrimRight(string(text), "\r\n")
	isRelative := strings.HasPrefix(target, "../") || strings.HasPrefix(target, "./")
	isPath := strings.Contains(target, "/") || strings.HasSuffix(target, ".md")
	if !isPath || strings.ContainsAny(target, "\r\n:<") || strings.Contains(target, " ") && !isRelative {
		return ""
	}
	return fmt.Sprintf("the file holds only the path %q, as when git saves a symlink as text", plain.Cut(target, 200))
}
