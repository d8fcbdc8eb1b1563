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
