package check

import (
	"fmt"
	"slices"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/llm"
)

// trace gives what follows the prompt in the shape of Claude Code's event stream, one
// event a line. Patterns depend on the order of the keys.
func (v *view) trace(ep episode.Episode) {
	for i, step := range ep.Transcript {
		role, text := "user", rawjson.Of(step.Text)
		if step.Role == llm.Assistant {
			role = "assistant"
		}
		block := fmt.Sprintf(`"type":"text","text":%s`, text)
		switch {
		case i == 0:
			continue
		case step.Action != nil:
			block = fmt.Sprintf(`"type":"tool_use","id":"toolu_%d","name":%s,"input":%s`,
				i, rawjson.Of(step.Action.As), step.Action.With)
		case step.Role == llm.Result:
			block = fmt.Sprintf(`"type":"tool_result","content":%s,"is_error":%t`, text, step.IsError)
		}
		event := fmt.Sprintf(`{"type":%q,"message":{"role":%[1]q,"content":[{%s}]}}`, role, block)
		v.add(piece{step: i + 1}, "", event)
	}
	if ep.Stop == llm.StopEnd {
		event := fmt.Sprintf(`{"type":"result","subtype":"success","result":%s}`, rawjson.Of(ep.Answer))
		v.add(piece{step: len(ep.Transcript)}, "", event)
	}
}

// addLastMessage adds the last text that the model wrote to the user.
func (v *view) addLastMessage(ep episode.Episode) {
	for i, step := range slices.Backward(ep.Transcript) {
		if step.Role == llm.Assistant && step.Tool == "" && !step.Delegated {
			v.add(piece{step: i + 1}, "", step.Text)
			return
		}
	}
}
