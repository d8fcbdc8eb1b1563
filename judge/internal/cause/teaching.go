package cause

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/scenario"
)

// ofTeaching looks for where the skill teaches the items that were not met: in a
// file that the model never saw, or in what it was shown.
func (f failure) ofTeaching(mayBlame bool) *scenario.Cause {
	shown, unseen := f.references()
	shown = strings.ToLower(shown)
	// A line that sends the reader to a file names what that teaches, and does not teach it.
	var said strings.Builder
	for line := range strings.Lines(shown) {
		pointsTo := func(ref reference) bool { return strings.Contains(line, strings.ToLower(ref.name)) }
		isPointer := strings.Contains(line, ".md") && slices.ContainsFunc(unseen, pointsTo)
		if !isPointer && !strings.HasPrefix(line, "description:") {
			said.WriteString(line)
		}
	}
	var lessons []lesson
	given := f.given()
	for i, item := range f.findings {
		if !item.Met() {
			l := lessonOf(item, given)
			l.number, l.shown = i+1, said.String()
			if l.exact {
				l.shown = shown
			}
			l.here = l.shareIn(l.shown)
			lessons = append(lessons, l)
		}
	}
	if c := f.ofReferences(lessons, unseen); c != nil || !mayBlame {
		return c
	}
	return f.ofModel(lessons)
}

// ofReferences returns the file that has most of the lessons, of those that alone teach one.
func (f failure) ofReferences(lessons []lesson, unseen []reference) (found *scenario.Cause) {
	kind, most := scenario.NotRead, 0.0
	if f.Setup == nil {
		kind = scenario.NotSent
	}
	for _, ref := range unseen {
		item, worth := 0, 1.0
		for i, l := range lessons {
			there := l.shareIn(ref.text)
			worth, lessons[i].elsewhere = worth+there, max(l.elsewhere, there)
			if item == 0 && l.isOnlyIn(ref, there) {
				item = l.number
			}
		}
		if item > 0 && worth > most {
			found, most = &scenario.Cause{Kind: kind, Subject: ref.name, Item: item}, worth
		}
	}
	return found
}

// ofModel blames the model if it was shown some lesson, and none is foreign to the skill.
func (f failure) ofModel(lessons []lesson) (blamed *scenario.Cause) {
	for _, l := range lessons {
		switch {
		case isAction(l.Finding) && !f.changedFiles() && !f.ranSomething():
			return nil // it may have stopped for a good reason
		case l.Forbidden() && (l.isRecommended() || l.here < l.enough()):
			continue
		case !l.Forbidden() && !isAction(l.Finding) && (l.shareIn(strings.ToLower(f.Answer)) == 1 || l.isAbbreviatedIn(f.Answer)):
			return nil // the answer has the terms, and the item wants them in another form
		case !l.Forbidden() && !l.exact && l.elsewhere > l.here+0.1:
			return nil
		case l.here >= l.enough() && (l.exact || len(l.terms) > 1):
			blamed = cmp.Or(blamed, &scenario.Cause{Kind: scenario.NotFollowed, Item: l.number})
		case len(l.terms) > 0 && (l.exact || l.here < unrelated):
			return nil
		}
	}
	return blamed
}

// A reference is a file of the skill, with its text in lower case.
type reference struct{ name, text string }

// references returns all that the model was shown of the skill, and of each file what it was not.
func (f failure) references() (shown string, unseen []reference) {
	const longest = 1 << 20
	dir := filepath.Dir(f.Path)
	unmentioned, _ := fs.Glob(os.DirFS(dir), "references/*.md")
	shown = f.System(scenario.Green)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.NotSent, unmentioned)))) {
		file := filepath.Join(dir, name)
		if !repo.Holds(dir, file) || strings.HasPrefix(name, "scripts/") {
			continue
		}
		text, _ := textfile.ReadText(file, longest) // one that cannot be read explains nothing
		if f.wasRead(name) {
			var seen string
			seen, text = f.divide(text)
			shown += "\n" + seen
		}
		unseen = append(unseen, reference{name, strings.ToLower(text)})
	}
	return shown, unseen
}

// divide sorts the lines of a file that was opened by whether the model was shown them,
// since head, grep and wc show only a part.
func (f failure) divide(text string) (seen, unseen string) {
	var results, shown, rest strings.Builder
	for _, step := range f.Transcript {
		if step.Action != nil && step.Action.Result > 0 {
			results.WriteString(f.Transcript[step.Action.Result].Text)
		}
	}
	for line := range strings.Lines(text) {
		if strings.Contains(results.String(), strings.TrimSpace(line)) {
			shown.WriteString(line)
		} else {
			rest.WriteString(line)
		}
	}
	return shown.String(), rest.String()
}

func (f failure) wasRead(name string) bool {
	isIt := func(file string) bool { return shell.EndsIn(file, name) }
	return slices.ContainsFunc(f.Events, func(e episode.Event) bool { return e.Kind == episode.Read && isIt(e.Path) }) ||
		slices.ContainsFunc(f.Transcript, func(step episode.Step) bool {
			return step.Action != nil && slices.ContainsFunc(step.Action.Read, isIt)
		})
}
