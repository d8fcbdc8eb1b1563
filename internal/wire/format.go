// Package wire translates between the conversation of package llm and the four
// formats in which programs talk to models: Anthropic's Messages, OpenAI's
// Responses and Chat Completions, and Gemini's generateContent.
//
// Each format has one codec. A client uses [Request.Encode] and [ReadReply], a
// server [ReadRequest] and [WriteReply], and a proxy the two that read. Text,
// images, documents and tool calls are translated. Any other part of a request
// becomes a short note that names its kind, and is listed in [Request.Lost].
package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/llm"
)

// Format names one of the four wire formats, as a preset does.
type Format string

// The formats.
const (
	Messages  Format = "messages"
	Responses Format = "responses"
	Chat      Format = "chat"
	Gemini    Format = "gemini"
)

// Formats lists every format.
var Formats = []Format{Messages, Responses, Chat, Gemini}

// Request is one call to a model.
type Request struct {
	Format Format
	llm.Conversation
	llm.Options

	// Stream is whether it asks for server-sent events.
	Stream bool

	// These two are only read.
	Lost  []string          // the kind of each part that has no neutral form
	Kinds map[string]string // by name, the type of each tool that a provider defines, such as web search

	// These are only written, each in the formats that have it.
	Temperature      float64 // 0 leaves it to the server
	Cache            bool    // mark what later calls will send again
	CompletionTokens bool    // Chat's limit goes by its newer name, max_completion_tokens
	Reasoning        bool    // ask Responses for the encrypted reasoning, to hand it back
	// Chat's servers may demand one of these on a turn that their model did not write.
	FillSignature, FillReasoning bool
}

// Response is a reply as a service sent it.
type Response struct {
	llm.Reply
	Reason Reason
}

// codec is one format, in both directions.
type codec interface {
	readRequest(body []byte) (Request, error)
	request(r Request) (path string, body object)
	// readReply reads a whole reply, and readEvents the data of a streamed one.
	readReply(body []byte) (Response, error)
	readEvents(events [][]byte) (Response, error)
	reply(r Request, reply llm.Reply) object
	events(r Request, reply llm.Reply) []event
}

var codecs = map[Format]codec{Messages: messages{}, Responses: responses{}, Chat: chat{}, Gemini: gemini{}}

func (f Format) codec() (codec, error) {
	c, ok := codecs[f]
	if !ok {
		return nil, fmt.Errorf("%q is not a wire format: use messages, responses, chat or gemini", f)
	}
	return c, nil
}

// FormatOf returns the format whose inference path this is, under any prefix.
func FormatOf(path string) (Format, bool) {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return Messages, true
	case strings.HasSuffix(path, "/responses"):
		return Responses, true
	case strings.HasSuffix(path, "/chat/completions"):
		return Chat, true
	case strings.HasSuffix(path, ":generateContent"), strings.HasSuffix(path, ":streamGenerateContent"):
		return Gemini, true
	}
	return "", false
}

// ReadRequest reads the body of a request that was sent to an inference path.
func ReadRequest(path string, body []byte) (Request, error) {
	format, ok := FormatOf(path)
	if !ok {
		return Request{}, fmt.Errorf("%q is not the path of a call to a model", path)
	}
	r, err := codecs[format].readRequest(body)
	if err != nil {
		return Request{}, fmt.Errorf("the request is not in the %s format: %w", format, err)
	}
	r.Format = format
	if format == Gemini {
		r.Model, r.Stream = geminiTarget(path)
	}
	return r, nil
}

// Encode returns the body of the request, and its path below a server's root.
func (r Request) Encode() (path string, body []byte, err error) {
	c, err := r.Format.codec()
	if err != nil {
		return "", nil, err
	}
	for _, m := range r.Messages {
		for _, file := range m.Media {
			if r.Format != Gemini && !isImage(file) && file.Type != "application/pdf" {
				return "", nil, fmt.Errorf("a file of the type %q cannot be sent in the %s format", file.Type, r.Format)
			}
		}
	}
	path, value := c.request(r)
	return path, rawjson.Of(value), nil
}

// WriteReply answers a request in its format, streamed if it asked for that.
// Each call must have an ID.
func WriteReply(w http.ResponseWriter, r Request, reply llm.Reply) error {
	c, err := r.Format.codec()
	if err != nil {
		return err
	}
	kind, body := "application/json", []byte(nil)
	if r.Stream {
		kind, body = "text/event-stream", stream(c.events(r, reply))
	} else {
		body = rawjson.Of(c.reply(r, reply))
	}
	w.Header().Set("Content-Type", kind)
	_, err = w.Write(body)
	return err
}

// errUnfinished is the fault of a stream that ends before its last event.
var errUnfinished = errors.New("the reply broke off before its end")

// ReportedError is an error that a provider sent in place of a reply, or in the
// middle of one, under the status 200.
type ReportedError struct {
	// Message is the provider's explanation.
	Message string
	// Body is the body or the event that holds it.
	Body []byte
}

func (e *ReportedError) Error() string { return e.Message }

// ReadReply reads the body of a successful response, streamed or not. A stream
// that breaks off is an error, and one that reports an error is a [ReportedError].
// With either come the tokens so far, and the calls that are whole.
func ReadReply(format Format, body []byte) (Response, error) {
	c, err := format.codec()
	if err != nil {
		return Response{}, err
	}
	whole := bytes.HasPrefix(bytes.TrimSpace(body), []byte("{"))
	parts := [][]byte{body}
	if !whole {
		parts = eventData(body)
	}
	for i, part := range parts {
		if message := ErrorMessage(part); message != "" {
			before, _ := c.readEvents(parts[:i]) // they break off
			return wholeCalls(before), &ReportedError{Message: message, Body: part}
		}
	}
	var reply Response
	if whole {
		reply, err = c.readReply(body)
	} else {
		reply, err = c.readEvents(parts)
	}
	if last := len(parts) - 1; err != nil && !whole && last > 0 && !json.Valid(parts[last]) {
		reply, _ = c.readEvents(parts[:last]) // it broke off inside an event
		err = errUnfinished
	}
	if errors.Is(err, errUnfinished) {
		return wholeCalls(reply), err
	}
	if err != nil {
		return Response{}, fmt.Errorf("the server's reply is not in the %s format: %w", format, err)
	}
	reply.Stop = cmp.Or(reply.Reason.Stop(), reply.Stop)
	reply.Stop = stopOf(reply.Reply)
	return reply, nil
}

// wholeCalls takes the call that was still being written out of a reply that broke off.
func wholeCalls(r Response) Response {
	r.Calls = slices.DeleteFunc(r.Calls, func(call llm.Call) bool {
		unfinished := strings.HasPrefix(call.Arguments, "{") && !json.Valid([]byte(call.Arguments))
		return unfinished || call.Arguments == ""
	})
	return r
}
