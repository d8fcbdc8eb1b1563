package runner

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/episode"
)

// inferReads finds the files that each call really read, of those that it named. A
// call may name a file that is not there, and most agents give no sure sign of that.
func (t *transcript) inferReads(workspace []episode.File) {
	var files []string
	isNew := map[string]bool{}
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
	for _, call := range t.calls {
		if call.Named == nil || t.steps[call.step].Failed {
			continue
		}
		for _, file := range files {
			if t.didRead(call, file, isNew[file]) {
				call.Read = append(call.Read, short(file))
			}
		}
		t.hide(call.Action)
	}
}

// leadingFolders matches the start of a path that only the shell could resolve.
var leadingFolders = lazy.Regexp(`^(?:(?:\.\.?|~|\$[^/]*)/)+`)

func (t *transcript) didRead(call *toolCall, file string, isNew bool) bool {
	return slices.ContainsFunc(call.Named, func(word string) bool {
		word = strings.TrimPrefix(word, "file://")
		exact := file == path.Clean(word) || file == path.Join(shownWorkspace, word)
		if exact && !isNew && !t.steps[call.Result].IsError {
			return true
		}
		// After a cd, or with a variable or a glob, the text has to tell.
		end := strings.TrimPrefix(leadingFolders().ReplaceAllString(word, ""), "/")
		return (exact || doublestar.MatchUnvalidated("**/"+end, file[1:])) && call.shows(file, t.textAt(file))
	})
}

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
