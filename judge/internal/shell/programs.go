package shell

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

var versioned = lazy.Regexp(`^(python|pip|node|ruby|perl|php|pytest|gcc|clang)-?[\d.]+$`)

// Name is the program's name as people say it: pip3 is pip. Claude Code starts
// ugrep and bfs when a command says grep and find.
func (c Command) Name() string {
	name := strings.TrimSuffix(c.Program(), ".exe")
	switch name {
	case "ugrep":
		return "grep"
	case "bfs":
		return "find"
	}
	return versioned().ReplaceAllString(name, "$1")
}

// Is reports whether Name is one of some names, which spaces separate.
func (c Command) Is(names string) bool { return slices.Contains(strings.Fields(names), c.Name()) }

// IsShell reports whether c is a shell.
func (c Command) IsShell() bool {
	return slices.Contains(strings.Fields("sh bash dash zsh ksh"), c.Program())
}

var scriptOption = lazy.Regexp(`^-[a-z]*c[a-z]*$`)

// Inline returns the script that a shell is given with -c, or "".
func (c Command) Inline() string {
	at := slices.IndexFunc(c, scriptOption().MatchString)
	if at < 0 || !c.IsShell() {
		return ""
	}
	for _, word := range c[at+1:] {
		if !strings.HasPrefix(word, "-") {
			return word
		}
	}
	return ""
}

// Interactive reports whether c is a shell that reads commands from its input.
func (c Command) Interactive() bool {
	return c.IsShell() && c.Script() == 0 && !slices.ContainsFunc(c, scriptOption().MatchString)
}

// Builtin reports whether a shell carries c out by itself, and starts no program.
func (c Command) Builtin() bool {
	return c.Is(". : [ alias builtin cd command echo eval exec exit false kill popd printf pushd pwd read set " +
		"shopt source test trap true type ulimit umask unset wait")
}

func (c Command) interprets() bool {
	return c.IsShell() || c.Is("python node deno bun tsx ts-node ruby perl php uv Rscript pwsh source .")
}

// Launches reports whether c exists to run what it is given.
func (c Command) Launches() bool {
	_, wraps := wrappers[c.Program()]
	return wraps || c.interprets() || c.Is("make find")
}

// Searches reports whether c opens the files that it meets in a folder.
func (c Command) Searches() bool { return c.Is("grep egrep fgrep rg ag ack git") }

// Script returns the index of the script that an interpreter is given to run, or 0.
func (c Command) Script() int {
	if !c.interprets() {
		return 0
	}
	for i := 1; i < len(c); i++ {
		switch word := c[i]; {
		case c.IsShell() && (word == "-n" || scriptOption().MatchString(word)):
			return 0
		case !c.IsShell() && slices.Contains([]string{"-", "-c", "-e", "-m", "-p", "--eval", "--check"}, word):
			return 0
		case slices.Contains([]string{"-W", "-X", "-r", "--require", "--import", "--with", "--python"}, word):
			i++
		case c.IsShell() && strings.HasPrefix(word, "-") && strings.HasSuffix(word, "o"):
			i++
		case !strings.HasPrefix(word, "-") && word != "run":
			return i
		}
	}
	return 0
}

// interpreted returns the script or module that an interpreter runs, with its arguments, or nil.
func (c Command) interpreted() Command {
	if at := c.Script(); at > 0 {
		return c[at:]
	}
	if at := slices.Index(c, "-m"); at > 0 && at+1 < len(c) && c.Is("python") {
		return c[at+1:]
	}
	return nil
}

// reads reports whether c is a program that shows the files that it is given.
func (c Command) reads() bool {
	return c.Is("cat head tail sed awk grep rg less more nl bat jq yq cut sort tac")
}

// Looks reports whether c only finds its way or shows something.
func (c Command) Looks() bool {
	return c.reads() || c.Is("cd pwd ls find tree wc echo printf") ||
		c.IsShell() && slices.ContainsFunc(c, scriptOption().MatchString)
}
