package llm

import (
	"encoding/json"
	"slices"
)

// Conversation is everything that a model is sent for one turn.
type Conversation struct {
	Messages []Message // in the order sent, system messages included
	Tools    []Tool    // those that the model may call
}

// Role says who wrote a message.
type Role string

// The roles. OpenAI's developer role reads as System.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "tool" // the message holds the result of one call
)

// Message is one entry of a conversation.
type Message struct {
	Role Role
	Text string
	// Media are the images and documents of a User or a Result message.
	Media []Media

	// These are for an Assistant message, and come from its [Reply].
	Calls  []Call
	Opaque json.RawMessage

	// These are for a Result message.
	CallID string // the ID of the call that it answers
	Tool   string // the name of that call's tool
	Failed bool   // it is an error; OpenAI's formats cannot say so

	// Delegated marks a sub-agent's message in a [Session].
	Delegated bool
	// FromUser marks a later turn of the user in a [Session]. Agents write User messages of their own too.
	FromUser bool
}

// Media is a file that a model is shown.
type Media struct {
	Type string // such as image/png or application/pdf
	Data []byte
}

// Call is a model's request to run a tool.
type Call struct {
	ID   string // ties the call to its result; a provider may leave it empty
	Name string // the tool's
	// Arguments are as the model wrote them. They should be a JSON object, but
	// may be malformed, and for a Freeform tool they are plain text.
	Arguments string
}

// NewCall returns a call with these arguments. It panics if they cannot be
// written as JSON.
func NewCall(name string, arguments map[string]any) Call {
	if arguments == nil {
		return Call{Name: name, Arguments: "{}"}
	}
	data, err := json.Marshal(arguments)
	if err != nil {
		panic(err)
	}
	return Call{Name: name, Arguments: string(data)}
}

// Tool describes a tool to a model.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // the JSON Schema of the arguments

	// Only OpenAI's Responses format has these two.
	Freeform  bool   // the tool takes plain text in place of JSON
	Namespace string // the group in which it is offered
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
func (c Conversation) Turns() int { return len(c.Texts(Assistant)) }

// Latest returns the messages that follow the model's last turn.
func (c Conversation) Latest() []Message {
	for i, m := range slices.Backward(c.Messages) {
		if m.Role == Assistant {
			return c.Messages[i+1:]
		}
	}
	return c.Messages
}

// Texts returns the text of each message that has one of the roles.
func (c Conversation) Texts(roles ...Role) []string {
	var texts []string
	for _, m := range c.Messages {
		if slices.Contains(roles, m.Role) {
			texts = append(texts, m.Text)
		}
	}
	return texts
}
