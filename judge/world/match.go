package world

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/judge/internal/shell"
)

var (
	placeholder = lazy.Regexp(`\{\{\s*(?:input\.([\w.-]+)|file:((?:[^{}]|\{input\.[\w.-]+\})+))\s*\}\}`)
	innerField  = lazy.Regexp(`\{input\.([\w.-]+)\}`)
)

// Answer fills in Result for a call's input, which is JSON. The error is
// for a file that the tool does not have.
func (t Tool) Answer(input string) (answer string, err error) {
	answer = placeholder().ReplaceAllStringFunc(t.Result, func(found string) string {
		parts := placeholder().FindStringSubmatch(found)
		if parts[1] != "" {
			return show(field(input, parts[1]))
		}
		name := innerField().ReplaceAllStringFunc(strings.TrimSpace(parts[2]), func(inner string) string {
			return show(field(input, innerField().FindStringSubmatch(inner)[1]))
		})
		text, ok := t.Files[name]
		if !ok {
			err = fmt.Errorf("the fake has no file %q", plain.Cut(name, 200))
		}
		return text
	})
	return answer, err
}

// Violation says how a call's input breaks Expect, or returns "".
func (t Tool) Violation(input string) string {
	for _, path := range slices.Sorted(maps.Keys(t.Expect)) {
		want, got := gjson.ParseBytes(rawjson.Of(t.Expect[path])), field(input, path)
		if fits(want, got) {
			continue
		}
		if got.Type == gjson.Null {
			return fmt.Sprintf("%s is missing, and should be %s", path, show(want))
		}
		return fmt.Sprintf("%s is %q, and should be %s", path, plain.Cut(show(got), 200), show(want))
	}
	return ""
}

func fits(want, got gjson.Result) bool {
	text := show(want)
	expression, _ := pattern(text) // the reader has refused a bad one
	switch {
	case got.Type == gjson.Null:
		return false
	case want.IsArray():
		return slices.ContainsFunc(want.Array(), func(value gjson.Result) bool { return show(value) == show(got) })
	case slices.Contains([]string{"string", "number", "boolean", "array", "object"}, text):
		return typeOf(got) == text
	case expression != nil:
		expression.MatchTimeout = time.Second
		matched, _ := expression.MatchString(show(got))
		return matched
	}
	return text == show(got)
}

func typeOf(value gjson.Result) string {
	switch {
	case value.IsBool():
		return "boolean"
	case value.IsArray():
		return "array"
	case value.IsObject():
		return "object"
	}
	return strings.ToLower(value.Type.String())
}

// field follows a path in which only the dots are special.
func field(input, path string) gjson.Result {
	return gjson.Get(input, strings.ReplaceAll(gjson.Escape(path), `\.`, "."))
}

// show writes a text as it is, nothing for null, and any other value as JSON.
func show(value gjson.Result) string {
	if value.Type == gjson.JSON {
		return value.Get("@ugly").Raw
	}
	return value.String()
}

// IsTool reports whether a text names an MCP tool, as server/tool.
func IsTool(name string) bool { return toolName().MatchString(name) }

// ToolPrefix starts the name by which a model knows an MCP tool.
const ToolPrefix = "mcp__"

// ToolName gives server/tool as the built-in loop and Claude Code name it.
func ToolName(tool string) string { return ToolPrefix + strings.Replace(tool, "/", "__", 1) }

// Request is a pattern for HTTP requests, in a fake's When or a "requests" item.
type Request struct {
	method             string // "" for any
	scheme, host, path string
	query              url.Values
}

var requestLine = lazy.Regexp(`^(?:([A-Za-z]+|\*) +)?((?i:https?))://([\w.*-]+(?::\d+)?)(/[^?#\s]*)?(?:\?([^#\s]*))?$`)

// ParseRequest reads a pattern such as "GET https://api.shop.test/orders/*". A * is
// any text. Without a method, all match. A request must have the parameters that
// the pattern's query names, in any order, and may have more.
func ParseRequest(pattern string) (Request, error) {
	parts := requestLine().FindStringSubmatch(strings.TrimSpace(pattern))
	if parts == nil {
		return Request{}, errors.New("it is not a method and a URL that starts with http:// or https://")
	}
	r := Request{method: strings.ToUpper(strings.Trim(parts[1], "*")), scheme: strings.ToLower(parts[2])}
	r.host = hostOf(r.scheme, parts[3])
	if name, _, _ := strings.Cut(r.host, ":"); name == "localhost" || name == "127.0.0.1" {
		return Request{}, errors.New("requests to " + name + " stay among the agent's own programs, and are not seen")
	}
	path, pathErr := url.PathUnescape(parts[4])
	query, queryErr := url.ParseQuery(parts[5])
	r.path, r.query = path, query
	return r, errors.Join(pathErr, queryErr)
}

// Matches reports whether a request fits the pattern.
func (r Request) Matches(method string, u *url.URL) bool {
	if r.method != "" && r.method != method || r.scheme != u.Scheme || !shell.Glob(r.host, hostOf(u.Scheme, u.Host)) {
		return false
	}
	bare := strings.TrimSuffix(u.Path, "/")
	if !shell.Glob(r.path, u.Path) && !shell.Glob(strings.TrimSuffix(r.path, "/"), bare) {
		return false
	}
	given := u.Query()
	for name, patterns := range r.query {
		for _, pattern := range patterns {
			if !slices.ContainsFunc(given[name], func(value string) bool { return shell.Glob(pattern, value) }) {
				return false
			}
		}
	}
	return true
}

// hostOf drops the case of a host's name, and its scheme's own port.
func hostOf(scheme, host string) string {
	port := ":80"
	if scheme == "https" {
		port = ":443"
	}
	return strings.TrimSuffix(strings.ToLower(host), port)
}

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
