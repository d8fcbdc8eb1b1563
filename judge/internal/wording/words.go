package wording

import (
	"strings"
	"unicode"
)

// Split returns the words of a text, in lower case.
func Split(text string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(text), isSeparator)
}

// Words is Split as a set.
func Words(text string) map[string]bool {
	words := map[string]bool{}
	for _, word := range Split(text) {
		words[word] = true
	}
	return words
}

// Knows reports whether a text in lower case has a value. It goes name by name, since
// a skill may give "overflow" and "hidden" in a table where an item has "overflow: hidden".
func Knows(text, value string) bool {
	isSeparator := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	for name := range strings.FieldsFuncSeq(strings.ToLower(value), isSeparator) {
		if !strings.Contains(text, strings.Trim(name, ".")) {
			return false
		}
	}
	return true
}
