package term

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"unicode/utf8"
)

// Output is the program's stdout or stderr. A write to it never fails, so that a
// command goes on to save its files and to clean up; Err tells afterwards whether
// anything was lost. Text that a CI service would obey is made harmless.
type Output struct {
	file *os.File

	mu      sync.Mutex
	defuser defuser
	failure error // the first; nothing is written after it
}

// NewOutput returns an Output that writes to file.
func NewOutput(file *os.File) *Output { return &Output{file: file} }

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.write(o.defuser.next(p))
	return len(p), nil
}

func (o *Output) write(p []byte) {
	if o.failure == nil {
		_, o.failure = o.file.Write(p)
	}
}

// Err returns why output was lost. A reader that has left, as head does, wanted
// no more, so that is no error.
func (o *Output) Err() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	const brokenPipe, pipeClosing = syscall.Errno(109), syscall.Errno(232) // on Windows
	left := runtime.GOOS == "windows" && (errors.Is(o.failure, brokenPipe) || errors.Is(o.failure, pipeClosing))
	if left || errors.Is(o.failure, syscall.EPIPE) {
		return nil
	}
	return o.failure
}

// Closed reports whether w is an [Output] that takes no more. A command that
// would print for ever must end then.
func Closed(w io.Writer) bool {
	o, ok := w.(interface{ closed() bool })
	return ok && o.closed()
}

func (o *Output) closed() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.failure != nil
}

// Exact returns a writer to w that changes nothing, for output that a program
// reads byte for byte, such as a patch or our own workflow commands.
func Exact(w io.Writer) io.Writer {
	if o, ok := w.(*Output); ok {
		return exact{o}
	}
	return w
}

type exact struct{ *Output }

func (e exact) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.write(p)
	return len(p), nil
}

// Fd returns the file's descriptor, by which [Is] knows a terminal.
func (o *Output) Fd() uintptr { return o.file.Fd() }

// defuser changes the text that CI services take for a command in a log. GitHub
// Actions obeys a line that starts with "::" after any white space, and "##["
// anywhere in a line. Azure Pipelines obeys "##vso[". In JSON only the last two
// can occur, and only in a string, where their escape means the same.
//
// Only the last character of each is changed, so no output is held back.
type defuser struct {
	recent []byte // the end of the output, in which a command may have begun
	begun  bool   // whether the line has had more than white space
	colon  bool   // whether that is one colon, and nothing has followed it
}

// next returns the harmless form of the next part of the output.
func (d *defuser) next(p []byte) []byte {
	known := len(d.recent)
	out := slices.Grow(d.recent, len(p))
	for _, c := range p {
		switch {
		case c == ':' && d.colon:
			out = append(out, `\:`...)
		case c == '[' && (bytes.HasSuffix(out, []byte("##")) || bytes.HasSuffix(out, []byte("##vso"))):
			out = append(out, `\u005b`...)
		default:
			out = append(out, c)
		}
		d.colon = c == ':' && !d.begun
		// Every character outside ASCII counts as white space, since the reader decides which are.
		d.begun = c > ' ' && c < utf8.RuneSelf || d.begun && c != '\n' && c != '\r'
	}
	d.recent = slices.Clone(out[max(len(out)-len("##vso"), 0):])
	return out[known:]
}

// Inert returns lines that must stay exact, such as a patch, in a form that
// GitHub Actions does not obey. There, if they hold a command, they stand between
// two lines that switch commands off and on, which patch programs pass over.
func Inert(lines string) string {
	if os.Getenv("GITHUB_ACTIONS") != "true" || string(new(defuser).next([]byte(lines))) == lines {
		return lines
	}
	token := rand.Text()
	return "::stop-commands::" + token + "\n" + lines + "::" + token + "::\n"
}
