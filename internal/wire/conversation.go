// Package wire translates between one neutral conversation and the four
// formats in which agents talk to models: Anthropic's Messages, OpenAI's
// Responses and Chat Completions, and Gemini's generateContent.
//
// A server uses [ReadRequest] and [WriteReply]. A proxy uses [ReadRequest] and
// [ReadReply]. Only text and tool calls are translated: an image or a document
// becomes a short note that names its kind, and reasoning is left out.
package wire

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Model answers a conversation with its next turn.
type Model interface {
	// Reply must not change the conversation. It returns an error only when
	// there is no reply: one that was cut short or refused says so in Stop.
	Reply(ctx context.Context, c Conversation) (Reply, error)
}

// ModelFunc makes a function a [Model].
type ModelFunc func(ctx context.Context, c Conversation) (Reply, error)

// Reply calls f.
func (f ModelFunc) Reply(ctx context.Context, c Conversation) (Reply, error) { return f(ctx, c) }

// Conversation is everything that a model is sent for one turn.
type Conversation struct {
	// Messages are in the order sent, system messages included.
	Messages []Message `json:"messages"`
	// Tools are the tools that the model may call.
	Tools []Tool `json:"tools,omitempty"`
}

// Role says who wrote a message.
type Role string

// The roles. OpenAI's developer role reads as System.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	// Result is the role of a message that holds the result of one call.
	Result Role = "tool"
)

// Message is one entry of a conversation.
type Message struct {
	// Role says who wrote the message.
	Role Role `json:"role"`
	// Text is the message's text, with its parts joined by line breaks.
	Text string `json:"text,omitempty"`
	// Calls are the calls that an Assistant message makes.
	Calls []Call `json:"calls,omitempty"`
	// CallID is the ID of the call that a Result message answers.
	CallID string `json:"call_id,omitempty"`
	// Tool is the name of the tool that a Result message comes from.
	Tool string `json:"tool,omitempty"`
	// Failed marks a Result as an error. Responses and Chat cannot say so.
	Failed bool `json:"failed,omitempty"`
	// Delegated marks a message of a sub-agent, in the transcript of a whole episode.
	Delegated bool `json:"delegated,omitempty"`
	// Opaque is the Opaque of the reply that an Assistant message was made from.
	Opaque json.RawMessage `json:"-"`
}

// Call is a model's request to run a tool.
type Call struct {
	// ID ties the call to its result.
	ID string `json:"id,omitempty"`
	// Name is the tool's name.
	Name string `json:"name"`
	// Arguments are as the model wrote them. They should be a JSON object, but
	// may be malformed, and for a Freeform tool they are plain text.
	Arguments string `json:"arguments"`
}

// Tool describes a tool to a model.
type Tool struct {
	// Name is what the model calls the tool by.
	Name string `json:"name"`
	// Description tells the model what the tool does.
	Description string `json:"description,omitempty"`
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage `json:"schema,omitempty"`
	// Freeform marks a Responses tool that takes plain text instead of JSON.
	Freeform bool `json:"freeform,omitempty"`
	// Namespace is the group in which a Responses request offers the tool.
	Namespace string `json:"namespace,omitempty"`
}

// Reply is one turn of a model.
type Reply struct {
	// Text is what the model said.
	Text string `json:"text,omitempty"`
	// Calls are the tools that it wants run.
	Calls []Call `json:"calls,omitempty"`
	// Stop says why the turn ended. A script may leave it empty.
	Stop Stop `json:"stop,omitempty"`
	// Usage is what the turn cost.
	Usage Usage `json:"usage,omitzero"`
	// Opaque is whatever a Model needs handed back with this turn, such as
	// signed reasoning. Only the Model that wrote it reads it.
	Opaque json.RawMessage `json:"-"`
}

// Stop says why a turn ended.
type Stop string

// The reasons for which a turn ends.
const (
	// StopEnd means that the model finished what it had to say.
	StopEnd Stop = "end"
	// StopCalls means that the model waits for the results of its calls.
	StopCalls Stop = "calls"
	// StopLength means that the reply was cut at a limit on tokens.
	StopLength Stop = "length"
	// StopRefused means that the model or a filter declined to answer.
	StopRefused Stop = "refused"
)

// Usage counts tokens.
type Usage struct {
	// Input counts the tokens sent, cached ones included.
	Input int `json:"input"`
	// Output counts the tokens written, reasoning included.
	Output int `json:"output"`
}

// Add returns the sum of two counts.
func (u Usage) Add(other Usage) Usage {
	return Usage{Input: u.Input + other.Input, Output: u.Output + other.Output}
}

// Message returns the reply as the next message of its conversation.
func (r Reply) Message() Message {
	return Message{Role: Assistant, Text: r.Text, Calls: r.Calls, Opaque: r.Opaque}
}

// stop returns the reason to report. Providers disagree on whether a turn
// with calls has ended, so the calls decide.
func (r Reply) stop() Stop {
	switch {
	case r.Stop == StopLength || r.Stop == StopRefused:
		return r.Stop
	case len(r.Calls) > 0:
		return StopCalls
	}
	return StopEnd
}

// NewCall returns a call without an ID whose arguments are the given ones in
// JSON. It panics if they cannot be written as JSON.
func NewCall(name string, arguments map[string]any) Call {
	if arguments == nil {
		arguments = object{}
	}
	return Call{Name: name, Arguments: string(marshal(arguments))}
}

// Tool returns the offered tool of that name.
func (c Conversation) Tool(name string) (Tool, bool) {
	i := slices.IndexFunc(c.Tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Tool{}, false
	}
	return c.Tools[i], true
}

// Turns counts the turns that the model has taken so far.
func (c Conversation) Turns() int {
	turns := 0
	for _, m := range c.Messages {
		if m.Role == Assistant {
			turns++
		}
	}
	return turns
}

// Latest returns the messages that follow the model's last turn.
func (c Conversation) Latest() []Message {
	for i, m := range slices.Backward(c.Messages) {
		if m.Role == Assistant {
			return c.Messages[i+1:]
		}
	}
	return c.Messages
}

// News returns the text of the messages that follow the model's last turn.
func (c Conversation) News() string {
	var texts []string
	for _, m := range c.Latest() {
		texts = append(texts, m.Text)
	}
	return strings.Join(texts, "\n")
}

// Script returns a Model that gives the nth reply to a conversation in which it
// has taken n turns, and the last reply from then on. It keeps no state, so one
// script can serve many conversations at once.
func Script(first Reply, rest ...Reply) Model {
	replies := append([]Reply{first}, rest...)
	return ModelFunc(func(_ context.Context, c Conversation) (Reply, error) {
		reply := replies[min(c.Turns(), len(replies)-1)]
		reply.Stop = reply.stop()
		return reply, nil
	})
}

// add appends a message. An empty one is left out, and the parts of one turn
// of the model, which some formats send apart, are joined.
func (c *Conversation) add(m Message) {
	if m.Role != Result && m.Text == "" && len(m.Calls) == 0 {
		return
	}
	if m.Role == Result && m.Tool == "" {
		m.Tool = c.toolOf(m.CallID)
	}
	last := len(c.Messages) - 1
	if m.Role == Assistant && last >= 0 && c.Messages[last].Role == Assistant {
		turn := &c.Messages[last]
		turn.Text = join(turn.Text, m.Text)
		turn.Calls = append(turn.Calls, m.Calls...)
		return
	}
	c.Messages = append(c.Messages, m)
}

// toolOf returns the name of the tool that the model's last turn called with that ID.
func (c *Conversation) toolOf(id string) string {
	for _, m := range slices.Backward(c.Messages) {
		if m.Role != Assistant {
			continue
		}
		for _, call := range m.Calls {
			if call.ID == id {
				return call.Name
			}
		}
		break
	}
	return ""
}

// WithIDs returns the reply with an ID on each call that had none. The IDs are
// unique in a conversation in which the model has taken that many turns.
func (r Reply) WithIDs(turns int) Reply {
	r.Calls = slices.Clone(r.Calls)
	for i := range r.Calls {
		if r.Calls[i].ID == "" {
			r.Calls[i].ID = fmt.Sprintf("call_%d_%d", turns+1, i+1)
		}
	}
	return r
}
