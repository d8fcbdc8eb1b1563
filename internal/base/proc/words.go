package proc

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// Split cuts a command line into words. Quotes group and nothing is expanded.
// A backslash is an ordinary character, so that Windows paths survive.
func Split(line string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote rune
	inWord := false
	for _, r := range line + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote, inWord = r, true
		case quote == 0 && unicode.IsSpace(r):
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
		default:
			word.WriteRune(r)
			inWord = true
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("the command has a %c that is never closed", quote)
	}
	if len(words) == 0 {
		return nil, errors.New("the command is empty")
	}
	return words, nil
}

var bareWord = lazy.Regexp(`^[\w@%+=:,./-]+$`)

// Join writes words so that a POSIX shell, or Split, reads them back unchanged.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if !bareWord().MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}
