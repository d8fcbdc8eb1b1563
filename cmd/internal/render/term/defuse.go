package term

import (
	"bytes"
	"crypto/rand"
	"os"
	"slices"
	"unicode/utf8"
)

// defuser changes the text that CI services take for a command in a log. GitHub
// Actions obeys a line that starts with "::" after any white space, and "##["
// anywhere in a line. Azure Pipelines obeys "##vso[". In JSON only the last two
// can occur, and only in a string, where their escape means the same.
//
// Only the last character of each is changed, so no output is held back.
type defuser struct {
	recent []byte // as much of the current line as may begin a command
}

var bracketed = []string{"##", "##vso"}

// next returns the harmless form of the next part of the output.
func (d *defuser) next(p []byte) []byte {
	text := p
	if len(d.recent) > 0 {
		text = slices.Concat(d.recent, p)
	}
	for _, prefix := range bracketed {
		if command := []byte(prefix + "["); bytes.Contains(text, command) {
			text = bytes.ReplaceAll(text, command, []byte(prefix+`\u005b`))
		}
	}
	var out []byte
	copied := 0
	for at := 0; ; at++ {
		found := bytes.Index(text[at:], []byte("::"))
		if found < 0 {
			break
		}
		at += found
		if startsLine(text[:at]) {
			out = append(append(out, text[copied:at+1]...), '\\')
			copied = at + 1
		}
	}
	if copied > 0 {
		text = append(out, text[copied:]...)
	}
	known := len(d.recent)
	d.remember(text)
	return text[known:]
}

func (d *defuser) remember(text []byte) {
	before, colon := bytes.CutSuffix(text, []byte(":"))
	switch {
	case !startsLine(before):
		d.recent = slices.Concat([]byte("x"), text[max(len(text)-len("##vso"), 0):])
	case colon:
		d.recent = []byte(":")
	default:
		d.recent = nil
	}
}

// startsLine reports whether what follows text may be first on its line. Every
// character outside ASCII counts as white space, since the reader decides which are.
func startsLine(text []byte) bool {
	for _, c := range slices.Backward(text) {
		switch {
		case c == '\n' || c == '\r':
			return true
		case c > ' ' && c < utf8.RuneSelf:
			return false
		}
	}
	return true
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
