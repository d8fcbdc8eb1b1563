package skillconfig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// reader adds what only skill YAML has to a [yamldoc.Reader]: field paths,
// camelCase, variables and secrets.
type reader struct {
	yamldoc.Reader
	env         map[string]string
	expanded    int          // bytes that variables have added
	secretLines map[int]bool // lines of env and headers, which no fault may show
}

// value is a node, nil if it is absent, and its field path, such as
// "tools[0].name".
type value struct {
	*yamldoc.Node
	path string
}

func (v value) child(node *yamldoc.Node, key string) value {
	return value{node, strings.TrimPrefix(v.path+"."+plain.Cut(key, 60), ".")}
}

// quoted gives a scalar for a message. It is the text as typed, so it never
// holds a variable's value.
func (v value) quoted() string { return fmt.Sprintf("%q", plain.Cut(v.Text, 60)) }

func (r *reader) report(at value, broken diag.Rule, message, fix string) {
	r.Report(at.Node, broken, strings.TrimPrefix(at.path+": "+message, ": "), fix)
}

// is reports whether an optional value is there and of a kind. Another kind is a fault.
func (r *reader) is(v value, kind yamldoc.Kind, want, fix string) bool {
	if !v.IsNull() && v.Kind != kind {
		r.report(v, rule.ConfigType, "must be "+want+", but is "+v.Describe(), fix)
	}
	return !v.IsNull() && v.Kind == kind
}

// record is a mapping whose keys are the schema's.
type record struct {
	value
	fields map[string]*yamldoc.Node // by snake_case key; nil if value is no mapping
}

func (rec record) get(key string) value { return rec.child(rec.fields[key], key) }

// record reads a mapping that may have the given keys, the first of which
// serves as the example in a fix.
func (r *reader) record(v value, keys ...string) record {
	if v.Kind != yamldoc.Mapping {
		fix := fmt.Sprintf(`write it as keys and values, starting with "%s: …"`, keys[0])
		r.report(v, rule.ConfigType, "must be a mapping, but is "+v.Describe(), fix)
		return record{value: v}
	}
	rec := record{v, map[string]*yamldoc.Node{}}
	for _, pair := range v.Pairs {
		key, at := snakeCase(pair.Key.Text), value{pair.Key, v.path}
		switch {
		case !slices.Contains(keys, key):
			r.report(at, rule.ConfigUnknownKey, fmt.Sprintf("the extra key %s is not allowed", at.quoted()),
				yamldoc.Choices(pair.Key.Text, keys, "keys"))
		case rec.fields[key] != nil:
			r.report(at, rule.ConfigDuplicate, fmt.Sprintf("%s is a second spelling of the key %s", at.quoted(), key),
				"keep one of the two")
		default:
			rec.fields[key] = pair.Value
		}
	}
	return rec
}

var capital = lazy.Regexp(`[A-Z]`)

// snakeCase turns mcpServers into mcp_servers. A key that starts with a capital
// comes out with a leading underscore, and so is unknown.
func snakeCase(key string) string { return strings.ToLower(capital().ReplaceAllString(key, "_$0")) }

// text reads an optional scalar as typed, so that 8080 and 007 are text too.
func (r *reader) text(v value) string {
	if !r.is(v, yamldoc.Scalar, "text", "put the value in quotes") {
		return ""
	}
	return r.expand(v, v.Text)
}

// required reads text that must be there and not be blank. It returns "" after
// a fault.
func (r *reader) required(rec record, key, fix string) string {
	v := rec.get(key)
	switch text := r.text(v); {
	case strings.TrimSpace(text) != "":
		return text
	case v.Node == nil && rec.fields != nil:
		r.report(rec.value, rule.ConfigRequired, "the required key "+key+" is missing", fix)
	case v.Node != nil && v.Kind == yamldoc.Scalar:
		r.report(v, rule.ConfigRequired, "must not be empty", fix)
	}
	return ""
}

// flag reads an optional boolean.
func (r *reader) flag(v value) *bool {
	if v.IsNull() {
		return nil
	}
	flag, ok := v.Bool()
	if !ok {
		r.report(v, rule.ConfigType, "must be a boolean, but is "+v.Describe(), "write true or false, without quotes")
	}
	return &flag
}

// list reads an optional sequence. It never returns nil.
func list[T any](r *reader, v value, read func(value) T) []T {
	items := []T{}
	if !r.is(v, yamldoc.Sequence, "a list", `start each entry with "- "`) {
		return items
	}
	for i, item := range v.Items {
		items = append(items, read(value{item, fmt.Sprintf("%s[%d]", v.path, i)}))
	}
	return items
}

// texts reads an optional list of text. An empty one is nil, as after a dump.
func (r *reader) texts(v value) []string {
	return append([]string(nil), list(r, v, func(item value) string {
		if item.IsNull() {
			r.report(item, rule.ConfigType, "must be text, but is an empty value", "put it in quotes, or remove the entry")
		}
		return r.text(item)
	})...)
}

// secrets reads an optional mapping from the author's own keys to text.
func (r *reader) secrets(v value) map[string]string {
	if v.IsNull() {
		return nil
	}
	r.hide(v.Node)
	if !r.is(v, yamldoc.Mapping, "a mapping", `write each entry as "NAME: value"`) || len(v.Pairs) == 0 {
		return nil
	}
	values := map[string]string{}
	for _, pair := range v.Pairs {
		// {TOKEN=secret} is a key with no value, which no field path may repeat.
		if strings.ContainsAny(pair.Key.Text, "=: ") {
			r.secretLines[pair.Key.Line] = true
			r.report(value{pair.Key, v.path}, rule.ConfigName, `a name holds "=", ":" or a space`,
				`write each entry as "NAME: value"`)
			continue
		}
		values[pair.Key.Text] = r.text(v.child(pair.Value, pair.Key.Text))
	}
	return values
}

func (r *reader) hide(node *yamldoc.Node) {
	r.secretLines[node.Line] = true
	for _, item := range node.Items {
		r.hide(item)
	}
	for _, pair := range node.Pairs {
		r.hide(pair.Value)
	}
}

// schema reads an optional mapping of any JSON values.
func (r *reader) schema(v value) map[string]any {
	if !r.is(v, yamldoc.Mapping, "a mapping", `write a JSON Schema, starting with "type: object"`) || len(v.Pairs) == 0 {
		return nil
	}
	return r.data(v).(map[string]any)
}

func (r *reader) data(v value) any {
	switch v.Kind {
	case yamldoc.Sequence:
		return list(r, v, r.data)
	case yamldoc.Mapping:
		values := make(map[string]any, len(v.Pairs))
		for _, pair := range v.Pairs {
			values[pair.Key.Text] = r.data(v.child(pair.Value, pair.Key.Text))
		}
		return values
	}
	switch scalar := v.Value().(type) {
	case int64:
		return json.Number(rawjson.Of(scalar))
	case float64:
		return json.Number(rawjson.Of(cmp.Or(scalar, 0))) // which is never -0
	case string:
		if n, err := strconv.ParseUint(scalar, 10, 64); err == nil && v.Tag == yamldoc.Int {
			return json.Number(strconv.FormatUint(n, 10)) // too large for an int64
		}
		return r.expand(v, scalar)
	default:
		return scalar
	}
}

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
		case warned[name], set && r.expanded > maxExpanded:
			return written
		case !set:
			warned[name] = true
			name = plain.Cut(name, 60)
			r.report(at, rule.ConfigUnsetVariable, fmt.Sprintf("%s is not set, so ${%[1]s} stays as written", name),
				"set "+name+" in the environment")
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
