package proc

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

var (
	quotedPart = lazy.Regexp(`'([^']*)'|"([^"]*)"`)
	wholeWord  = lazy.Regexp(`(?:'[^']*'|"[^"]*"|[^\s\pZ'"])+`)
)

// Split cuts a command line into words. Quotes group and nothing is expanded.
// A backslash is an ordinary character, so that Windows paths survive.
func Split(line string) (words []string, err error) {
	if rest := strings.TrimSpace(wholeWord().ReplaceAllString(line, "")); rest != "" {
		return nil, fmt.Errorf("the command has a %c that is never closed", rest[0])
	}
	for _, word := range wholeWord().FindAllString(line, -1) {
		words = append(words, quotedPart().ReplaceAllString(word, "$1$2"))
	}
	if len(words) == 0 {
		return nil, errors.New("the command is empty")
	}
	return words, nil
}

var bareWord = lazy.Regexp(`^[\w@%+=:,./-]+$`)

// Join writes words so that a POSIX shell, or Split, reads them back unchanged.
func Join(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !bareWord().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
