package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
)

// A backend is one way to confine commands: bubblewrap, Seatbelt, a wrapper or none.
type backend interface {
	// isolates reports whether a box has a file system and a network of its own.
	isolates() bool
	// open prepares a new box. It starts nothing.
	open(*Box) (room, error)
}

// A room runs the commands of one box, one at a time.
type room interface {
	// warm does ahead of time what the first command would have to. It reports no
	// failure, since that command meets it again.
	warm(ctx context.Context)
	// run returns the command's exit code. The end of ctx kills the command.
	run(ctx context.Context, command Command, stdout, stderr io.Writer) (code int, err error)
	// processes counts those that are alive, if the room can tell. It may be called during run.
	processes() int
	// halt ends every process, and returns when they are gone.
	halt()
}

// newMark returns a text that no command prints. A process that lingers keeps a
// command's output open, so the output's end has to be marked.
func newMark() string { return rand.Text() }

// codeDigits is the width of the exit code that stands before a mark.
const codeDigits = 3

// copyToMark copies a stream up to an exit code and a mark, and returns that code.
// It returns "" if the stream ends first.
func copyToMark(w io.Writer, r io.Reader, mark string) string {
	var held []byte
	buffer := make([]byte, 32<<10)
	for {
		n, err := r.Read(buffer)
		held = append(held, buffer[:n]...)
		if at := bytes.Index(held, []byte(mark)) - codeDigits; at >= 0 {
			_, _ = w.Write(held[:at]) // an output takes all
			return string(held[at : at+codeDigits])
		}
		if err != nil {
			_, _ = w.Write(held)
			return ""
		}
		safe := max(len(held)-len(mark)-codeDigits, 0)
		_, _ = w.Write(held[:safe])
		held = append(held[:0], held[safe:]...)
	}
}

func discard(r io.Reader) { _, _ = io.Copy(io.Discard, r) }

// feed writes a command's input, and closes it.
func feed(w io.WriteCloser, text string) {
	_, _ = io.WriteString(w, text) // a program need not read its input
	w.Close()
}
