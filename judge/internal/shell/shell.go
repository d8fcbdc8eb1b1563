// Package shell lists the commands of a Bash command line without running it.
package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/slice"
)

// maxDepth bounds lines within lines, as in bash -c 'bash -c "…"'.
const maxDepth = 8

// Command is a program and its arguments, with quotes removed. An expansion such
// as $HOME stays as it was written.
type Command []string

// Program is the command's first word without its folder.
func (c Command) Program() string { return path.Base(c[0]) }

// Parse returns the simple commands of a line, wherever they stand: in a pipe, a
// loop, a substitution, or the text given to "sh -c" or eval. A command behind a
// wrapper such as sudo is listed with the wrapper and again without it. With a
// syntax error come the commands before it, which a shell would have run.
func Parse(line string) ([]Command, error) { return parse(line, 0) }

// Commands is Parse for a line that has been run, or accepted before.
func Commands(line string) []Command {
	commands, _ := Parse(line)
	return commands
}

func parse(line string, depth int) (commands []Command, err error) {
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(line)) {
		if err != nil {
			return commands, err
		}
		for node := range syntax.Preorder(statement) {
			if s, ok := node.(*syntax.Stmt); ok {
				commands = append(commands, commandsOf(line, s, depth)...)
			}
		}
	}
	return commands, nil
}

// wordsOf returns a statement's program and arguments, or nil if it is no simple command.
func wordsOf(line string, s *syntax.Stmt) Command {
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		return slice.Map(call.Args, func(word *syntax.Word) string { return unquote(line, word.Parts, escape()) })
	}
	return nil
}

func commandsOf(line string, s *syntax.Stmt, depth int) (commands []Command) {
	for command := wordsOf(line, s); len(command) > 0; command = command.Wrapped() {
		commands = append(commands, command)
		if script := command.script(line, s); script != "" && depth < maxDepth {
			inner, _ := parse(script, depth+1) // the commands before an error still count
			commands = append(commands, inner...)
		}
	}
	return commands
}

var (
	escape       = lazy.Regexp(`\\(.)`)
	quotedEscape = lazy.Regexp("\\\\([$`\"\\\\])")
)

func unquote(line string, parts []syntax.WordPart, escapes *regexp.Regexp) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(escapes.ReplaceAllString(part.Value, "$1"))
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(unquote(line, part.Parts, quotedEscape()))
		default:
			end := min(int(part.End().Offset()), len(line))
			b.WriteString(line[min(int(part.Pos().Offset()), end):end])
		}
	}
	return b.String()
}

// wrappers are the programs that run their arguments as a command. Each has the
// short options that take a value.
var wrappers = map[string]string{
	"sudo": "CDghpRTUu", "doas": "Cu", "env": "Cu", "command": "", "builtin": "", "exec": "a", "nohup": "",
	"setsid": "", "time": "fo", "nice": "n", "timeout": "ks", "stdbuf": "eio", "xargs": "adEILnPs",
	"npx": "p", "uvx": "p",
}

var assignment = lazy.Regexp(`^\w+=`)

// Wrapped returns the command that c runs, or nil.
func (c Command) Wrapped() Command {
	at := slices.IndexFunc(c, func(word string) bool { return word == "-exec" || word == "-execdir" })
	if at > 0 && c.Program() == "find" {
		return c[at+1:]
	}
	valued, ok := wrappers[c.Program()]
	if !ok {
		return nil
	}
	rest := c[1:]
	for len(rest) > 0 && (strings.HasPrefix(rest[0], "-") || assignment().MatchString(rest[0])) {
		option := rest[0]
		rest = rest[1:]
		switch {
		case c.Program() == "command" && strings.EqualFold(option, "-v"):
			return nil // it only looks the program up
		case len(option) == 2 && strings.Contains(valued, option[1:]):
			rest = rest[min(1, len(rest)):]
		}
	}
	if c.Program() == "timeout" {
		return rest[min(1, len(rest)):]
	}
	return rest
}

// script returns the command line that c hands to a shell, or "".
func (c Command) script(line string, s *syntax.Stmt) string {
	if c.Program() == "eval" {
		return strings.Join(c[1:], " ")
	}
	if script := c.Inline(); script != "" || !c.IsShell() {
		return script
	}
	for _, redirect := range s.Redirs {
		switch {
		case redirect.Hdoc != nil:
			return unquote(line, redirect.Hdoc.Parts, quotedEscape())
		case redirect.Op == syntax.WordHdoc:
			return unquote(line, redirect.Word.Parts, escape())
		}
	}
	return ""
}

// FilesShown returns the words of a line that may be files that it shows.
func FilesShown(line string) (paths []string) {
	for _, c := range Commands(line) {
		if c.reads() {
			paths = append(paths, c[1:]...)
		}
	}
	return slices.DeleteFunc(paths, func(word string) bool { return word == "" || word[0] == '-' })
}

// OnlyLooks reports whether a line does nothing but find and show files.
func OnlyLooks(line string) bool {
	if slices.ContainsFunc(Commands(line), func(c Command) bool { return !c.Looks() }) {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return true
	}
	writing := []syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll}
	for node := range syntax.Preorder(file) {
		if r, ok := node.(*syntax.Redirect); ok && slices.Contains(writing, r.Op) && r.Word.Lit() != "/dev/null" {
			return false
		}
	}
	return true
}
