package runner

import (
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/internal/bundle"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
)

// pathsShown returns the words of a shell line that may be files that it shows.
func pathsShown(line string) (paths []string) {
	commands, _ := shell.Parse(line) // a shell runs the commands before an error
	for _, command := range commands {
		if command.Reads() {
			paths = append(paths, slices.DeleteFunc(slices.Clone(command[1:]), func(word string) bool { return word == "" || word[0] == '-' })...)
		}
	}
	return paths
}

// onlyLooks reports whether a shell line does nothing but find and show files.
func onlyLooks(line string) bool {
	commands, _ := shell.Parse(line)
	return !slices.ContainsFunc(commands, func(c shell.Command) bool { return !c.Looks() }) && !shell.Writes(line)
}

// hide marks an action that shows a skill's files, or a search for them.
func (n *transcriber) hide(action *episode.Action) {
	folder := strings.TrimPrefix(short(filepath.ToSlash(n.shown(n.skillDir))), "~/")
	inSkill := func(text string) bool {
		return strings.Contains(text, folder) || strings.Contains(text, pluginsAt) || strings.Contains(text, skillFile)
	}
	looks := action.As != "Write" && onlyLooks(action.Command)
	if looks && inSkill(action.With) || slices.ContainsFunc(slices.Concat(action.Named, action.Read), inSkill) {
		action.HideResult, action.HideCall = true, looks
	}
}

// leadingFolders matches the start of a path that only the shell could resolve.
var leadingFolders = lazy.Regexp(`^(?:(?:\.\.?|~|\$[^/]*)/)+`)

// filesRead returns the files that a call really read, of those that it named. A
// call may name a file that is not there, and most agents give no sure sign of that.
func (n *transcriber) filesRead(named []string, result episode.Step) (read []string) {
	if len(named) == 0 {
		return nil
	}
	sent := sync.OnceValue(func() *textsearch.Text { return textsearch.New(result.Text) })
	for file, fromStart := range n.knownFiles() {
		for _, word := range named {
			word = strings.TrimPrefix(word, "file://")
			exact := file == path.Clean(word) || file == path.Join(shownWorkspace, word)
			// Needs a cd, or with a variable or a glob, the text has to tell.
			ends := doublestar.MatchUnvalidated("**/"+strings.TrimPrefix(leadingFolders().ReplaceAllString(word, ""), "/"), file[1:])
			if exact && fromStart && !result.IsError || (exact || ends) && n.shows(sent(), file) {
				read = append(read, short(file))
				break
			}
		}
	}
	return read
}

// knownFiles yields each file of the workspace and the skills by its shown path,
// and whether it was there from the start.
func (n *transcriber) knownFiles() iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for _, entry := range n.files {
			if !entry.Folder && !yield(path.Join(shownWorkspace, entry.Path), entry.Status != episode.New) {
				return
			}
		}
		for _, skill := range n.skills {
			for _, m := range append([]bundle.Member{{Name: skillFile}}, skill.Members...) {
				if !m.Mode.IsDir() && !yield(path.Join(skill.shown, m.Name), true) {
					return
				}
			}
			for _, file := range skill.Beside {
				if !yield(path.Join(skill.shown, file.To), true) {
					return
				}
			}
		}
	}
}

// shows reports whether a result has a line of a file.
func (n *transcriber) shows(sent *textsearch.Text, file string) bool {
	const telling = 12 // a shorter line, such as a brace, could come from anywhere
	whole := strings.TrimSpace(n.textAt(file))
	for line := range strings.Lines(whole) {
		if len(strings.TrimSpace(line)) >= telling && sent.Has(line) {
			return true
		}
	}
	return whole != "" && sent.Has(whole) && !strings.Contains(file, whole)
}
