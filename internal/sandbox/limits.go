package sandbox

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"time"
)

// Limits bound one command. A zero field has its default.
type Limits struct {
	Time      time.Duration // default 2 minutes
	Output    int           // bytes kept of each of stdout and stderr; default 64 KiB
	Processes int           // at one time, and only under bubblewrap; default 256
	Files     int           // files and folders in the whole box; default 100,000
	Bytes     int64         // the size of all the files in the box; default 2 GiB
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Time: cmp.Or(l.Time, 2*time.Minute), Output: cmp.Or(l.Output, 64<<10), Processes: cmp.Or(l.Processes, 256),
		Files: cmp.Or(l.Files, 100_000), Bytes: cmp.Or(l.Bytes, 2<<30),
	}
}

// Stop names the limit that ended a command. It is the cause with which the command's context ends.
type Stop string

// The limits that end a command.
const (
	Time      Stop = "time"
	Processes Stop = "processes"
	Files     Stop = "files"  // Limits.Files or Limits.Bytes
	Output    Stop = "output" // 256 MiB more than Limits.Output
)

func (s Stop) Error() string { return "the command reached its limit on " + string(s) }

// watch stops a command that passes a limit, until ctx ends. The kernel holds
// the size of one file, and the processes of any user but root; it has no limit
// on a folder that can be set without root.
func (b *Box) watch(ctx context.Context, stop context.CancelCauseFunc, limits Limits) {
	const tick = 100 * time.Millisecond
	nextWalk := time.Now().Add(5 * tick)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(tick):
		}
		if b.backend.processes() > limits.Processes {
			stop(Processes)
		}
		if start := time.Now(); start.After(nextWalk) {
			if b.overfull(limits) {
				stop(Files)
			}
			// Counting files takes at most a twentieth of one core.
			nextWalk = time.Now().Add(max(10*tick, 20*time.Since(start)))
		}
	}
}

func (b *Box) overfull(limits Limits) bool {
	files, bytes := 0, int64(0)
	err := filepath.WalkDir(b.root, func(_ string, entry fs.DirEntry, _ error) error {
		files++
		if entry != nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		if files > limits.Files || bytes > limits.Bytes {
			return Files
		}
		return nil
	})
	return err != nil
}
