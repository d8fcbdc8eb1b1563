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

// ofTeaching looks for where the skill teaches each item that was not met: in a
// file that the model never saw, or in what it was shown. The model is blamed
// only if mayBlame is set, and no item is foreign to the skill.
func (f failure) ofTeaching(mayBlame bool) *scenario.Cause {
	shown, unseen := f.references()
	// Of two files that teach an item, the one that teaches more of the others comes first.
	worth := map[string]float64{}
	for _, item := range f.findings {
		for _, ref := range unseen {
			if !item.Met() {
				worth[ref.name] += f.lessonOf(item).shareIn(ref.text)
			}
		}
	}
	slices.SortStableFunc(unseen, func(a, b reference) int { return cmp.Compare(worth[b.name], worth[a.name]) })
	var blamed *scenario.Cause
	for i, item := range f.findings {
		if item.Met() {
			continue
		}
		lesson := f.lessonOf(item)
		here := lesson.shareIn(shown)
		if file := lesson.onlyIn(unseen, shown); file != "" && f.Setup == nil {
			return &scenario.Cause{Kind: scenario.NotSent, Subject: file, Item: i + 1}
		} else if file != "" {
			return &scenario.Cause{Kind: scenario.NotRead, Subject: file, Item: i + 1}
		}
		switch {
		case item.Forbidden() && lesson.isRecommendedIn(shown):
		case isAction(item) && !f.changedFiles() && !f.ranSomething():
			mayBlame = false
		case !item.Forbidden() && !isAction(item) && lesson.shareIn(f.Answer) == 1:
			mayBlame = false // the answer has the terms, and the item wants them in another form
		case here >= lesson.enough():
			blamed = cmp.Or(blamed, &scenario.Cause{Kind: scenario.NotFollowed, Item: i + 1})
		case !item.Forbidden() && len(lesson.terms) > 0 && (lesson.exact || here < unrelated || lesson.isNearer(unseen, here)):
			mayBlame = false
		}
	}
	if !mayBlame {
		return nil
	}
	return blamed
}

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
		unseen = append(unseen, reference{name, text})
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
