package runner

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// inputOf returns a call's arguments, or nil if they are no JSON object.
func inputOf(call llm.Call) (input map[string]any) {
	_ = json.Unmarshal([]byte(call.Arguments), &input)
	return input
}

// wellFormed reports whether a call has the arguments that its tool requires.
// Chat and Responses cannot mark a result as a refusal, so this is how one shows.
func (t *transcript) wellFormed(call llm.Call) bool {
	tool, offered := t.Tool(call.Name)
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
func (t *transcript) actionOf(call llm.Call) *episode.Action {
	input := inputOf(call)
	action := &episode.Action{As: call.Name, With: string(rawjson.Of(input))}
	if input == nil {
		action.With = string(rawjson.Of(call.Arguments))
	}
	values := func(form *agent.Call, key string) []string {
		return slice.Map(form.MatchAll(call.Name, input), func(match map[string]string) string { return match[key] })
	}
	if names := values(&t.preset.Activate, "name"); names != nil && names[0] != "" {
		t.asActivation(action, names[0])
	} else if lines := values(t.preset.Shell, "command"); lines != nil {
		action.Command = strings.Join(lines, "\n")
		action.As, action.With = "Bash", object("command", action.Command)
		action.Named = shell.FilesShown(action.Command)
	} else if file, ok := t.preset.Write.Match(call.Name, input); ok {
		const form = `{"file_path":%s,"content":%s}`
		action.As, action.With = "Write", fmt.Sprintf(form, rawjson.Of(file["path"]), rawjson.Of(file["content"]))
	} else if paths := values(t.preset.Read, "path"); paths != nil {
		action.Named = slice.Map(paths, filepath.ToSlash)
		action.As, action.With = "Read", object("file_path", strings.Join(action.Named, " "))
	} else if endsTurn(t.preset, call) {
		action.HideCall = true // it only says something
	}
	if action.As == call.Name {
		action.As = t.knownAs(call.Name)
		var whole bytes.Buffer
		if input != nil && json.Compact(&whole, []byte(call.Arguments)) == nil {
			action.With = unescaped(whole.String()) // it is Claude Code's own, with Skill's args and Read's limit
		}
	}
	if !action.HideCall { // what the agent says may well name the skill's file
		t.hide(action)
	}
	return action
}

func object(key, value string) string { return string(rawjson.Of(map[string]string{key: value})) }

// endsTurn reports whether a call is to an agent's tool for finishing, or for asking the user.
func endsTurn(preset *agent.Preset, call llm.Call) bool {
	_, finishes := preset.Finish.Match(call.Name, inputOf(call))
	return finishes || call.Name != "" && call.Name == preset.Ask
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

// asActivation makes an action Claude Code's call to Skill, whatever loaded the skill.
func (t *transcript) asActivation(action *episode.Action, name string) {
	for _, skill := range t.skills {
		if skill.Name == name && skill.Plugin != "" {
			name = skill.Plugin + ":" + name
		}
	}
	action.As, action.With = "Skill", object("skill", name)
	action.HideResult, action.HideCall = true, shell.OnlyLooks(action.Command)
}

// tools lists what the model was offered, under the names of its actions.
func (t *transcript) tools() (names []string) {
	forms := map[string]*agent.Call{"Read": t.preset.Read, "Write": t.preset.Write, "Bash": t.preset.Shell}
	for _, tool := range t.Tools {
		names = append(names, t.knownAs(tool.Name))
		for as, form := range forms {
			if form != nil && form.Tool == tool.Name {
				names = append(names, as)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// knownAs gives a fake tool the name that it has in Claude Code. Each agent joins
// the server's name to the tool's in its own way.
func (t *transcript) knownAs(name string) string {
	offered, _ := t.Tool(name)
	joined := strings.TrimPrefix(letters(offered.Namespace+name), "mcp")
	for _, fake := range t.fakes.World.MCP {
		if joined == letters(fake.When) {
			return world.ToolName(fake.When)
		}
	}
	return name
}

// hide marks an action that shows a skill's files, or a search for them.
func (t *transcript) hide(action *episode.Action) {
	folder := strings.TrimPrefix(short(filepath.ToSlash(t.shown(t.skillDir))), "~/")
	inSkill := func(text string) bool { return containsAny(text, folder, pluginsAt, skillFile) }
	looks := action.As != "Write" && shell.OnlyLooks(action.Command)
	if looks && inSkill(action.With) || slices.ContainsFunc(slices.Concat(action.Named, action.Read), inSkill) {
		action.HideResult, action.HideCall = true, looks
	}
}

// inferReads finds the files that each call really read, of those that it named. A
// call may name a file that is not there, and most agents give no sure sign of that.
func (t *transcript) inferReads(workspace []episode.File) {
	files, isNew := t.knownFiles(workspace)
	for _, call := range t.calls {
		if call.Named == nil || t.steps[call.step].Failed {
			continue
		}
		var exact, ends []string
		for _, word := range call.Named {
			word = strings.TrimPrefix(word, "file://")
			exact = append(exact, path.Clean(word), path.Join(shownWorkspace, word))
			ends = append(ends, "**/"+strings.TrimPrefix(leadingFolders().ReplaceAllString(word, ""), "/"))
		}
		for _, file := range files {
			named := slices.Contains(exact, file)
			sure := named && !isNew[file] && !t.steps[call.Result].IsError
			// After a cd, or with a variable or a glob, the text has to tell.
			fits := func(end string) bool { return doublestar.MatchUnvalidated(end, file[1:]) }
			if sure || (named || slices.ContainsFunc(ends, fits)) && call.shows(file, t.textAt(file)) {
				call.Read = append(call.Read, short(file))
			}
		}
		t.hide(call.Action)
	}
}

// knownFiles gives each file of the workspace and the skills by its shown path.
func (t *transcript) knownFiles(workspace []episode.File) (files []string, isNew map[string]bool) {
	isNew = map[string]bool{}
	for _, file := range workspace {
		if name := path.Join(shownWorkspace, file.Path); !file.Folder {
			files, isNew[name] = append(files, name), file.Status == episode.New
		}
	}
	for _, skill := range t.skills {
		files = append(files, path.Join(skill.shown, skillFile))
		for _, m := range skill.Members {
			if !m.Mode.IsDir() {
				files = append(files, path.Join(skill.shown, m.Name))
			}
		}
		for _, file := range skill.Beside {
			files = append(files, path.Join(skill.shown, file.To))
		}
	}
	return files, isNew
}

// leadingFolders matches the start of a path that only the shell could resolve.
var leadingFolders = lazy.Regexp(`^(?:(?:\.\.?|~|\$[^/]*)/)+`)

// shows reports whether the call's result has a line of a file.
func (c *toolCall) shows(file, text string) bool {
	const telling = 12 // a shorter line, such as a brace, could come from anywhere
	text = strings.TrimSpace(text)
	for line := range strings.Lines(text) {
		if len(strings.TrimSpace(line)) >= telling && c.sent().Has(line) {
			return true
		}
	}
	return text != "" && c.sent().Has(text) && !strings.Contains(file, text)
}
