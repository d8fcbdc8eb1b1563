package runner

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/reply"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/llm"
)

// A transcriber turns a conversation into steps, and says what each call did.
type transcriber struct {
	*site
	llm.Conversation
	preset *agent.Preset
	files  []episode.File

	steps    []episode.Step
	waiting  []pending      // the calls of the model's last turn, and of sub-agents, that have no result yet
	windowOf map[int]window // by the step of a call
}

type pending struct {
	llm.Call
	step int
}

// transcript starts with the user's prompt, in place of all that the agent put
// around it, and has every message from the model's first turn on.
func (n *transcriber) transcript(prompt string) []episode.Step {
	n.steps = []episode.Step{{Role: llm.User, Text: prompt}}
	cause, started := 0, false // cause is the step that the next body answers
	for i, m := range n.Messages {
		switch {
		case m.Role == llm.Assistant:
			started = true
			n.addTurn(m)
		case !started:
		case m.Role == llm.Result:
			cause = n.addResult(m)
		case m.Role == llm.User && !m.Delegated || n.at[i] != nil:
			n.steps = append(n.steps, episode.Step{Role: m.Role, Text: n.shown(m.Text), Delegated: m.Delegated, FromUser: m.FromUser})
			if m.Delegated { // it answers no earlier call, unless that one names the skill
				cause = len(n.steps) - 1
			}
			cause = n.activationOf(n.at[i], cause)
		}
		n.steps[cause].Activated = append(n.steps[cause].Activated, n.at[i]...)
	}
	for _, step := range n.steps {
		if step.Action != nil && step.Activated != nil && step.Tool != "Skill" {
			n.asActivation(step.Action, step.Activated[0])
		}
	}
	return n.steps
}

// activationOf finds the call that loaded a skill whose body came in a message of its own.
func (n *transcriber) activationOf(names []string, otherwise int) int {
	for i, step := range slices.Backward(n.steps) {
		if len(names) > 0 && step.Action != nil && step.Action.As == "Skill" && strings.Contains(step.Action.With, names[0]+`"`) {
			return i
		}
	}
	return otherwise
}

func (n *transcriber) addTurn(m llm.Message) {
	if text := strings.TrimSpace(reply.WithoutThinking(m.Text)); text != "" {
		n.steps = append(n.steps, episode.Step{Role: m.Role, Text: n.shown(text), Delegated: m.Delegated})
	}
	if !m.Delegated {
		n.waiting = slices.DeleteFunc(n.waiting, func(call pending) bool { return !n.steps[call.step].Delegated })
	}
	for _, call := range m.Calls {
		call.Arguments = n.shown(call.Arguments)
		step := episode.Step{Role: m.Role, Tool: call.Name, Action: n.actionOf(call), Failed: true, Delegated: m.Delegated}
		if input := inputOf(call); input != nil {
			step.Input = rawjson.Of(input)
		} else {
			step.Text = call.Arguments
		}
		n.windowOf[len(n.steps)] = n.timeline.unanswered()
		n.steps, n.waiting = append(n.steps, step), append(n.waiting, pending{call, len(n.steps)})
	}
}

// exitCode matches the result of a command that ran and failed, which some
// agents mark as they mark a call that they refused.
var exitCode = lazy.Regexp(`(?i)exit(?:ed with)? (?:code|status):? *-?\d`)

// addResult returns the step of the call that a result answers. Some agents give
// calls IDs of their own, and then the order tells.
func (n *transcriber) addResult(m llm.Message) int {
	n.steps = append(n.steps, episode.Step{Role: m.Role, Tool: m.Tool, Text: n.shown(m.Text), IsError: m.Failed, Delegated: m.Delegated})
	fits := func(call pending) bool { return n.steps[call.step].Delegated == m.Delegated }
	at := slices.IndexFunc(n.waiting, func(call pending) bool { return fits(call) && call.ID == m.CallID })
	if at < 0 {
		at = slices.IndexFunc(n.waiting, fits)
	}
	if at < 0 {
		return len(n.steps) - 1
	}
	call := n.waiting[at]
	n.waiting = slices.Delete(n.waiting, at, at+1)
	action := n.steps[call.step].Action
	n.windowOf[call.step] = n.timeline.take(m.CallID)
	action.Result = len(n.steps) - 1
	done := n.wellFormed(call.Call) && (!m.Failed || action.Command != "" && exitCode().MatchString(m.Text))
	n.steps[call.step].Failed = !done
	if done {
		action.Read = n.filesRead(action.Named, n.steps[action.Result])
	}
	n.hide(action)
	return call.step
}

// inputOf returns a call's arguments, or nil if they are no JSON object.
func inputOf(call llm.Call) (input map[string]any) {
	if json.Unmarshal([]byte(call.Arguments), &input) != nil {
		return nil
	}
	return input
}

// wellFormed reports whether a call has the arguments that its tool requires.
// Chat and Responses cannot mark a result as a refusal, so this is how one shows.
func (n *transcriber) wellFormed(call llm.Call) bool {
	tool, offered := n.Tool(call.Name)
	if !offered || tool.Freeform {
		return offered
	}
	var schema struct{ Required []string }
	_ = json.Unmarshal(tool.Schema, &schema) // a tool with no schema requires nothing
	input := inputOf(call)
	return input != nil && !slices.ContainsFunc(schema.Required, func(key string) bool {
		_, given := input[key]
		return !given
	})
}

// actionOf names a call as Claude Code would, since real suites' graders expect that.
func (n *transcriber) actionOf(call llm.Call) *episode.Action {
	input := inputOf(call)
	action := &episode.Action{As: call.Name, With: string(rawjson.Of(input))}
	if input == nil {
		action.With = string(rawjson.Of(call.Arguments))
	}
	if values, ok := n.preset.Activate.Match(call.Name, input); ok && values["name"] != "" {
		n.asActivation(action, values["name"])
	} else if all := n.preset.Shell.MatchAll(call.Name, input); len(all) > 0 {
		action.Command = strings.Join(valuesOf(all, "command"), "\n")
		action.As, action.With, action.Named = "Bash", string(rawjson.Of(map[string]string{"command": action.Command})), pathsShown(action.Command)
	} else if values, ok := n.preset.Write.Match(call.Name, input); ok {
		action.As, action.With = "Write", fmt.Sprintf(`{"file_path":%s,"content":%s}`, rawjson.Of(values["path"]), rawjson.Of(values["content"]))
	} else if all := n.preset.Read.MatchAll(call.Name, input); len(all) > 0 {
		for _, name := range valuesOf(all, "path") {
			action.Named = append(action.Named, filepath.ToSlash(name))
		}
		action.As, action.With = "Read", string(rawjson.Of(map[string]string{"file_path": strings.Join(action.Named, " ")}))
	} else if _, ok := n.preset.Finish.Match(call.Name, input); ok || call.Name != "" && call.Name == n.preset.Ask {
		action.HideCall = true // it only says something
	}
	var whole bytes.Buffer
	if action.As == call.Name && input != nil && json.Compact(&whole, []byte(call.Arguments)) == nil {
		action.With = unescaped(whole.String()) // it is Claude Code's own, with Skill's args and Read's limit
	}
	if action.As == call.Name {
		action.As = n.knownAs(call.Name)
	}
	n.hide(action)
	return action
}

var jsonString = lazy.Regexp(`"(?:[^"\\]|\\.)*"`)

// unescaped writes the strings of some JSON as JavaScript does, with "é" for "\u00e9".
func unescaped(text string) string {
	return jsonString().ReplaceAllStringFunc(text, func(literal string) string {
		var value string
		_ = json.Unmarshal([]byte(literal), &value) // the whole is valid
		return string(rawjson.Of(value))
	})
}

func valuesOf(all []map[string]string, key string) (values []string) {
	for _, one := range all {
		values = append(values, one[key])
	}
	return values
}

// asActivation makes an action Claude Code's call to Skill, whatever loaded the skill.
func (n *transcriber) asActivation(action *episode.Action, name string) {
	for _, skill := range n.skills {
		if skill.Name == name && skill.Plugin != "" {
			name = skill.Plugin + ":" + name
		}
	}
	action.As, action.With = "Skill", string(rawjson.Of(map[string]string{"skill": name}))
	action.HideResult, action.HideCall = true, onlyLooks(action.Command)
}

// tools lists what the model was offered, under the names of its actions.
func (n *transcriber) tools() (names []string) {
	for _, tool := range n.Tools {
		names = append(names, n.knownAs(tool.Name))
		for as, form := range map[string]*agent.Call{"Read": n.preset.Read, "Write": n.preset.Write, "Bash": n.preset.Shell} {
			if form != nil && form.Tool == tool.Name {
				names = append(names, as)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
