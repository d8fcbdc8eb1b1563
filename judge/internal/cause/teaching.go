package cause

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
)

// ofTeaching looks for where the skill teaches each item that was not met: in a
// file that the model never saw, or in what it was shown. The model is blamed
// only if mayBlame is set, and no item is foreign to the skill.
func (f failure) ofTeaching(mayBlame bool) *scenario.Cause {
	shown, unseen := f.references()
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
		case item.Forbidden() && lesson.isRecommendedIn(shown), isAction(item) && !f.changedFiles() && !f.ranSomething():
			mayBlame = false
		case here >= lesson.enough():
			blamed = cmp.Or(blamed, &scenario.Cause{Kind: scenario.NotFollowed, Item: i + 1})
		case !item.Forbidden() && len(lesson.terms) > 0 && (lesson.exact || here < unrelated):
			mayBlame = false
		}
	}
	if !mayBlame {
		return nil
	}
	return blamed
}

type reference struct{ name, text string }

// references returns all that the model was shown of the skill, and the files that it was not.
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
			shown += "\n" + text
		} else {
			unseen = append(unseen, reference{name, text})
		}
	}
	return shown, unseen
}

func (f failure) wasRead(name string) bool {
	isIt := func(file string) bool { return shell.EndsIn(file, name) }
	return slices.ContainsFunc(f.Events, func(e episode.Event) bool { return e.Kind == episode.Read && isIt(e.Path) }) ||
		slices.ContainsFunc(f.Transcript, func(step episode.Step) bool {
			return step.Action != nil && slices.ContainsFunc(step.Action.Read, isIt)
		})
}

// A lesson is what a passage has to have to teach an item.
type lesson struct {
	terms     []string // in lower case
	exact     bool     // they are the item's values; otherwise the stems of its words
	forbidden bool
	file      string // one that the item wants read
}

// Shares of the stems of an item's words.
const (
	related   = 0.6
	unrelated = 0.34
)

var (
	valuePart = lazy.Regexp(`[_@#.-]*[\pL\pN][\pL\pN_@#.-]*/?`)
	blank     = lazy.Regexp(`<[^<>]*>|\\[a-zA-Z]`)
	filler    = strings.Fields("the and for that with from this its are not than then into when only also must should " +
		"does uses use using via such like before after first instead rather about each any all one says user " +
		"recommended correct command file answer response")
	forbidding = lazy.Regexp(`\b(?:never|not|no|avoid|bad|wrong|instead|deprecated|rather than)\b|n['’]t\b|❌|不要|禁止|不得`)
)

// lessonOf leaves out what the prompt and the workspace gave away, since the skill need not teach that.
func (f failure) lessonOf(item scenario.Finding) lesson {
	l := lesson{exact: true, forbidden: item.Forbidden()}
	if isAction(item) && item.Rule.Kind == check.Reads && !l.forbidden {
		l.file = item.Rule.Target
	}
	given := strings.ToLower(f.Prompt)
	for _, file := range f.Files {
		if file.Status != episode.New {
			given += " " + strings.ToLower(file.Path)
		}
	}
	values := blank().ReplaceAllString(strings.Join(wording.Values(item.Text), " "), " ")
	var all []string
	for _, part := range valuePart().FindAllString(strings.ToLower(values), -1) {
		all = append(all, strings.Trim(part, "."))
	}
	l.terms = slices.DeleteFunc(slices.Clone(all), func(term string) bool { return strings.Contains(given, term) })
	if l.forbidden || len(l.terms) == 0 && isAction(item) && item.Rule.Kind != check.Judged {
		l.terms = all
	}
	if len(l.terms) > 0 {
		return l
	}
	// The first word is mostly a verb such as "Mentions", and a word's ending varies.
	const stem = 5
	l.exact = false
	_, rest, _ := strings.Cut(item.Text, " ")
	for word := range wording.Words(rest) {
		if letters := []rune(word); len(letters) > 2 && !slices.Contains(filler, word) {
			l.terms = append(l.terms, strings.TrimSuffix(string(letters[:min(len(letters), stem)]), "s"))
		}
	}
	return l
}

func (l lesson) enough() float64 {
	if l.exact {
		return 1
	}
	return related
}

// passages calls visit with each line of a text that has a term, and the lines around it, in lower case.
func (l lesson) passages(text string, visit func(line, around string)) {
	const reach = 300 // bytes on each side
	text = strings.ToLower(text)
	at := 0
	for line := range strings.Lines(text) {
		if l.share(line) > 0 {
			visit(line, text[max(at-reach, 0):min(at+len(line)+reach, len(text))])
		}
		at += len(line)
	}
}

func (l lesson) share(passage string) float64 {
	found := 0.0
	for _, term := range l.terms {
		if strings.Contains(passage, term) || strings.Contains(passage, "`"+strings.TrimSuffix(term, "/")+"`") {
			found++
		}
	}
	return found / float64(max(len(l.terms), 1))
}

// shareIn returns the share of the terms that a text has. Words, and what is
// forbidden, count only within one passage.
func (l lesson) shareIn(text string) (best float64) {
	if l.exact && !l.forbidden {
		return l.share(strings.ToLower(text))
	}
	l.passages(text, func(_, around string) {
		if !l.forbidden || forbidding().MatchString(around) {
			best = max(best, l.share(around))
		}
	})
	return best
}

// isRecommendedIn reports whether a text names the values of a forbidden item, and has no word against them.
func (l lesson) isRecommendedIn(text string) (recommended bool) {
	l.passages(text, func(line, around string) {
		recommended = recommended || l.exact && l.share(line) == 1 && !forbidding().MatchString(around)
	})
	return recommended
}

// onlyIn returns the reference that teaches the item best, if what was shown does not.
func (l lesson) onlyIn(unseen []reference, shown string) (name string) {
	best, here := 0.0, l.shareIn(shown)
	for _, ref := range unseen {
		if l.file != "" && shell.EndsIn(ref.name, l.file) {
			return ref.name
		}
		// The words of a command may all be somewhere in a long text that never gives the command.
		isSpelledOut := l.exact && l.isOnOneLine(ref.text) && !l.isOnOneLine(shown) && len(l.terms) > 2 && !l.forbidden
		share := l.shareIn(ref.text)
		if share > best && share >= l.enough() && (here < l.enough() || isSpelledOut) {
			name, best = ref.name, share
		}
	}
	return name
}

func (l lesson) isOnOneLine(text string) (is bool) {
	l.passages(text, func(line, _ string) { is = is || l.share(line) == 1 })
	return is
}
