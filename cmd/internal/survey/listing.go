package survey

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/pkg/compare"
)

// listing is an agent's first request, read against the one that it made without the user's skills.
type listing struct {
	described map[*Sample]bool // whose description is there, whole
	// rest is the lines that the skills added, less those descriptions. So a name is
	// not found in the agent's own prompt, nor in another skill's description.
	rest *textsearch.Text
}

func readListing(text, before string, skills []*Sample) listing {
	l := listing{described: map[*Sample]bool{}}
	all, old := textsearch.New(text), textsearch.New(before)
	added := textsearch.New(addedLines(text, before))
	for _, s := range skills {
		// One line of a description may be the same as a line of the agent's own.
		spread := strings.Contains(s.Description, "\n") && all.Count(s.Description) > old.Count(s.Description)
		if spread || s.Description != "" && added.Has(s.Description) {
			l.described[s] = true
		}
	}
	// The view in which the most descriptions are found is the one in the agent's escaping.
	best, most := "", -1
	for _, view := range added.Views() {
		found := 0
		for _, s := range skills {
			if before, after, ok := strings.Cut(view, s.folded); ok && l.described[s] {
				view, found = before+" "+after, found+1
			}
		}
		if found > most {
			best, most = view, found
		}
	}
	l.rest = textsearch.New(best)
	return l
}

func addedLines(text, before string) string {
	old := map[string]int{}
	for line := range strings.Lines(before) {
		old[line]++
	}
	var added strings.Builder
	for line := range strings.Lines(text) {
		old[line]--
		if old[line] < 0 {
			added.WriteString(line)
		}
	}
	return added.String()
}

// description says how a skill's description arrived.
func (l listing) description(s *Sample) Match {
	if s.Description == "" || l.described[s] {
		return whole
	}
	rest := l.rest.Views()[0]
	match := find(s.Description, rest)
	if match.Delivery == compare.Altered {
		// What follows a cut, such as the next entry, may look like more of the description.
		start := s.folded[:longestStart(s.folded, rest)]
		if strings.Contains(rest, start+"...") || strings.Contains(rest, start+"…") {
			return cutAfter(s, start)
		}
	}
	// A short description that holds the skill's name is not in part delivered with the name.
	unnamed := strings.NewReplacer(s.aliases[0], "", s.folder(), "").Replace
	if match.Delivery == compare.Whole || find(unnamed(s.Description), unnamed(rest)).Delivery == compare.Absent {
		return shortStart(s, rest)
	}
	return match
}

// shortStart looks for a description that is cut after a few words. So little
// text can be told to be the skill's only by standing next to its name.
func shortStart(s *Sample, rest string) Match {
	const near, least = 120, 10
	for _, name := range s.aliases {
		_, after, _ := strings.Cut(rest, name)
		start := s.folded[:longestStart(s.folded, after[:min(len(after), near)])]
		if len(strings.ReplaceAll(start, name, "")) >= least && start != s.folded {
			return cutAfter(s, start)
		}
	}
	return absent
}

func cutAfter(s *Sample, start string) Match {
	at := unfold(s.Description, start)
	return Match{Delivery: compare.Cut, At: at, Missing: utf8.RuneCountInString(s.Description[at:])}
}

// names returns the skill's aliases that the listing has.
func (l listing) names(s *Sample) []string { return slice.Filter(s.aliases, l.hasWord) }

func (l listing) hasWord(word string) bool {
	inWord := func(r rune) bool { return r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	word = plain.OneLine(word)
	has := func(view string) bool { return textsearch.HasWord(view, word, inWord) }
	return word != "" && slices.ContainsFunc(l.rest.Views(), has)
}
