package sandbox

import (
	"bytes"
	"context"
	"io"
)

// A backend runs the commands of one box, one at a time. It is a cell of bubblewrap, or direct.
type backend interface {
	// start readies the box for a command, unless it is ready.
	start(ctx context.Context) error
	// run returns the command's exit code. The end of ctx kills the command.
	run(ctx context.Context, command Command, stdout, stderr io.Writer) (code int, err error)
	// processes counts those that are alive, if the backend can tell. It may be called during run.
	processes() int
	// halt ends every process, and returns when they are gone.
	halt()
}

// codeDigits is the width of the exit code that stands before a mark.
const codeDigits = 3

// copyToMark copies a stream up to an exit code and a mark, and returns that code, or ""
// if the stream ends first. A process that lingers keeps a command's output open, so the
// output's end has to be marked. What follows the mark is read and dropped.
func copyToMark(w io.Writer, r io.ReadCloser, mark string) string {
	var held []byte
	buffer := make([]byte, 32<<10)
	for {
		n, err := r.Read(buffer)
		held = append(held, buffer[:n]...)
		if at := bytes.Index(held, []byte(mark)) - codeDigits; at >= 0 {
			_, _ = w.Write(held[:at]) // an output takes all
			go func() {
				_, _ = io.Copy(io.Discard, r)
				r.Close()
			}()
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

// feed writes a command's input, and closes it.
func feed(w io.WriteCloser, text string) {
	_, _ = io.WriteString(w, text) // a program need not read its input
	w.Close()
}
