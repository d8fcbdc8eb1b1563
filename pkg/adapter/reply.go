package adapter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// decodeReply reads the reply to the request with this id. Its errors are the
// first thing that an adapter's author sees, so each names the likely slip.
func decodeReply[R any](line []byte, id int) (result R, err error) {
	var reply message
	switch err := json.Unmarshal(line, &reply); {
	case err != nil:
		return result, notJSONRPC(line, err)
	case reply.Result == nil && reply.Error == nil && reply.ID == nil:
		return result, fmt.Errorf(`%w; a reply is {"jsonrpc":"2.0","id":%d,"result":…}`, errStray, id)
	case !isID(reply.ID, id):
		return result, fmt.Errorf("the adapter's reply does not have the request's id, %d; "+
			"send it back as it came, as a number", id)
	case reply.Error != nil && reply.Error.Code == codeMethod:
		return result, fmt.Errorf("the adapter lacks this method; "+
			"it must answer all those of each profile that it claims: %w", reply.Error)
	case reply.Error != nil:
		return result, fmt.Errorf("the adapter answered with a JSON-RPC error, which means that it broke "+
			"(a rejected input goes in the result): %w", reply.Error)
	case reply.Result == nil:
		return result, errors.New(`the adapter's reply has neither "result" nor "error"`)
	}
	if result, err = decodeResult[R](reply.Result); err != nil {
		err = fmt.Errorf("the adapter's result does not fit the protocol (skilltck adapter --schema): %s", misfit(err))
	} else if w, ok := any(result).(welcome); ok && w.Protocol != protocolVersion {
		err = fmt.Errorf("the adapter speaks protocol %d, and this kit speaks %d", w.Protocol, protocolVersion)
	}
	return result, err
}

var errStray = errors.New("the adapter wrote a line that is not a reply; " +
	"stdout is for one reply a line, so send logs, also the loader's own, to stderr")

// isID takes 2.0 for 2, as JSON libraries with one type of number write it.
func isID(raw json.RawMessage, id int) bool {
	number, err := strconv.ParseFloat(string(raw), 64)
	return err == nil && number == float64(id)
}

func notJSONRPC(line []byte, err error) error {
	switch wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err); {
	case mistyped && strings.HasPrefix(wrong.Field, "error") && bytes.Contains(line, []byte(`"id"`)):
		return errors.New(`the adapter's "error" is not JSON-RPC's {"code":…,"message":…}, ` +
			"which is for a breakdown; a rejected input goes in the result")
	case string(line) == "{":
		return errors.New("the adapter spread its JSON over several lines; " +
			"write each reply on one line, with no indentation, and logs to stderr")
	case bytes.Contains(line, []byte("jsonrpc")):
		return fmt.Errorf("the adapter's reply is not JSON-RPC: %w; "+
			"write each reply as one JSON object on a line of its own", err)
	}
	return errStray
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
