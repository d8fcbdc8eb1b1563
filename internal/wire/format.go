// Package wire translates between the conversation of package llm and the four
// formats in which programs talk to models: Anthropic's Messages, OpenAI's
// Responses and Chat Completions, and Gemini's generateContent.
//
// Each format has one codec. A client uses [Request.Encode] and [ReadReply], a
// server [ReadRequest] and [WriteReply], and a proxy the two that read. Gemini's
// format is only served, since Google's models are reached through Chat. Text,
// images, documents and tool calls are translated. Any other part of a request
// becomes a short note that names its kind, and is listed in [Request.Lost].
package wire

import (
	"fmt"
	"net/http"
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

// Request is one call to a model.
type Request struct {
	Format Format
	llm.Conversation
	llm.Options
	Stream bool // it asks for server-sent events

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

// A server reads the requests of one format, and writes its replies, whole or as a stream.
type server interface {
	readRequest(r *Request, body value)
	reply(r Request, reply llm.Reply) object
	events(r Request, reply llm.Reply) []string
}

// A client does the reverse. It also reports whether a reply came to its end.
type client interface {
	request(r Request) (path string, body object)
	readReply(body value) (reply Response, finished bool)
	readEvents(events []value) (reply Response, finished bool)
}

var codecs = map[Format]server{Messages: messages{}, Responses: responses{}, Chat: chat{}, Gemini: gemini{}}

// FormatOf returns the format whose inference path this is, under any prefix, or else "".
func FormatOf(path string) Format {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return Messages
	case strings.HasSuffix(path, "/responses"):
		return Responses
	case strings.HasSuffix(path, "/chat/completions"):
		return Chat
	case strings.HasSuffix(path, ":generateContent"), strings.HasSuffix(path, ":streamGenerateContent"):
		return Gemini
	}
	return ""
}

// ReadRequest reads the body of a request that was sent to an inference path.
func ReadRequest(path string, data []byte) (Request, error) {
	r, body := Request{Format: FormatOf(path)}, parse(data)
	if r.Format == "" {
		return Request{}, fmt.Errorf("%q is not the path of a call to a model", path)
	}
	if !body.IsObject() {
		return Request{}, fmt.Errorf("the request is not in the %s format: it is no JSON object", r.Format)
	}
	r.Model, r.Stream = text(body, "model"), body.Get("stream").Bool()
	if r.Format == Gemini {
		r.Model, r.Stream = geminiTarget(path)
	}
	codecs[r.Format].readRequest(&r, body)
	return r, nil
}

// Encode returns the body of the request, and its path below a server's root.
func (r Request) Encode() (path string, body []byte, err error) {
	c, ok := codecs[r.Format].(client)
	if !ok {
		return "", nil, fmt.Errorf("a request cannot be sent in the format %q", r.Format)
	}
	for _, m := range r.Messages {
		for _, file := range m.Media {
			if !isImage(file) && file.Type != "application/pdf" {
				return "", nil, fmt.Errorf("a file of the type %q cannot be sent in the %s format", file.Type, r.Format)
			}
		}
	}
	path, fields := c.request(r)
	fields["model"] = r.Model
	if r.Stream {
		fields["stream"] = true
	}
	if r.Temperature != 0 {
		fields["temperature"] = r.Temperature
	}
	return path, rawjson.Of(fields), nil
}

// WriteReply answers a request that [ReadRequest] has read, streamed if it asked for that.
// Each call must have an ID.
func WriteReply(w http.ResponseWriter, r Request, reply llm.Reply) {
	c := codecs[r.Format]
	reply.Stop = StopOf(reply)
	if r.Stream {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, strings.Join(c.events(r, reply), ""))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(rawjson.Of(c.reply(r, reply))) // the agent may have gone
}

// event writes one server-sent event. Messages and Responses name theirs, and repeat the name in the data.
func event(name string, data object) string {
	if name == "" {
		return fmt.Sprintf("data: %s\n\n", rawjson.Of(data))
	}
	return "event: " + name + "\n" + event("", with(data, object{"type": name}))
}
