package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// interpreter matches a program that runs the script that it is given.
var interpreter = lazy.Regexp(`^(?:python[\d.]*|node|deno|bun|tsx|ruby|perl|php|uv|(?:ba|da|z|k)?sh|source|\.)$`)

// Has reports whether c has want's program, and then want's arguments in order,
// with any others between them. A path matches by its last parts, "--a=b" is
// "--a b", and a script is a program whether or not an interpreter is named.
func (c Command) Has(want Command) bool {
	if !EndsIn(c[0], want[0]) {
		script := slices.IndexFunc(c[1:], func(word string) bool { return !strings.HasPrefix(word, "-") && word != "run" })
		return script >= 0 && interpreter().MatchString(c.Program()) && c[1+script:].Has(want)
	}
	wanted := want.arguments()
	for _, argument := range c.arguments() {
		if len(wanted) > 0 && (argument == wanted[0] || strings.ContainsAny(wanted[0], "./") && EndsIn(argument, wanted[0])) {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

func (c Command) arguments() (words []string) {
	for _, word := range c[1:] {
		if option, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(word, "-") {
			words = append(words, option, value)
		} else {
			words = append(words, word)
		}
	}
	return words
}

// EndsIn reports whether the last parts of a slash path are those of another.
func EndsIn(name, end string) bool {
	name, end = path.Clean(name), path.Clean(end)
	return name == end || strings.HasSuffix(name, "/"+end)
}

// Reads reports whether c is a program that shows the files that it is given.
func (c Command) Reads() bool {
	return slices.Contains([]string{"cat", "head", "tail", "sed", "awk", "grep", "rg", "less", "more", "nl", "bat", "jq", "yq", "cut", "sort", "tac"}, c.Program())
}

// Looks reports whether c only finds its way or shows something.
func (c Command) Looks() bool {
	return c.Reads() || slices.Contains([]string{"cd", "pwd", "ls", "find", "tree", "wc", "echo", "printf"}, c.Program()) || slices.Contains(shells, c.Program()) && slices.ContainsFunc(c, scriptOption().MatchString)
}
