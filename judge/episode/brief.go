package episode

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/rawjson"
)

// How much of an episode a report keeps, so that its size follows the number of
// steps and not the size of what the tools printed. A recording has all of it.
const (
	keptText  = 2000 // bytes of one step, value or file
	keptFiles = 100
)

// BriefText returns as much of a text as a report keeps.
func BriefText(text string) string { return strings.Clone(plain.Shorten(text, keptText)) }

// briefInput shortens each long argument, and keeps the input a JSON object.
func briefInput(input json.RawMessage) json.RawMessage {
	var arguments map[string]any
	if len(input) <= keptText || json.Unmarshal(input, &arguments) != nil {
		return input
	}
	for key, value := range arguments {
		if text, ok := value.(string); ok {
			arguments[key] = BriefText(text)
		} else if text := string(rawjson.Of(value)); len(text) > keptText {
			arguments[key] = BriefText(text)
		}
	}
	return bytes.Clone(rawjson.Of(arguments))
}

// Brief returns the episode as a report keeps it: with the middle of each long text
// left out, and with only the first files that the agent changed.
func (e Episode) Brief() *Episode {
	kept := &Episode{
		Activated: append([]string{}, e.Activated...), Turns: e.Turns, Stop: e.Stop,
		Transcript: []Step{}, Files: []File{},
		AgentVersion: e.AgentVersion, Inferred: e.Inferred, Translated: e.Translated,
	}
	for _, step := range e.Transcript {
		step.Text, step.Input, step.Action = BriefText(step.Text), briefInput(step.Input), nil
		kept.Transcript = append(kept.Transcript, step)
	}
	for _, file := range e.Files {
		if file.Status != "" && !file.Folder && len(kept.Files) < keptFiles {
			file.Text, file.Whole, file.Binary, file.Found = BriefText(file.Text), false, false, nil
			kept.Files = append(kept.Files, file)
		}
	}
	for _, call := range e.Fakes {
		call.Asked, call.Input, call.Answer = BriefText(call.Asked), BriefText(call.Input), BriefText(call.Answer)
		kept.Fakes = append(kept.Fakes, call)
	}
	return kept
}
