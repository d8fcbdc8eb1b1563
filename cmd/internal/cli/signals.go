package cli

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/internal/base/scratch"
)

var (
	endings = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
	// fatal gets the signals that end the program at once.
	fatal = make(chan os.Signal, 1)
	// heeded are the endings that our parent has not told us to ignore, as nohup does.
	heeded []os.Signal
)

// handleSignals makes sure that no signal leaves children or temporary files
// behind, and that a closed pipe is only a failed write.
var handleSignals = sync.OnceFunc(func() {
	// Children would inherit signal.Ignore.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	for _, ending := range endings {
		if !signal.Ignored(ending) {
			heeded = append(heeded, ending)
			signal.Notify(fatal, ending)
		}
	}
	go func() {
		ending := <-fatal
		scratch.Abandon()
		// A shell stops its own loop only for a child that died of the signal.
		signal.Reset()
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(ending) == nil {
			time.Sleep(time.Second)
		}
		os.Exit(130)
	}()
})

// interruptible returns a context that the first Ctrl-C ends, for a command
// with results to keep. A second Ctrl-C, or one after stop, ends the program.
func interruptible(cmd *cobra.Command) (ctx context.Context, stop context.CancelFunc) {
	ctx, release := signal.NotifyContext(cmd.Context(), append([]os.Signal{os.Interrupt}, heeded...)...)
	signal.Stop(fatal)
	stop = sync.OnceFunc(func() {
		for _, ending := range heeded {
			signal.Notify(fatal, ending)
		}
		release()
	})
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
