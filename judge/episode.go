package judge

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/skilltck/conformance/judge/internal/run"
)

// How much of an episode a report keeps, so that its size follows the number of
// steps and not the size of what the tools printed. A recording has all of it.
const (
	keptText  = 2000 // bytes of one step, value or file
	keptFiles = 100
)

// Episode is what an agent did in one run.
type Episode struct {
	Activated  []string `json:"activated"`  // the skills whose body reached the model, in order
	Turns      int      `json:"turns"`      // the model's replies
	Ended      Ending   `json:"stop"`       // empty if the episode broke
	Transcript []Step   `json:"transcript"` // from the prompt on; a long text has lost its middle
	Files      []File   `json:"files"`      // the first 100 that the agent wrote or deleted
}

// Ending says why an episode ended.
type Ending string

// The endings. Only an episode with one of the first two can be a PASS.
const (
	EndedByAnswer     Ending = "end"
	EndedByActivation Ending = "activated" // a trigger query needs no more
	EndedByTurns      Ending = "turns"     // for a trigger query, this is a whole result too
	EndedByTime       Ending = "time"
	EndedByResources  Ending = "resources" // the sandbox's limit on files, processes or output
	EndedByAgent      Ending = "quit"      // it gave up with calls unanswered
)

// Step is a message, a call or a call's result.
type Step struct {
	Role   string          `json:"role"`             // user, assistant, or tool for a result
	Text   string          `json:"text"`             // for a call, its arguments if they are no JSON object
	Tool   string          `json:"tool,omitempty"`   // as the agent names it
	Input  json.RawMessage `json:"input,omitempty"`  // a call's arguments
	Failed bool            `json:"failed,omitempty"` // the call was not carried out
	// Delegated is set for a step of a sub-agent. Checks count it as any other.
	Delegated bool `json:"delegated,omitempty"`
	// Activated names the skills that this step loaded.
	Activated []string `json:"activated,omitempty"`
}

// File is a file that an agent changed.
type File struct {
	Path   string `json:"path"`           // from the workspace
	Status string `json:"status"`         // new, changed or deleted
	Size   int64  `json:"size"`           // in bytes
	Text   string `json:"text,omitempty"` // none for a file that is not text
}

func episodeOf(e run.Episode) *Episode {
	kept := &Episode{Activated: append([]string{}, e.Activated...), Turns: e.Turns, Ended: Ending(e.Stop), Transcript: []Step{}, Files: []File{}}
	for _, step := range e.Transcript {
		kept.Transcript = append(kept.Transcript, Step{
			Role: step.Role, Text: brief(step.Text), Tool: step.Tool, Input: briefInput(step.Input),
			Failed: step.Deed != nil && !step.Deed.Done, Delegated: step.Delegated, Activated: step.Activated,
		})
	}
	for _, entry := range e.Files {
		if entry.Status != "" && !entry.Folder && len(kept.Files) < keptFiles {
			kept.Files = append(kept.Files, File{entry.Path, entry.Status, entry.Size, brief(entry.Text)})
		}
	}
	return kept
}

func brief(text string) string { return strings.Clone(run.Shorten(text, keptText)) }

// briefInput shortens each long argument, and keeps the input a JSON object.
func briefInput(input json.RawMessage) json.RawMessage {
	var arguments map[string]any
	if len(input) <= keptText || json.Unmarshal(input, &arguments) != nil {
		return input
	}
	for key, value := range arguments {
		if text, ok := value.(string); ok {
			arguments[key] = brief(text)
		} else if text := string(run.JSON(value)); len(text) > keptText {
			arguments[key] = brief(text)
		}
	}
	return bytes.Clone(run.JSON(arguments))
}

// CutShort reports whether a limit or the agent ended the run before the model
// had finished. Such a run is graded as it stands, and is never a PASS.
func (s *Scenario) CutShort(t *Trial) bool {
	return t.Episode != nil && s.Trigger == nil && t.Ended != "" && t.Ended != EndedByAnswer
}
