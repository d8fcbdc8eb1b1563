package wire

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/skilltck/conformance/llm"
)

// Response is a reply as a service sent it.
type Response struct {
	llm.Reply
	Reason Reason
}

// ReadReply reads the body of a successful response, streamed or not, in a format that
// requests can be sent in. A stream that breaks off is an error, and one that reports an
// error is a [*StatusError]. With either come the tokens so far, and the calls that are whole.
func ReadReply(format Format, body []byte) (Response, error) {
	c := codecs[format].(client)
	values, streamed, readable := split(body)
	for i, v := range values {
		if reported := errorIn(http.StatusOK, v); reported != nil {
			before, _ := c.readEvents(values[:i])
			return wholeCalls(before), reported
		}
	}
	var reply Response
	var finished bool
	if streamed {
		reply, finished = c.readEvents(values)
	} else {
		reply, finished = c.readReply(values[0])
	}
	switch {
	case !readable || !streamed && !finished:
		return Response{}, fmt.Errorf("the server's reply is not in the %s format", format)
	case !finished:
		return wholeCalls(reply), errors.New("the reply broke off before its end")
	}
	reply.Stop = reply.Reason.Stop()
	reply.Stop = StopOf(reply.Reply)
	return reply, nil
}

// split returns a body's one JSON value, or the data of each event of a stream. A stream
// may break off inside its last event, and is not readable if another one is not JSON.
func split(body []byte) (values []value, streamed, readable bool) {
	if whole := parse(body); whole.Exists() || bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return []value{whole}, false, true
	}
	for event := range strings.SplitSeq(strings.ReplaceAll(string(body), "\r\n", "\n"), "\n\n") {
		var data []byte
		for line := range strings.Lines(event) {
			if rest, ok := strings.CutPrefix(line, "data:"); ok {
				data = append(data, rest...)
			}
		}
		switch data = bytes.TrimSpace(data); string(data) {
		case "":
		case "[DONE]":
			values = append(values, chatDone)
		default:
			values = append(values, parse(data))
		}
	}
	broken := slices.IndexFunc(values, func(v value) bool { return !v.Exists() })
	return values, true, broken < 0 || broken == len(values)-1
}

// wholeCalls takes the call that was still being written out of a reply that broke off.
func wholeCalls(r Response) Response {
	r.Calls = slices.DeleteFunc(r.Calls, func(call llm.Call) bool {
		return call.Arguments == "" || strings.HasPrefix(call.Arguments, "{") && !IsObject(call.Arguments)
	})
	return r
}

// WithIDs returns the reply with an ID on each call that has none of its own, as
// every format requires. The IDs are unique in a conversation in which the model
// has taken that many turns. They have nine letters and digits, since Mistral's
// models take no others.
func WithIDs(reply llm.Reply, turns int) llm.Reply {
	reply.Calls = slices.Clone(reply.Calls)
	taken := map[string]bool{"": true}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		if taken[call.ID] {
			call.ID = fmt.Sprintf("c%04d%04d", turns+1, i+1)
		}
		taken[call.ID] = true
	}
	return reply
}
