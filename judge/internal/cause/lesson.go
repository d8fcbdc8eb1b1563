package cause

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
)

// A lesson is an item that was not met, with what a passage has to have to teach it.
type lesson struct {
	scenario.Finding
	number int      // from 1
	terms  []string // in lower case
	exact  bool     // the terms are the item's values; otherwise the stems of its words
	values []string // the parts of the item's values, even the words that the prompt has
	shown  string   // what the model saw of the skill
}

// Shares of the stems of an item's words.
const (
	related   = 0.6
	unrelated = 0.34
)

var (
	valuePart  = lazy.Regexp(`[_@#.-]*[\pL\pN][\pL\pN_@#.-]*/?`)
	emoji      = lazy.Regexp(`\p{So}`)
	identifier = lazy.Regexp(`\b[A-Z][a-z]+[A-Z][a-z]\w{2,}`) // such as PaymentTimeout
	blank      = lazy.Regexp(`<[^<>]*>|\\[a-zA-Z]`)
	filler     = strings.Fields("the and for that with from this its are not than then into when only also must should " +
		"does uses use using via such like before after first instead rather about each any all one says user " +
		"recommended correct command file answer response")
	forbidding = lazy.Regexp(`\b(?:never|not|no|avoid|bad|wrong|instead|deprecated|rather than)\b` +
		`|n['’]t\b|❌|不要|禁止|不得`)
)

// lessonOf leaves out what the prompt and the workspace gave away, since the skill need not teach that.
func (f failure) lessonOf(item scenario.Finding) lesson {
	l := lesson{Finding: item, exact: true}
	given := strings.ToLower(f.Prompt)
	for _, file := range f.Files {
		given += " " + strings.ToLower(file.Path)
	}
	if isAction(item) && item.Rule.Kind == check.Passes {
		return l // a checker's command is not for the model to learn
	}
	values := strings.Join(wording.Values(item.Text), " ")
	if literal, ok := strings.CutPrefix(item.Text, "contains '"); ok {
		values = literal
	}
	values = blank().ReplaceAllString(values, " ")
	for _, part := range valuePart().FindAllString(strings.ToLower(values), -1) {
		// The names of the prompt's own files and tickets are in no skill.
		if part = strings.Trim(part, "."); !strings.Contains(given, part) || !strings.ContainsAny(part, ".0123456789") {
			l.values = append(l.values, part)
		}
	}
	l.values = append(l.values, emoji().FindAllString(item.Text, -1)...)
	if l.values == nil {
		l.values = strings.Fields(strings.ToLower(strings.Join(identifier().FindAllString(item.Text, -1), " ")))
	}
	l.terms = slices.DeleteFunc(slices.Clone(l.values), func(term string) bool { return strings.Contains(given, term) })
	if l.Forbidden() || len(l.terms) == 0 && isAction(item) && item.Rule.Kind == check.Runs {
		l.terms = l.values
	}
	if len(l.terms) > 0 || isAction(item) && item.Rule.Kind != check.Judged {
		return l
	}
	// The first word is mostly a verb such as "Mentions", and a word's ending varies.
	const stem = 6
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
		if startsWord(passage, term) || strings.Contains(passage, "`"+strings.TrimSuffix(term, "/")+"`") {
			found++
		}
	}
	return found / float64(max(len(l.terms), 1))
}

// shareIn returns the share of the terms that a text has. Words, and what is
// forbidden, count only within one passage.
func (l lesson) shareIn(text string) (best float64) {
	if l.exact && !l.Forbidden() {
		return l.share(strings.ToLower(text))
	}
	l.passages(text, func(_, around string) {
		if !l.Forbidden() || forbidding().MatchString(around) {
			best = max(best, l.share(around))
		}
	})
	return best
}

// isRecommendedIn reports whether a text names the values of a forbidden item, and has no word against them.
func (l lesson) isRecommendedIn(text string) (recommended bool) {
	l.passages(text, func(line, around string) {
		isNamed := l.exact && strings.Contains(line, strings.Join(l.values, " "))
		recommended = recommended || isNamed && !forbidding().MatchString(around)
	})
	return recommended
}

// isOnlyIn reports whether a reference teaches the item, and what was shown does not.
func (l lesson) isOnlyIn(ref reference) bool {
	if isAction(l.Finding) && l.Rule.Kind == check.Reads && !l.Forbidden() {
		return shell.EndsIn(ref.name, l.Rule.Target)
	}
	// The words of a command may all be somewhere in a long text that never gives the command.
	if l.exact && len(l.values) > 2 && !l.Forbidden() && l.isOnOneLine(ref.text) && !l.isOnOneLine(l.shown) {
		return true
	}
	here, there := l.shareIn(l.shown), l.shareIn(ref.text)
	return here < l.enough() && (there >= l.enough() || !l.exact && there >= max(0.5, here+0.25))
}

func (l lesson) isOnOneLine(text string) (is bool) {
	l.terms = l.values
	l.passages(text, func(line, _ string) { is = is || l.share(line) == 1 })
	return is
}

// startsWord reports whether a text has a term, other than inside a word of Latin letters.
func startsWord(text, term string) bool {
	for {
		before, after, found := strings.Cut(text, term)
		if !found || before == "" || term[0] < 'a' || !strings.ContainsAny(before[len(before)-1:], "abcdefghijklmnopqrstuvwxyz") {
			return found
		}
		text = after
	}
}

// isAbbreviatedIn reports whether an answer has a flag of the item in a short form that the skill gives.
func (l lesson) isAbbreviatedIn(answer string) bool {
	return slices.ContainsFunc(l.terms, func(term string) bool {
		if !strings.HasPrefix(term, "--") {
			return false
		}
		short := " " + term[1:3] + " "
		return strings.Contains(answer, short) && strings.Contains(l.shown, short)
	})
}
