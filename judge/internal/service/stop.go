package service

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/wire"
)

// stopContext stands for the reasons that say that the model's context was full.
const stopContext wire.Stop = "context"

// stops has the reasons for a reply's end that services are known to give. Gateways
// pass on the words of the service behind them, so one table serves both formats.
var stops = map[string]wire.Stop{
	"": wire.StopEnd, "stop": wire.StopEnd, "end_turn": wire.StopEnd, "stop_sequence": wire.StopEnd,
	"eos": wire.StopEnd, "eos_token": wire.StopEnd, "complete": wire.StopEnd, "completed": wire.StopEnd,

	"tool_calls": wire.StopCalls, "tool_call": wire.StopCalls, "tool_use": wire.StopCalls, "function_call": wire.StopCalls,
	"function_call_filter": wire.StopCalls, "malformed_function_call": wire.StopCalls,

	"length": wire.StopLength, "max_tokens": wire.StopLength, "max_output_tokens": wire.StopLength,

	"model_length": stopContext, "model_context_window_exceeded": stopContext,

	"content_filter": wire.StopRefused, "content_filtered": wire.StopRefused, "refusal": wire.StopRefused,
	"safety": wire.StopRefused, "recitation": wire.StopRefused, "prohibited_content": wire.StopRefused,
	"blocklist": wire.StopRefused, "spii": wire.StopRefused, "sensitive": wire.StopRefused, "guardrail_intervened": wire.StopRefused,
}

func stopOf(reason string) wire.Stop {
	kind, _, _ := strings.Cut(reason, ":") // Gemini writes "content_filter: RECITATION"
	return stops[strings.ToLower(kind)]
}

// Unfinished reports whether a reason is known to mean that a reply did not end by itself.
func Unfinished(reason string) bool {
	stop := stopOf(reason)
	return stop != "" && stop != wire.StopEnd
}

// ended gives an answer its Stop. A reason that is not known to mean a whole
// reply is an error, so that part of one is never graded.
func (s *Service) ended(a Answer) (wire.Reply, error) {
	turn := a.Reply
	turn.Stop = stopOf(a.Reason)
	switch {
	case turn.Stop == "":
		return turn, fmt.Errorf("the server ended the reply for the reason %q, so it may not be whole", plain.Cut(s.inErrors.Hide(a.Reason), 60))
	case turn.Stop == stopContext:
		return turn, errors.New("it was cut off because the model's context is full; give the model a larger context, or send it less")
	case a.Reason == "" && bytes.Contains(a.Body, ollamaMark):
		return turn, errors.New("the server gave up on the reply, as Ollama does when a model repeats itself")
	case turn.Stop == wire.StopEnd && len(turn.Calls) > 0:
		turn.Stop = wire.StopCalls // Gemini says "stop" for calls too
	case turn.Stop == wire.StopCalls && len(turn.Calls) == 0:
		turn.Calls = []wire.Call{{Arguments: "the server could not read the model's call"}}
	}
	return turn, nil
}

// finishReason cannot match in what the model wrote, where the quotes are escaped.
var finishReason = lazy.Regexp(`"finish_reason"\s*:\s*"([^"]+)"`)

// checkProxied applies the same table to a Chat reply, streamed or not, that
// went to a real agent. Agents and the gateway know only OpenAI's own reasons,
// and take any other for the end of a whole reply.
func (s *Service) checkProxied(body []byte) error {
	found := finishReason().FindSubmatch(body)
	if found == nil {
		return nil
	}
	reason := string(found[1])
	turn, err := s.ended(Answer{Reason: reason})
	if err == nil && reason != "length" && reason != "content_filter" && (turn.Stop == wire.StopLength || turn.Stop == wire.StopRefused) {
		return fmt.Errorf("the server ended the reply early, for the reason %q", plain.Cut(s.inErrors.Hide(reason), 60))
	}
	return err
}
