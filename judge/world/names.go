package world

import (
	"errors"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/internal/shell"
)

var (
	programName  = lazy.Regexp(`^\w[\w.+-]*$`)
	skillName    = lazy.Regexp(`^[\pL\pN][\pL\pN_.:-]*$`)
	variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)
	headerName   = lazy.Regexp(`^[A-Za-z][\w-]*$`)
	toolName     = lazy.Regexp(`^[A-Za-z0-9][\w-]{0,63}/[A-Za-z0-9_][\w.-]{0,63}$`)

	// These leave no room for a URL, a path or an option.
	pypiPackage = lazy.Regexp(`^([A-Za-z0-9][\w.-]*)(?:\[[\w,.-]+\])?(?: *(?:[=!~<>]=|[<>]) *\d[\w.*+!]*(?: *,)?)*$`)
	npmPackage  = lazy.Regexp(`^((?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*)(?:@[\w^~<>=*][\w.^~<>=*|+ -]*)?$`)
	// pip and npm both take a name with such an ending for a file.
	archive = lazy.Regexp(`(?i)\.(?:whl|zip|tar|tgz|tbz|txz|tlz|tar\.\w+)(?:$|[\[@ =!~<>])`)

	// The sandbox and the fakes depend on these variables.
	reserved = lazy.Regexp(`(?i)^(?:PATH|HOME|TMPDIR|SHELL|BASH_ENV|(?:LD|DYLD|SKILLTCK)_.*|(?:HTTPS?|ALL|NO)_PROXY)$`)
)

func pypiName(entry string) string {
	name := pypiPackage().ReplaceAllString(entry, "$1")
	return strings.ToLower(strings.NewReplacer("_", "-", ".", "-").Replace(name))
}

func npmName(entry string) string { return npmPackage().ReplaceAllString(entry, "$1") }

// unfakeable are the shells, which a fake itself needs, and what they do by themselves.
var unfakeable = []string{
	"bash", "sh", "env", "cd", "echo", "printf", "pwd", "test", "true", "false", "kill", "read", "source", "export",
}

// Words returns the program and the arguments that When names.
func (c Command) Words() ([]string, error) {
	words, err := shell.Pattern(c.When)
	if err != nil {
		return nil, errors.New("it is not one program with its arguments")
	}
	if !programName().MatchString(words[0]) {
		return nil, errors.New("a fake is found on PATH, so its program is a plain name")
	}
	if slices.Contains(unfakeable, words[0]) {
		return nil, errors.New(words[0] + " is part of the shell, and cannot be faked")
	}
	return words, nil
}

// IsTool reports whether a text names an MCP tool, as server/tool.
func IsTool(name string) bool { return toolName().MatchString(name) }

// ToolPrefix starts the name by which a model knows an MCP tool.
const ToolPrefix = "mcp__"

// ToolName gives server/tool as the built-in loop and Claude Code name it.
func ToolName(tool string) string { return ToolPrefix + strings.Replace(tool, "/", "__", 1) }
