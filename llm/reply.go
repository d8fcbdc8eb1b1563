package llm

import "encoding/json"

// Reply is one turn of a model.
type Reply struct {
	Text  string
	Calls []Call // the tools that it wants run
	Stop  Stop   // empty means that the turn ended by itself
	Usage Usage
	// Opaque is whatever the provider needs handed back with this turn, such as
	// signed reasoning. Only the provider that wrote it reads it.
	Opaque json.RawMessage
	// Replayed is set if the reply came from a recording.
	Replayed bool
}

// Message returns the reply as the next message of its conversation.
func (r Reply) Message() Message {
	return Message{Role: Assistant, Text: r.Text, Calls: r.Calls, Opaque: r.Opaque}
}

// Stop says why a reply or a whole session ended. Its values are part of
// reports and recordings.
type Stop string

// The reasons for which a reply ends.
const (
	StopEnd       Stop = "end"       // the model finished what it had to say
	StopCalls     Stop = "calls"     // it waits for the results of its calls
	StopTruncated Stop = "truncated" // it was cut off at a limit on tokens
	StopRefused   Stop = "refused"   // the model or a filter declined to answer
)

// A session ends as its last reply does, or for one of these reasons.
const (
	StopActivated Stop = "activated" // a skill was activated, which is all that a trigger query asks
	StopTurns     Stop = "turns"     // the model used all its turns
	StopTime      Stop = "time"      // the time ran out
	StopResources Stop = "resources" // the sandbox's limit on files, processes or output was reached
	StopQuit      Stop = "quit"      // the agent gave up with calls unanswered
)

// Usage counts tokens, as far as the service tells.
type Usage struct {
	InputTokens  int `json:"input_tokens"`  // the two counts below included
	OutputTokens int `json:"output_tokens"` // reasoning included

	CachedTokens     int `json:"cached_tokens,omitempty"`      // input that was read from the provider's cache
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"` // input that was written to it, which may cost extra
}

// Add returns the sum of two counts.
func (u Usage) Add(other Usage) Usage { return u.plus(1, other) }

// Sub returns u less another count.
func (u Usage) Sub(other Usage) Usage { return u.plus(-1, other) }

func (u Usage) plus(sign int, other Usage) Usage {
	u.InputTokens += sign * other.InputTokens
	u.OutputTokens += sign * other.OutputTokens
	u.CachedTokens += sign * other.CachedTokens
	u.CacheWriteTokens += sign * other.CacheWriteTokens
	return u
}

// Session is all that passed between one agent and its model.
type Session struct {
	// Conversation has each message once, and the tools of the first request. If
	// the agent summarised its history, the summary follows what it replaced.
	Conversation Conversation

	Last  Reply // the model's last turn
	Stop  Stop  // empty until the session has ended, and after an error
	Turns int   // the model's replies in the main conversation
	Calls int   // all calls to the model, with retries and those for titles or sub-agents
	Usage Usage // the sum over those calls
}
