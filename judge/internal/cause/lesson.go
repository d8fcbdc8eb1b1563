package cause

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/episode"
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
	shown  string   // what the model saw of the skill, in lower case
	here   float64  // the share of the terms in that
	// elsewhere is the greatest share in a reference that the model did not see.
	elsewhere float64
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

// given returns the prompt and the workspace's paths, in lower case.
func (f failure) given() string {
	paths := slice.Map(f.Files, func(file episode.File) string { return file.Path })
	return strings.ToLower(strings.Join(append([]string{f.Prompt}, paths...), " "))
}

// lessonOf leaves out what was given away, since the skill need not teach that.
func lessonOf(item scenario.Finding, given string) lesson {
	l := lesson{Finding: item, exact: true}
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

// isOnlyIn reports whether a reference with a share of the terms teaches the item, and what was shown does not.
func (l lesson) isOnlyIn(ref reference, there float64) bool {
	if isAction(l.Finding) && l.Rule.Kind == check.Reads && !l.Forbidden() {
		return shell.EndsIn(ref.name, l.Rule.Target)
	}
	// The words of a command may all be somewhere in a long text that never gives the command.
	isCommand := l.exact && len(l.values) > 2 && !l.Forbidden()
	if isCommand && best(ref.text, l.values, 0, nil) == 1 && best(l.shown, l.values, 0, nil) < 1 {
		return true
	}
	return l.here < l.enough() && (there >= l.enough() || !l.exact && there >= max(0.5, l.here+0.25))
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

// shareIn returns the share of the terms that a text in lower case has. Words, and what is
// forbidden, count only within one passage.
func (l lesson) shareIn(text string) float64 {
	switch {
	case l.Forbidden():
		return best(text, l.terms, reach, forbidding().MatchString)
	case l.exact:
		return best(text, l.terms, len(text), nil)
	}
	return best(text, l.terms, reach, nil)
}

// isRecommended reports whether the skill names the values of a forbidden item, with no word against them.
func (l lesson) isRecommended() bool {
	allows := func(passage string) bool { return !forbidding().MatchString(passage) }
	return l.exact && len(l.values) > 0 && best(l.shown, []string{strings.Join(l.values, " ")}, reach, allows) == 1
}

// reach is how many bytes on each side of a line belong to its passage.
const reach = 300

// best returns the greatest share of some terms that lies within some bytes of
// one line of a text. Unless counts is nil, it is asked of each such passage.
func best(text string, terms []string, reach int, counts func(passage string) bool) float64 {
	places := slice.Map(terms, func(term string) []int { return placesOf(text, term) })
	most := 0
	for _, at := range slices.Concat(places...) {
		line, _, _ := strings.Cut(text[at:], "\n")
		from, to := max(strings.LastIndexByte(text[:at], '\n')-reach, 0), min(at+len(line)+reach, len(text))
		found := 0
		for _, own := range places {
			if i, _ := slices.BinarySearch(own, from); i < len(own) && own[i] < to {
				found++
			}
		}
		if found > most && (counts == nil || counts(text[from:to])) {
			most = found
		}
	}
	return float64(most) / float64(max(len(terms), 1))
}

// placesOf returns the offsets of a term in a text, other than inside a word of Latin letters.
// A folder such as ref/ may also be given as `ref`.
func placesOf(text, term string) (places []int) {
	const most = 500 // keeps one long line from taking quadratic time
	for at := 0; len(places) < most; at++ {
		next := strings.Index(text[at:], term)
		if at += next; next < 0 {
			break
		}
		if at == 0 || term[0] < 'a' || text[at-1] < 'a' || text[at-1] > 'z' {
			places = append(places, at)
		}
	}
	if name, isFolder := strings.CutSuffix(term, "/"); isFolder && places == nil {
		return placesOf(text, "`"+name+"`")
	}
	return places
}
