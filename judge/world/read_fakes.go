package world

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dlclark/regexp2/v2"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

const maxTimes = 10_000

// when checks the keys of a fake, and reads what it answers to.
func when[T any](r *reader, node *yamldoc.Node, example string, parse func(string) (T, error), keys ...string) string {
	fix := fmt.Sprintf("write it like %q", "when: "+example)
	if node.Kind != yamldoc.Mapping {
		r.Fail(node, "a fake must be a mapping, not "+node.Describe(), fix)
		return ""
	}
	r.Known(node, "the fake", append([]string{"when", "times"}, keys...)...)
	if node.Get("when").IsNull() {
		r.Fail(node, `the fake has no "when"`, fix)
		return ""
	}
	text := strings.TrimSpace(r.Text(node.Get("when"), "when"))
	if _, err := parse(text); err != nil && node.Get("when").Kind == yamldoc.Scalar {
		r.Fail(node.Get("when"), fmt.Sprintf("cannot fake %q: %v", plain.Cut(text, 80), err), fix)
	}
	return text
}

// answer reads a text. A mapping or a list in its place stands for its JSON.
func (r *reader) answer(node *yamldoc.Node) string {
	if node == nil {
		return ""
	}
	if node.Kind == yamldoc.Scalar {
		return node.Text
	}
	return string(rawjson.Of(node.Value())) // Value returns only what JSON can hold
}

func (r *reader) command(node *yamldoc.Node) Command {
	words := func(text string) ([]string, error) { return Command{When: text}.Words() }
	return Command{
		When:   when(r, node, "gh pr checks", words, "stdout", "stderr", "exit"),
		Stdout: r.answer(node.Get("stdout")),
		Stderr: r.answer(node.Get("stderr")),
		Exit:   r.number(node.Get("exit"), "exit", 0, 255),
		Times:  r.number(node.Get("times"), "times", 1, maxTimes),
	}
}

func (r *reader) endpoint(node *yamldoc.Node) Endpoint {
	return Endpoint{
		When:    when(r, node, "GET https://api.shop.test/orders/*", ParseRequest, "status", "headers", "body"),
		Status:  r.number(node.Get("status"), "status", 200, 599),
		Headers: r.Table(node.Get("headers"), "headers", headerName().MatchString, "use letters, digits and -"),
		Body:    r.answer(node.Get("body")),
		Times:   r.number(node.Get("times"), "times", 1, maxTimes),
	}
}

func (r *reader) tool(node *yamldoc.Node) Tool {
	check := func(name string) (string, error) {
		if !IsTool(name) {
			return "", errors.New("it is not a server and a tool, each of up to 64 letters, digits, _ and -")
		}
		return name, nil
	}
	keys := []string{"description", "input", "result", "files", "error", "expect"}
	named := func(name string) bool { return name != "" }
	tool := Tool{
		When:        when(r, node, "tracker/create_issue", check, keys...),
		Description: r.Text(node.Get("description"), "description"),
		Input:       r.schema(node.Get("input")),
		Result:      r.answer(node.Get("result")),
		Files:       r.Table(node.Get("files"), "files", named, "give it a name"),
		Times:       r.number(node.Get("times"), "times", 1, maxTimes),
		Expect:      r.expect(node.Get("expect")),
	}
	if flag := node.Get("error"); !flag.IsNull() {
		var ok bool
		if tool.Error, ok = flag.Bool(); !ok {
			r.Fail(flag, "error must be true or false", `write "error: true", and the message as the result`)
		}
	}
	return tool
}

func (r *reader) schema(node *yamldoc.Node) json.RawMessage {
	if !r.Is(node, yamldoc.Mapping, "input") {
		return nil
	}
	if kind := node.Get("type"); kind == nil || kind.Text != "object" {
		r.Fail(node, "input must be the JSON Schema of an object", `start it with "type: object"`)
	}
	text := r.answer(node)
	if strings.Contains(text, `"x-mcp-header":`) { // the MCP library panics on one that is not valid
		r.Fail(node, "a fake tool takes no input from headers", "remove x-mcp-header")
	}
	return json.RawMessage(text)
}

func (r *reader) expect(node *yamldoc.Node) map[string]any {
	if !r.Is(node, yamldoc.Mapping, "expect") {
		return nil
	}
	expect := map[string]any{}
	for _, pair := range node.Pairs {
		expect[pair.Key.Text] = pair.Value.Value()
		if pair.Value.Kind == yamldoc.Mapping {
			r.Fail(pair.Value, "expect cannot be nested", "join the keys with a dot, as in issue.title")
		}
		if _, err := pattern(pair.Value.Text); err != nil {
			r.Fail(pair.Value, "the pattern is not valid: "+err.Error(), "write it as in JavaScript")
		}
	}
	return expect
}

// pattern compiles a text that is written as /pattern/. It returns nil for any other.
func pattern(text string) (*regexp2.Regexp, error) {
	if len(text) < 3 || text[0] != '/' || text[len(text)-1] != '/' {
		return nil, nil
	}
	return regexp2.Compile(text[1:len(text)-1], regexp2.ECMAScript)
}
