package steps

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textsearch"
)

// A listing may have any format, so its entries cannot be parsed. But it has one
// format for all of them: each name is on the same side of its description, and
// equally many of the request's texts away. Such a rule is a pairing.
type pairing struct {
	side  int // -1 if the name comes first, and 1 if the description does
	texts int
}

// token is a skill's name, or the mark of its description, in a request.
type token struct {
	name   string // the skill's
	mark   string // empty if this is the name
	folder bool   // the name is a part of a path
	text   int    // which of the request's texts holds it
}

// standsWithName reports whether a description has its own skill's name beside it,
// by the pairing that fits the most descriptions of the first request.
func (l *launch) standsWithName(s markedSkill) bool {
	if l.tied == nil {
		l.tied = map[string]bool{}
		// The texts are joined here, since a search would leave out those that are repeated.
		texts := textsearch.JSONStrings([]byte(l.Requests[0].Body))
		for _, view := range textsearch.New(strings.Join(texts, "\x00")).Views() {
			if tied := bestPairing(l.tokens(view)); len(tied) > len(l.tied) {
				l.tied = tied
			}
		}
	}
	return l.tied[s.about]
}

// bestPairing returns the marks that the best pairing gives to their own skills.
func bestPairing(tokens []token) (best map[string]bool) {
	fits := map[pairing]map[string]bool{}
	for _, side := range []int{-1, 1} {
		for i, t := range tokens {
			if t.mark == "" || i+side < 0 || i+side == len(tokens) {
				continue
			}
			beside := tokens[i+side]
			if beside.mark != "" || beside.name != t.name {
				continue
			}
			p := pairing{side, beside.text - t.text}
			if fits[p] == nil {
				fits[p] = map[string]bool{}
			}
			if fits[p][t.mark] = true; len(fits[p]) > len(best) {
				best = fits[p]
			}
		}
	}
	return best
}

var wordOrBreak = lazy.Regexp(`[\pL\pN][\pL\pN-]*|\x00`)

// tokens returns the names and marks in a view of a request. Paths count only in a
// listing that has no other names between its descriptions.
func (r *agentRun) tokens(view string) (tokens []token) {
	known := map[string]token{}
	for _, s := range r.skills {
		known[path.Base(s.folder)], known[s.name] = token{name: s.name}, token{name: s.name}
		known[s.about] = token{name: s.name, mark: s.about}
	}
	text := 0
	for _, at := range wordOrBreak().FindAllStringIndex(view, -1) {
		word, after := view[at[0]:at[1]], view[at[1]:]
		if word == "\x00" {
			text++
		}
		// An agent may put a prefix before a name, as in skill-NAME.
		for ; word != ""; _, word, _ = strings.Cut(word, "-") {
			if t, ok := known[word]; ok {
				t.text = text
				t.folder = t.mark == "" && (strings.HasPrefix(after, "/") || strings.HasPrefix(after, `\SKILL`))
				tokens = append(tokens, t)
				break
			}
		}
	}
	isMark := func(t token) bool { return t.mark != "" }
	for i := slices.IndexFunc(tokens, isMark) + 1; i > 0 && slices.ContainsFunc(tokens[i:], isMark); i++ {
		if !isMark(tokens[i]) && !tokens[i].folder {
			return slices.DeleteFunc(tokens, func(t token) bool { return t.folder })
		}
	}
	return tokens
}
