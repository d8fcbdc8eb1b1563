package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/vendored"
	"github.com/skilltck/conformance/llm"
)

// addLog gives every call with its result, and then the changed files. With talk it
// also gives what the agent and the user said on the way.
func (v *view) addLog(ep episode.Episode, talk bool) {
	skillLines := sync.OnceValue(func() *mask { return newMask(ep.SkillText) })
	earlier := saidEarlier(ep)
	for i, step := range ep.Transcript {
		at := piece{step: i + 1}
		switch {
		case talk && slices.Contains(earlier, i):
			v.add(at, "The agent said:\n", speech(step))
		case talk && i > 0 && step.Role == llm.User && !step.Delegated && step.Activated == nil:
			v.add(at, "The agent was told:\n", skillLines().apply(step.Text))
		case step.FromUser:
			v.add(at, "", "The agent ended its turn, and the user replied.")
		case step.Action != nil && !onlySpeaks(step.Action):
			v.addCall(ep, i, skillLines)
		}
		for _, name := range step.Activated {
			at.fromSkill = true
			v.add(at, "", "The agent loaded the skill "+name+" and read its SKILL.md.")
		}
	}
	v.addChanges(ep.Files)
}

func (v *view) addCall(ep episode.Episode, i int, skillLines func() *mask) {
	step := ep.Transcript[i]
	action := step.Action
	call := piece{step: i + 1, fromSkill: action.HideCall && action.HideResult}
	v.add(call, "Call to "+action.As+": ", cmp.Or(action.Command, action.With))
	if step.Failed {
		v.add(call, "", "That call was not carried out.")
	}
	if action.Result == 0 {
		return
	}
	result := ep.Transcript[action.Result].Text
	switch {
	case step.Activated != nil && action.Command == "" && len(action.Named) <= 1:
		result = skillMark
	case action.HideResult:
		result = skillLines().apply(result)
	}
	call.step = action.Result + 1
	// One command may show the skill and a file of the workspace.
	call.fromSkill = call.fromSkill && onlyLayout(strings.ReplaceAll(result, skillMark, ""))
	v.add(call, "Result:\n", result)
}

// addChanges gives each changed file whole, but only counts those of dependencies.
func (v *view) addChanges(files []episode.File) {
	var folders []string // one for each file of a dependency
	for _, file := range files {
		if file.Status == "" || file.Folder {
			continue
		}
		if folder := vendored.Folder(file.Path); folder != "" {
			folders = append(folders, folder)
			continue
		}
		text := "File " + file.Path + " (" + file.Status + ")"
		if file.Text != "" {
			text += ":\n" + file.Text
		}
		v.add(piece{file: file.Path}, "", text)
		if !file.Whole && !file.Binary && file.Size > int64(len(file.Text)) && v.incomplete == nil {
			v.incomplete = fmt.Errorf("the judge cannot be shown all of %s: the episode kept %s of its %s",
				file.Path, textfile.Size(int64(len(file.Text))), textfile.Size(file.Size))
		}
	}
	for _, same := range slice.GroupBy(folders, strings.Clone) {
		count := plain.Count(len(same), "changed file")
		v.add(piece{file: same[0]}, "", "Folder "+same[0]+" (dependencies, not shown): "+count)
	}
}

// addSaid gives all that the agent said to the user, with its final answer last.
func (v *view) addSaid(ep episode.Episode) {
	for _, i := range saidEarlier(ep) {
		v.add(piece{step: i + 1}, "", speech(ep.Transcript[i]))
	}
	v.add(piece{answer: true}, "", ep.Answer)
}

// saidEarlier returns the indices of the steps in which the agent spoke to the
// user, less that of its final answer.
func saidEarlier(ep episode.Episode) (steps []int) {
	for i, step := range ep.Transcript {
		speaks := step.Action == nil && step.Text != "" || step.Action != nil && onlySpeaks(step.Action)
		if step.Role == llm.Assistant && !step.Delegated && speaks {
			steps = append(steps, i)
		}
	}
	if steps == nil || ep.Answer == "" {
		return steps
	}
	last := ep.Transcript[steps[len(steps)-1]]
	if last.Action != nil || strings.TrimSpace(last.Text) == strings.TrimSpace(ep.Answer) {
		return steps[:len(steps)-1]
	}
	return steps
}

// onlySpeaks reports whether a call is to a tool for finishing, or for asking the user.
func onlySpeaks(action *episode.Action) bool { return action.HideCall && !action.HideResult }

func speech(step episode.Step) string {
	if step.Action != nil {
		return step.Action.With
	}
	return step.Text
}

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
