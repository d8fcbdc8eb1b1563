package skillconfig

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// maxExpanded bounds the text that variables may add to one skill.
const maxExpanded = 16 << 20

var variable = lazy.Regexp(`\$\{[A-Za-z_][A-Za-z0-9_]*\}`)

// foreignVariable matches ${VAR:-default} and ${env:VAR}, which other programs'
// settings for MCP servers have.
var foreignVariable = lazy.Regexp(`\$\{(?:\w+:-|env:)[^}]*\}`)

// Environ turns "NAME=value" entries, such as those of [os.Environ], into the
// environment that [Parse] and [Load] take.
func Environ(entries []string) map[string]string {
	env := make(map[string]string, len(entries))
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

// expand replaces each ${VAR} in text, once: a variable's value is not searched.
func (r *reader) expand(at value, text string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	if strings.Contains(at.path, "mcp_servers[") && foreignVariable().MatchString(text) {
		r.report(at, rule.ConfigUnsetVariable,
			"only ${NAME} is replaced, so ${NAME:-default} and ${env:NAME} stay as written",
			"write ${NAME}, and set it in the environment")
	}
	warned := map[string]bool{}
	return variable().ReplaceAllStringFunc(text, func(written string) string {
		name := written[len("${") : len(written)-len("}")]
		replacement, set := r.env[name]
		switch {
		case !set:
			if !warned[name] {
				warned[name] = true
				name = plain.Cut(name, 60)
				r.report(at, rule.ConfigUnsetVariable, fmt.Sprintf("%s is not set, so ${%[1]s} stays as written", name),
					"set "+name+" in the environment")
			}
			return written
		case r.expanded > maxExpanded:
			return written
		case !utf8.ValidString(replacement):
			r.report(at, rule.ConfigEncoding, fmt.Sprintf("the value of %s is not valid UTF-8", name), "set "+name+" to text")
		}
		if r.expanded += len(replacement); r.expanded > maxExpanded {
			r.report(at, rule.ConfigLimit, "variables add more than "+textfile.Size(maxExpanded)+" of text",
				"use fewer or shorter variables")
		}
		return replacement
	})
}
