package adapter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// decodeReply reads the reply to the request with this id. Its errors are the
// first thing that an adapter's author sees, so each names the likely slip.
func decodeReply[R any](line []byte, id int) (result R, err error) {
	var reply message
	err = json.Unmarshal(line, &reply)
	// This takes 2.0 for 2, as JSON libraries with one type of number write it.
	switch number, _ := strconv.ParseFloat(string(reply.ID), 64); {
	case err != nil, reply.Result == nil && reply.Error == nil:
		return result, fmt.Errorf(`the adapter wrote a line that is not a reply; a reply is `+
			`{"jsonrpc":"2.0","id":%d,"result":…} on one line, a rejected input goes in the result, `+
			"and logs, also the loader's own, go to stderr", id)
	case number != float64(id):
		return result, fmt.Errorf("the adapter's reply does not have the request's id, %d; "+
			"send it back as it came, as a number", id)
	case reply.Error != nil && reply.Error.Code == codeMethod:
		return result, fmt.Errorf("the adapter lacks this method; "+
			"it must answer all those of each profile that it claims: %w", reply.Error)
	case reply.Error != nil:
		return result, fmt.Errorf("the adapter answered with a JSON-RPC error, which means that it broke "+
			"(a rejected input goes in the result): %w", reply.Error)
	}
	if result, err = decodeResult[R](reply.Result); err != nil {
		err = fmt.Errorf("the adapter's result does not fit the protocol (skilltck adapter --schema): %s", misfit(err))
	} else if w, ok := any(result).(welcome); ok && w.Protocol != protocolVersion {
		err = fmt.Errorf("the adapter speaks protocol %d, and this kit speaks %d", w.Protocol, protocolVersion)
	}
	return result, err
}

// validatorError matches the errors of jsonschema, which are only text: a place
// for each level that it went down, then the fault.
var validatorError = lazy.Regexp(
	`(?s)^(?:validating (\S+): )+(?:type: .* (has type "\w+", want .*)|(?:required: )?(.*))$`)

// misfit rewrites a validator's error in the terms of the reply, as in:
// result.skills[].name has type "null", want "string".
func misfit(err error) string {
	m := validatorError().FindStringSubmatch(err.Error())
	switch {
	case m == nil:
		return err.Error()
	case strings.HasPrefix(m[3], "oneOf"), strings.HasPrefix(m[3], "anyOf"):
		return `the result must hold either all of the method's answer, or an "error" that is not empty`
	}
	place := strings.NewReplacer("/properties/", ".", "/items", "[]").Replace(strings.TrimPrefix(m[1], "root"))
	if m[2] != "" {
		return "result" + place + " " + m[2]
	}
	return "result" + place + ": " + m[3]
}

var resultSchemas sync.Map // reflect.Type → *jsonschema.Resolved

// decodeResult refuses a result that does not fit the schema, since a missing
// field would otherwise read as an answer: nothing loaded, not valid, no calls.
func decodeResult[Result any](data []byte) (result Result, err error) {
	t := reflect.TypeFor[Result]()
	schema, ok := resultSchemas.Load(t)
	if !ok {
		schema, _ = resultSchemas.LoadOrStore(t, must(schemaOf(t, true).Resolve(nil)))
	}
	short, err := outline(data)
	if err != nil {
		return result, err
	}
	var value any
	if err := json.Unmarshal(short, &value); err != nil {
		return result, err
	}
	if err := schema.(*jsonschema.Resolved).Validate(value); err != nil {
		return result, err
	}
	return result, json.Unmarshal(data, &result)
}

// borrowed is a JSON value that shares the memory of the line that it came in.
type borrowed []byte

func (b borrowed) MarshalJSON() ([]byte, error) { return b, nil }

func (b *borrowed) UnmarshalJSON(data []byte) error {
	*b = data
	return nil
}

// maxValues bounds a result, each of whose values takes far more memory than text.
const maxValues = 500_000

// outline returns valid JSON with "…" for each long string, which is all that the
// schema needs of it, and refuses too many values.
func outline(data []byte) ([]byte, error) {
	const longString = 64
	if len(data) < largeLine {
		return data, nil
	}
	var short []byte
	for at, values := 0, 0; at < len(data); at++ {
		start := at
		switch data[at] {
		case ',', '[', '{':
			values++
		case '"':
			for at++; data[at] != '"'; at++ {
				if data[at] == '\\' {
					at++
				}
			}
		}
		switch {
		case values > maxValues:
			return nil, fmt.Errorf("it holds more than %d values, which is the limit", maxValues)
		case at-start > longString:
			short = append(short, `"…"`...)
		default:
			short = append(short, bytes.TrimSpace(data[start:at+1])...)
		}
	}
	return short, nil
}
