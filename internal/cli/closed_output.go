package cli

import (
	"os"
	"os/signal"
	"syscall"
)

// outliveClosedOutput makes a write to a closed stdout or stderr, as after
// "| head", give an error until restore is called. It would otherwise end the
// process, and leave its children and temporary files behind.
func outliveClosedOutput() (restore func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGPIPE)
	return func() { signal.Stop(signals) }
}
