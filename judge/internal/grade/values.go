package grade

import (
	"slices"
	"strings"
	"unicode"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/internal/quote"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
)

// A term is a number, a flag, or a name with its hyphens. Other punctuation
// only parts terms.
var term = lazy.Regexp(`\d+(?:\.\d+)*|-{0,2}[\p{L}_][\p{L}\p{M}\p{N}_]*(?:-[\p{L}\p{N}_]+)*`)

// terms are those of a text, in order and in lower case.
type terms []string

func termsOf(text string) terms {
	bare := func(t string) string { return strings.Trim(t, "_") } // underscores around a word are Markdown's emphasis
	return slice.Map(term().FindAllString(strings.ToLower(text), -1), bare)
}

// A source is a response, made ready for searching.
type source struct {
	*quote.Text
	terms terms
}

func sourceOf(response string) source { return source{quote.In(response), termsOf(response)} }

// has reports whether the response has a value as it is written. A name may be
// the member of another, and a number may have its unit joined to it.
func (s source) has(value string) bool {
	isNumber := strings.Trim(value, "0123456789.") == ""
	return s.Find(value) != nil || s.Find("."+value) != nil || s.FindSymbol(value) != nil ||
		isNumber && slices.Contains(s.terms, value)
}

// doubt returns the values that a MUST names, if it was found in a response that
// lacks them. Such a finding needs the judge's second word. Where the evidence
// plainly misspells the item's value, no word can mend it, so the item is marked
// absent here.
func (s source) doubt(f *scenario.Finding) []string {
	if !f.Present || f.Forbidden() {
		return nil
	}
	values := wording.Values(f.Text)
	lacking := slices.DeleteFunc(slices.Clone(values), s.has)
	// A value that the response does have may be an allowed alternative.
	if len(lacking) < len(values) {
		return lacking
	}
	evidence := termsOf(f.Quote)
	for _, value := range lacking {
		if isCode(f.Text, value) && evidence.misspell(termsOf(value)) {
			note := "the judge found it in “" + f.Quote + "”, which does not have `" + value + "`"
			*f = scenario.Finding{Item: f.Item, Note: note}
			return nil
		}
	}
	return lacking
}

// isCode reports whether a value must be spelled exactly: it is a flag, or a code
// span that is more than one plain word, which prose might put in the plural.
func isCode(item, value string) bool {
	isPlainWord := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.HasPrefix(value, "--") || strings.Contains(item, "`"+value+"`") && !isPlainWord
}

// misspell reports whether the terms hold a run that is the value but for one
// term, which is nearly right.
func (t terms) misspell(value terms) bool {
	for from := 0; from+len(value) <= len(t); from++ {
		wrong, near := 0, false
		for i := 0; i < len(value) && wrong < 2; i++ {
			if t[from+i] != value[i] {
				wrong, near = wrong+1, nearly(t[from+i], value[i])
			}
		}
		if wrong == 1 && near {
			return true
		}
	}
	return false
}

// nearly reports whether one term is the other with something added at an end,
// as "sails" is to "sail". What an underscore or a dot adds does not count: label_1
// may be the placeholder label filled in, and 3.14.0 is 3.14.
func nearly(a, b string) bool {
	const shortest = 3
	if len(a) > len(b) {
		a, b = b, a
	}
	if strings.HasPrefix(a, "-") != strings.HasPrefix(b, "-") {
		return false
	}
	a, b = strings.TrimLeft(a, "-"), strings.TrimLeft(b, "-")
	added, ok := strings.CutPrefix(b, a)
	if !ok {
		added, ok = strings.CutSuffix(b, "-"+a)
	}
	return ok && len(a) >= shortest && !strings.ContainsAny(added, "_.")
}

// quoted lists values for a judge.
func quoted(values []string) string { return "`" + strings.Join(values, "` or `") + "`" }
