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

// stops has the reasons for a reply's end that services are known to give. Gateways
// pass on the words of the service behind them, so one table serves every format.
var stops = map[llm.Stop][]string{
	llm.StopEnd: {"", "stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed"},
	llm.StopCalls: {
		"tool_calls", "tool_call", "tool_use", "function_call", "function_call_filter", "malformed_function_call",
	},
	llm.StopTruncated: append([]string{"length", "max_tokens", "max_output_tokens"}, contextFull...),
	llm.StopRefused: {
		"content_filter", "content_filtered", "refusal", "safety", "recitation",
		"prohibited_content", "blocklist", "spii", "sensitive", "guardrail_intervened",
	},
}

var contextFull = []string{"model_length", "model_context_window_exceeded"}

// Reason is a service's own word for why a reply ended.
type Reason string

func (r Reason) word() string {
	word, _, _ := strings.Cut(string(r), ":") // Gemini writes "content_filter: RECITATION"
	return strings.ToLower(word)
}

// Stop returns what the reason means, or "" if it is not known.
func (r Reason) Stop() llm.Stop {
	for stop, words := range stops {
		if slices.Contains(words, r.word()) {
			return stop
		}
	}
	return ""
}

// ContextFull reports whether the reply was cut off because the model's context was full.
func (r Reason) ContextFull() bool { return slices.Contains(contextFull, r.word()) }

// StopOf returns why a reply ended. Services disagree on whether a turn with calls
// has ended, so the calls decide.
func StopOf(reply llm.Reply) llm.Stop {
	switch {
	case reply.Stop == llm.StopTruncated || reply.Stop == llm.StopRefused:
		return reply.Stop
	case len(reply.Calls) > 0:
		return llm.StopCalls
	}
	return llm.StopEnd
}
