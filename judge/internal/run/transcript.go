package run

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge/internal/reply"
)

// A narrator turns a conversation into steps, and says what each call did.
type narrator struct {
	*stage
	wire.Conversation
	preset *agent.Preset
	files  []Entry

	steps   []Step
	waiting []pending // the calls of the model's last turn, and of sub-agents, that have no result yet
}

type pending struct {
	wire.Call
	step int
}

// transcript starts with the user's prompt, in place of all that the agent put
// around it, and has every message from the model's first turn on.
func (n *narrator) transcript(prompt string) []Step {
	n.steps = []Step{{Role: string(wire.User), Text: prompt}}
	cause, started := 0, false // cause is the step that the next body answers
	for i, m := range n.Messages {
		switch {
		case m.Role == wire.Assistant:
			started = true
			n.addTurn(m)
		case !started:
		case m.Role == wire.Result:
			cause = n.addResult(m)
		case m.Role == wire.User && !m.Delegated || n.at[i] != nil:
			n.steps = append(n.steps, Step{Role: string(m.Role), Text: n.shown(m.Text), Delegated: m.Delegated})
			if m.Delegated { // it answers no earlier call, unless that one names the skill
				cause = len(n.steps) - 1
			}
			cause = n.activationOf(n.at[i], cause)
		}
		n.steps[cause].Activated = append(n.steps[cause].Activated, n.at[i]...)
	}
	for _, step := range n.steps {
		if step.Deed != nil && step.Activated != nil {
			n.asActivation(step.Deed, step.Activated[0])
		}
	}
	return n.steps
}

// activationOf finds the call that loaded a skill whose body came in a message of its own.
func (n *narrator) activationOf(names []string, otherwise int) int {
	for i, step := range slices.Backward(n.steps) {
		if len(names) > 0 && step.Deed != nil && step.Deed.As == "Skill" && strings.Contains(step.Deed.With, names[0]+`"`) {
			return i
		}
	}
	return otherwise
}

func (n *narrator) addTurn(m wire.Message) {
	if text := strings.TrimSpace(reply.WithoutThinking(m.Text)); text != "" {
		n.steps = append(n.steps, Step{Role: string(m.Role), Text: n.shown(text)})
	}
	if !m.Delegated {
		n.waiting = slices.DeleteFunc(n.waiting, func(call pending) bool { return !n.steps[call.step].Delegated })
	}
	for _, call := range m.Calls {
		call.Arguments = n.shown(call.Arguments)
		step := Step{Role: string(m.Role), Tool: call.Name, Deed: n.deedOf(call), Delegated: m.Delegated}
		if input := inputOf(call); input != nil {
			step.Input = JSON(input)
		} else {
			step.Text = call.Arguments
		}
		n.steps, n.waiting = append(n.steps, step), append(n.waiting, pending{call, len(n.steps)})
	}
}

// exitCode matches the result of a command that ran and failed, which some
// agents mark as they mark a call that they refused.
var exitCode = lazy.Regexp(`(?i)exit(?:ed with)? (?:code|status):? *-?\d`)

// addResult returns the step of the call that a result answers. Some agents give
// calls IDs of their own, and then the order tells.
func (n *narrator) addResult(m wire.Message) int {
	n.steps = append(n.steps, Step{Role: string(m.Role), Tool: m.Tool, Text: n.shown(m.Text), Failed: m.Failed, Delegated: m.Delegated})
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
	deed := n.steps[call.step].Deed
	deed.Result = len(n.steps) - 1
	deed.Done = n.wellFormed(call.Call) && (!m.Failed || deed.Command != "" && exitCode().MatchString(m.Text))
	if deed.Done {
		deed.Read = n.filesRead(deed.Named, n.steps[deed.Result])
	}
	n.hide(deed)
	return call.step
}

// inputOf returns a call's arguments, or nil if they are no JSON object.
func inputOf(call wire.Call) (input map[string]any) {
	if json.Unmarshal([]byte(call.Arguments), &input) != nil {
		return nil
	}
	return input
}

// wellFormed reports whether a call has the arguments that its tool requires.
// Chat and Responses cannot mark a result as a refusal, so this is how one shows.
func (n *narrator) wellFormed(call wire.Call) bool {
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

// deedOf names a call as Claude Code would, since real suites' graders expect that.
func (n *narrator) deedOf(call wire.Call) *Deed {
	input := inputOf(call)
	deed := &Deed{As: call.Name, With: string(JSON(input))}
	if input == nil {
		deed.With = string(JSON(call.Arguments))
	}
	if values, ok := n.preset.Activate.Match(call.Name, input); ok && values["name"] != "" {
		n.asActivation(deed, values["name"])
	} else if all := n.preset.Shell.MatchAll(call.Name, input); len(all) > 0 {
		deed.Command = strings.Join(valuesOf(all, "command"), "\n")
		deed.As, deed.With, deed.Named = "Bash", string(JSON(map[string]string{"command": deed.Command})), pathsShown(deed.Command)
	} else if values, ok := n.preset.Write.Match(call.Name, input); ok {
		deed.As, deed.With = "Write", fmt.Sprintf(`{"file_path":%s,"content":%s}`, JSON(values["path"]), JSON(values["content"]))
	} else if all := n.preset.Read.MatchAll(call.Name, input); len(all) > 0 {
		deed.Named = valuesOf(all, "path")
		deed.As, deed.With = "Read", string(JSON(map[string]string{"file_path": strings.Join(deed.Named, " ")}))
	} else if _, ok := n.preset.Finish.Match(call.Name, input); ok {
		deed.HideCall = true // it only says something
	}
	n.hide(deed)
	return deed
}

func valuesOf(all []map[string]string, key string) (values []string) {
	for _, one := range all {
		values = append(values, one[key])
	}
	return values
}

// asActivation makes a deed Claude Code's call to Skill, whatever loaded the skill.
func (n *narrator) asActivation(deed *Deed, name string) {
	for _, skill := range n.skills {
		if skill.Name == name && skill.Plugin != "" {
			name = skill.Plugin + ":" + name
		}
	}
	deed.As, deed.With = "Skill", string(JSON(map[string]string{"skill": name}))
	deed.HideResult, deed.HideCall = true, onlyLooks(deed.Command)
}

// tools lists what the model was offered, under the names of its deeds.
func (n *narrator) tools() (names []string) {
	for _, tool := range n.Tools {
		names = append(names, tool.Name)
		for as, form := range map[string]*agent.Call{"Read": n.preset.Read, "Write": n.preset.Write, "Bash": n.preset.Shell} {
			if form != nil && form.Tool == tool.Name {
				names = append(names, as)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
