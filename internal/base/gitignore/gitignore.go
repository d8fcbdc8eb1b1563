// Package gitignore asks git which files it ignores. Only git knows all of its
// sources of patterns, and which matching files are tracked in spite of them.
package gitignore

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/proc"
)

const (
	patience  = time.Minute
	maxOutput = 64 << 20
)

// Below returns the ignored files and folders below dir, relative to it. There
// are none if dir is itself ignored or in no work tree, or if git cannot say.
func Below(dir string) []string {
	if filetree.Repository(filetree.Real(dir)) == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	// A repository's own settings could name a program as its file monitor.
	git := exec.Command("git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	git.Dir = dir
	result, err := proc.Run(ctx, git, maxOutput)
	if err != nil || !result.State.Success() {
		return nil
	}
	var ignored []string
	for path := range strings.FieldsFuncSeq(string(result.Stdout), func(r rune) bool { return r == 0 }) {
		if path == "./" {
			return nil
		}
		ignored = append(ignored, filepath.Clean(path))
	}
	return ignored
}
