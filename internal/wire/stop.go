package wire

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/llm"
)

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
