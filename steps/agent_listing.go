package steps

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textsearch"
)

// agentListingSteps check what the first request says of each skill.
var agentListingSteps = []step{
	{`the model is offered {name}`, forSkills((*launch).offered)},
	{`the model is offered each skill`, func(w *World) { w.eachSkill(everySkill, (*launch).offered) }},
	{`the model is not offered {name}`, forSkills(func(l *launch, s markedSkill) {
		if offer := l.offer(s); offer != "" {
			failf("the model is offered %q, which should be passed over%s", s, l.around(0, offer))
		}
	})},
	{`the model is told the name of {name}`, forSkills(func(l *launch, s markedSkill) {
		if !l.names(s) {
			failf("the first request lacks the name %q%s", s, l.listing())
		}
	})},
	{`the model is told the description of {name}`, forSkills((*launch).described)},
	{`the model is not told the description of {name}`, forSkills(func(l *launch, s markedSkill) {
		l.never("the description of "+show(s.String()), s.about, 0)
	})},
	{`the description of {name} arrives as {text}`, descriptionArrives},
	// This is for a scenario about something else, which an agent that never lists a description can pass.
	{`no description of {name} is missing or misplaced`, forSkills(func(l *launch, s markedSkill) {
		if l.showsDescriptions() {
			l.described(s)
		}
	})},
	{`the description of each skill arrives`, func(w *World) { descriptionArrives(w, everySkill, "") }},
	{`the text {text} in the description of {name} does not pass for its end`, staysInside},
	{`the model is sent no empty list of skills`, func(w *World) { w.eachLaunch((*launch).noEmptyList, "") }},
}

// listing quotes the first request where it offers any of the scenario's skills.
func (l *launch) listing() string {
	for _, s := range l.skills {
		if offer := l.offer(s); offer != "" {
			return l.around(0, offer)
		}
	}
	return "\nrequest 1 offers none of the scenario's skills"
}

func (l *launch) offered(s markedSkill) {
	if l.offer(s) == "" {
		failf("the model is not offered %q: the first request has neither its name nor its description%s",
			s, l.listing())
	}
}

// names also takes a skill's path, which is all that a model needs if it activates by reading.
func (l *launch) names(s markedSkill) bool {
	return l.mention(s.name) != "" || l.sent(0).Has(s.name+"/SKILL.md")
}

func (l *launch) described(s markedSkill) {
	switch {
	case !l.holds(0, s.about):
		failf("the first request lacks the description of %q%s", s, l.around(0, l.offer(s)))
	case l.names(s) && !l.standsWithName(s):
		failf("the description of %q does not stand with its name%s", s, l.around(0, s.about))
	}
}

// showsDescriptions reports whether the agent lists a description here, or else that of the control.
func (l *launch) showsDescriptions() bool {
	if slices.ContainsFunc(l.skills, func(s markedSkill) bool { return l.holds(0, s.about) }) {
		return true
	}
	l.hidesDescriptions = l.hidesDescriptions || !l.w.describesControl()
	return !l.hidesDescriptions
}

// eachDescription makes a check of each skill's description. An agent that never lists
// one fails one scenario for that, and those that read a description are unobserved.
func (w *World) eachDescription(list string, f func(*launch, markedSkill)) {
	w.eachSkill(list, func(l *launch, s markedSkill) {
		l.offered(s)
		if !l.showsDescriptions() {
			unobserved("descriptions")
		}
		f(l, s)
		l.described(s)
	})
}

// descriptionArrives takes the empty text for each skill's own description.
func descriptionArrives(w *World, list, text string) {
	w.eachDescription(list, func(l *launch, s markedSkill) {
		if want := cmp.Or(strings.ReplaceAll(text, "{about}", s.about), s.description); !l.holds(0, want) {
			failf("the description of %q does not arrive as %s%s",
				s, show(plain.Cut(want, 120)), l.around(0, l.offer(s)))
		}
	})
}

// staysInside fails if the agent ends a description with the closer, which it
// learns from another skill, and also lets a description hold that unescaped.
// The description must have the closer right after its mark.
func staysInside(w *World, closer, list string) {
	w.eachDescription(list, func(l *launch, s markedSkill) {
		first := l.sent(0)
		endsOne := slices.ContainsFunc(l.skills, func(other markedSkill) bool {
			return first.HasVerbatim(other.about+"."+closer) || first.HasVerbatim(other.about+". "+closer)
		})
		if endsOne && first.HasVerbatim(s.about+closer) {
			failf("the listing ends a description with %s, and lets a description hold that unescaped%s",
				closer, l.around(0, s.about))
		}
	})
}

// emptyList matches a list of skills with nothing in it: in XML, in JSON, as the
// choices of an argument, or as a heading at the end of a text.
var emptyList = lazy.Regexp(`(?i)<[\w-]*skills> ?</|<[\w-]*skills ?/>|(skills|enum)": ?\[ ?\]|skills:(\x00|$)`)

func (l *launch) noEmptyList() {
	for _, text := range append([]string{l.request(0).Body}, l.sent(0).Views()...) {
		if empty := emptyList().FindString(text); empty != "" {
			failf("there are no skills, and the model is sent an empty list of them\nrequest 1 holds: %s", show(empty))
		}
	}
}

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
