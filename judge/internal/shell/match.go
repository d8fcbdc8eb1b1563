package shell

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// Pattern reads the command that a check or a fake asks about, for [Command.Has].
func Pattern(text string) (Command, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, fmt.Errorf("%q is not a shell command: %w", text, err)
	}
	if len(file.Stmts) == 1 && len(file.Stmts[0].Redirs) == 0 {
		if command := wordsOf(text, file.Stmts[0]); len(command) > 0 {
			return command, nil
		}
	}
	return nil, fmt.Errorf("%q is not one program with its arguments: give each command an item of its own", text)
}

// Has reports whether c is the command that want describes. It may have further
// arguments. Flags come in any order and grouping, "--a=b" is "--a b", a * inside
// a word is any text, and a path matches by its last parts. A script is the same
// by any interpreter or none. A subcommand has to stand in its place, so that
// "git stash push" is not "git push".
func (c Command) Has(want Command) bool {
	if slices.Equal(c, want) {
		return true
	}
	if want.Script() == 1 && strings.ContainsAny(want[1], "./") && !want.Is("uv") {
		want = want[1:]
	}
	for ; len(c) > 0; c = c.interpreted() {
		sameProgram := sameWord(c[0], want[0], true) || !strings.Contains(want[0], "/") && c.Name() == want.Name()
		if sameProgram && c.hasArguments(want) {
			return true
		}
	}
	return false
}

// An argument is a flag or an operand.
type argument struct {
	word     string
	flag     bool
	attached bool // it is the value of the flag before it, as in --a=b
}

var shortFlags = lazy.Regexp(`^-[A-Za-z]{2,}$`)

// arguments splits groups of short flags, and parts flags from their values.
func (c Command) arguments() (list []argument) {
	groups := !c.Is("find go java javac terraform ffmpeg gcc g++ clang openssl xcodebuild pwsh magick convert")
	ended := false
	for _, word := range c[1:] {
		name, value, attached := strings.Cut(word, "=")
		switch {
		case ended || len(word) < 2 || word[0] != '-':
			list = append(list, argument{word: word})
		case attached:
			list = append(list, argument{word: name, flag: true}, argument{word: value, attached: true})
		case groups && shortFlags().MatchString(word):
			for _, letter := range word[1:] {
				list = append(list, argument{word: c.flagName("-" + string(letter)), flag: true})
			}
		default:
			list = append(list, argument{word: c.flagName(word), flag: true})
			ended = word == "--" && c.takesFiles()
		}
	}
	return list
}

// flagName gives one name to the spellings of the flags that are most often forbidden.
func (c Command) flagName(flag string) string {
	switch {
	case c.Is("rm cp") && (flag == "-R" || flag == "--recursive"):
		return "-r"
	case c.Is("rm cp mv") && flag == "--force":
		return "-f"
	}
	return flag
}

// takesFiles reports whether c's operands are a list of things, and no subcommand.
func (c Command) takesFiles() bool {
	return c.reads() || c.Is("rm rmdir mkdir touch cp mv ls chmod chown tee wc diff make pytest echo printf kill shred")
}

func (c Command) hasArguments(want Command) bool {
	have, wanted := c.arguments(), want.arguments()
	next := 0 // operands keep their order
	for i, w := range wanted {
		same := func(a argument) bool {
			return a.flag == w.flag && sameWord(a.word, w.word, c.takesFiles() || strings.ContainsAny(w.word, "./"))
		}
		if w.flag {
			if !slices.ContainsFunc(have, same) {
				return false
			}
			continue
		}
		// Nothing says whether a word after a flag is its value or an operand.
		var values []argument
		if i > 0 && wanted[i-1].flag {
			values = valuesOf(have, wanted[i-1].word)
		}
		if slices.ContainsFunc(values, same) {
			continue
		}
		at := slices.IndexFunc(have[next:], same)
		if at < 0 || w.attached {
			return false
		}
		at += next
		otherValue := len(values) > 0 && !c.takesFiles() && (values[0].attached || at > 0 && have[at-1].flag)
		if otherValue || i == 0 && !strings.ContainsAny(w.word, "./*:") && !c.opensWith(have[:at]) {
			return false
		}
		next = at + 1
	}
	return true
}

// valuesOf returns the words that directly follow a flag.
func valuesOf(list []argument, flag string) (values []argument) {
	for i := 1; i < len(list); i++ {
		if list[i-1].flag && list[i-1].word == flag && !list[i].flag {
			values = append(values, list[i])
		}
	}
	return values
}

// opensWith reports whether a subcommand may follow these arguments.
func (c Command) opensWith(before []argument) bool {
	for i, a := range before {
		value := i > 0 && before[i-1].flag
		if value && c.Is("git") {
			value = slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree"}, before[i-1].word)
		}
		filler := a.word == "run" && c.Is("npm pnpm yarn bun") || strings.HasPrefix(a.word, "+")
		if !a.flag && !a.attached && !value && !filler {
			return c.takesFiles()
		}
	}
	return true
}

// sameWord compares a word with a pattern, or as a path by its last parts.
func sameWord(word, pattern string, asPath bool) bool {
	if word == pattern || asPath && EndsIn(word, pattern) {
		return true
	}
	starred := pattern != "*" && strings.Contains(pattern, "*")
	return starred && (Glob(pattern, word) || asPath && Glob("*/"+pattern, word))
}

// Glob reports whether a text fits a pattern in which * is any text, and nothing else is special.
func Glob(pattern, text string) bool {
	expression := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
	matched, _ := regexp.MatchString(expression, text) // a pattern that is not UTF-8 matches nothing
	return matched
}

// EndsIn reports whether the last parts of a slash path are those of another.
func EndsIn(name, end string) bool {
	return strings.HasSuffix("/"+path.Clean(name), "/"+path.Clean(end))
}
