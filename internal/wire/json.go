package wire

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// value is a JSON value that is being read. Servers and agents differ in the type that
// they give one field, and a path that a value lacks reads as empty.
type value = gjson.Result

// object is a JSON object that is being written.
type object = map[string]any

// parse returns the value that data holds, which is empty if that is not JSON.
func parse(data []byte) value {
	if !json.Valid(data) {
		return value{}
	}
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	return gjson.ParseBytes(data)
}

// first returns the value at the first of the paths that has one.
func first(v value, paths ...string) value {
	for _, path := range paths {
		if found := v.Get(path); found.Type != gjson.Null && found.Raw != `""` {
			return found
		}
	}
	return value{}
}

// text returns the content of a string, and any other value as it was written. It
// makes a copy, so that keeping one message does not keep its whole request.
func text(v value, paths ...string) string { return strings.Clone(first(v, paths...).String()) }

func number(v value, paths ...string) int { return int(first(v, paths...).Int()) }

// schema returns an object as it was written, and nil for any other value.
func schema(v value, paths ...string) json.RawMessage {
	if found := first(v, paths...); found.IsObject() {
		return json.RawMessage(found.Raw)
	}
	return nil
}

// embedded returns arguments for a format that holds them as a JSON value.
// Malformed ones travel as a string.
func embedded(arguments string) any {
	if IsObject(arguments) {
		return json.RawMessage(arguments)
	}
	return arguments
}

// IsObject reports whether a call's arguments are a JSON object, as they should be.
func IsObject(arguments string) bool { return parse([]byte(arguments)).IsObject() }

// with returns a copy of an object in which some fields are changed.
func with(original, changes object) object {
	out := maps.Clone(original)
	maps.Copy(out, changes)
	return out
}

// newID returns an ID that no other reply has. Agents merge replies that share one.
func newID(prefix string) string { return prefix + rand.Text() }
