package survey

import (
	"index/suffixarray"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/pkg/compare"
)

// Match says how much of a text arrived. White space, escapes and line numbers
// make no difference.
type Match struct {
	Delivery compare.Delivery // whole, cut, changed or absent
	At       int              // the byte of the text at which the cut or the first change falls
	Missing  int              // about how many characters did not arrive
	Was, Is  string           // for a change, the first words that differ and what arrived in their place
}

var whole, absent = Match{Delivery: compare.Whole}, Match{Delivery: compare.Absent}

const (
	// anchor is how many bytes must agree before two texts count as in step again.
	anchor = 24
	// phrase is the longest loss that can be one replaced placeholder.
	phrase = 200
)

var (
	// lineNumber is what a tool for reading files puts before each line.
	lineNumber = lazy.Regexp(`(?m)^ {0,8}\d{1,10}(?:\t|→| ?\| ?|: )`)
	// cutNotice is what agents put in the place of the text that they leave out.
	cutNotice = lazy.Regexp(`(?i)truncat|omitted|^\S*(?:\.\.\.|…)`)
	// command is text that an agent may replace by the command's output.
	command = lazy.Regexp("^(?:!`[^`]+`|```!.*?```)")
)

// find looks for a text in what was sent.
func find(text, sent string) Match {
	if strings.Contains(sent, strings.TrimSpace(text)) {
		return whole
	}
	want, views := plain.OneLine(text), textsearch.New(sent).Views()
	if bare := lineNumber().ReplaceAllString(sent, ""); bare != sent {
		views = slices.Concat(views, textsearch.New(bare).Views())
	}
	if slices.ContainsFunc(views, func(view string) bool { return strings.Contains(view, want) }) {
		return whole
	}
	var best alignment
	for i, view := range views {
		if a := align(want, view); i == 0 || a.kept > best.kept {
			best = a
		}
	}
	return best.match(text)
}

// alignment is where a folded text and a folded view of what was sent part ways.
type alignment struct {
	want, got string
	kept      int // bytes of want that are in got
	gaps      []gap
}

// gap is one place where the two differ.
type gap struct {
	from, to int    // the bytes of want that were lost; there may be none
	instead  string // what stands there, or how got goes on if the two never meet again
	open     bool   // whether they never meet again
}

func align(want, got string) alignment {
	a := alignment{want: want, got: got}
	index := suffixarray.New([]byte(got))
	start := longestStart(want, got)
	i, j := 0, strings.Index(got, want[:start])
	for {
		from := i
		for i < len(want) && j < len(got) && want[i] == got[j] {
			i, j = i+1, j+1
		}
		a.kept += i - from
		if i == len(want) {
			return a
		}
		g := gap{from: i, to: i, instead: got[j:min(j+phrase, len(got))], open: true}
		g.to = max(g.to, a.wordStart(i)+len(command().FindString(want[a.wordStart(i):])))
		for g.to+anchor <= len(want) && index.Lookup([]byte(want[g.to:g.to+anchor]), 1) == nil {
			g.to++
		}
		if g.to+anchor > len(want) {
			g.to = len(want)
			a.gaps = append(a.gaps, g)
			return a
		}
		// Text that repeats may be found further on by chance, so an earlier place counts too.
		// A word that is taken out takes one of its two spaces with it.
		back := len(strings.TrimSuffix(got[:j], " "))
		next := strings.Index(got[back:], want[g.to:g.to+anchor])
		if next >= 0 {
			g.instead, g.open = got[j:max(back+next, j)], false
			j = back + next
		} else {
			j = strings.Index(got, want[g.to:g.to+anchor])
		}
		a.gaps, i = append(a.gaps, g), g.to
	}
}

// longestStart returns how many of want's first bytes are in got.
func longestStart(want, got string) int {
	return sort.Search(len(want), func(n int) bool { return !strings.Contains(got, want[:n+1]) })
}

func (a alignment) match(text string) Match {
	if a.kept < min(2*anchor, max(len(a.want)/2, 1)) {
		return Match{Delivery: compare.Absent, Missing: utf8.RuneCountInString(text)}
	}
	// Of a text that repeats itself, more can be found than arrived.
	kept := min(a.kept, len(a.got))
	missing := int(float64(utf8.RuneCountInString(text)) * float64(len(a.want)-kept) / float64(len(a.want)))
	for _, g := range a.gaps {
		if a.isCut(g) {
			return Match{Delivery: compare.Cut, At: unfold(text, a.want[:g.from]), Missing: max(missing, 1)}
		}
	}
	g := a.gaps[0]
	word := min(a.wordStart(g.from), g.from)
	was, is := a.want[word:g.to], a.want[word:g.from]+g.instead
	if g.open {
		// What follows is the agent's own text, so only a word of it can be told to belong.
		rest, _, _ := strings.Cut(g.instead, " ")
		is = a.want[word:g.from] + rest
	} else {
		rest, _, _ := strings.Cut(a.want[g.to:g.to+anchor], " ")
		was, is = was+rest, is+rest
	}
	at := unfold(text, a.want[:word])
	return Match{Delivery: compare.Altered, At: at, Missing: missing, Was: tidy(was), Is: tidy(is)}
}

func tidy(words string) string { return strings.TrimSpace(strings.ToValidUTF8(words, "")) }

// isCut tells text that was left out from text that was replaced.
func (a alignment) isCut(g gap) bool {
	lost, rest := g.to-g.from, a.want[a.wordStart(g.from):]
	word, _, _ := strings.Cut(rest, " ")
	switch {
	case command().MatchString(rest):
		return false
	case lost <= phrase && strings.ContainsAny(word, "${"):
		return false
	case cutNotice().MatchString(g.instead[:min(len(g.instead), phrase)]), g.to == len(a.want):
		return true
	case g.open && len(a.got)+phrase < len(a.want):
		return true
	}
	return lost > phrase && len(g.instead) < lost/2
}

// wordStart returns the start of the word that holds a byte of want, or that follows it if it is a space.
func (a alignment) wordStart(at int) int { return strings.LastIndexByte(a.want[:at+1], ' ') + 1 }

// unfold returns the place in a text at which the start of its folded form ends.
func unfold(text, folded string) int {
	left := len(folded) - strings.Count(folded, " ")
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if !unicode.IsSpace(r) {
			left -= size
		}
		if left < 0 {
			return at
		}
		at += size
	}
	return len(text)
}
