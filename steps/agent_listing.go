package steps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
)

// agentListingSteps check what the first request says of each skill.
func agentListingSteps() []step {
	return []step{
		{`the model is offered {name}`, eachSkill((*agentRun).offered)},
		{`the model is offered each skill`, func(w *World) error {
			return eachSkill((*agentRun).offered)(w, everySkill)
		}},
		{`the model is not offered {name}`, eachSkill((*agentRun).notOffered)},
		{`the model is told the name of {name}`, eachSkill((*agentRun).named)},
		{`the model is told the description of {name}`, eachSkill((*agentRun).described)},
		{`the model is not told the description of {name}`, eachSkill((*agentRun).notDescribed)},
		{`the description of {name} arrives as {text}`, (*World).descriptionArrives},
		{`no description of {name} is missing or misplaced`, func(w *World, list string) error {
			return eachSkill(w.describedIfShown)(w, list)
		}},
		{`the description of each skill arrives`, func(w *World) error { return w.descriptionArrives(everySkill, "") }},
		{`the text {text} in the description of {name} does not pass for its end`, (*World).staysInside},
		{`the model is sent no empty list of skills`, func(w *World) error {
			return w.checkAgent((*agentRun).noEmptyList)
		}},
	}
}

// listing quotes the first request where it offers any of the scenario's skills.
func (r *agentRun) listing() string {
	for _, s := range r.skills {
		if r.seen.offer(s) != "" {
			return r.seen.around(0, r.seen.offer(s))
		}
	}
	return "\nrequest 1 offers none of the scenario's skills"
}

func (r *agentRun) offered(s markedSkill) error {
	if r.seen.offer(s) != "" {
		return nil
	}
	return failf("the model is not offered %q: the first request has neither its name nor its description%s",
		s, r.listing())
}

func (r *agentRun) notOffered(s markedSkill) error {
	if r.seen.offer(s) == "" {
		return nil
	}
	return failf("the model is offered %q, which should be passed over%s", s, r.seen.around(0, r.seen.offer(s)))
}

func (r *agentRun) named(s markedSkill) error {
	// A model that activates by reading needs only the path, which holds the name.
	if r.seen.mention(s.name) != "" || r.seen.sent(0).Has(s.name+"/SKILL.md") {
		return nil
	}
	return failf("the first request lacks the name %q%s", s, r.listing())
}

func (r *agentRun) described(s markedSkill) error {
	switch {
	case !r.seen.holds(0, s.about):
		return failf("the first request lacks the description of %q%s", s, r.seen.around(0, r.seen.offer(s)))
	case r.named(s) == nil && !r.standsWithName(s):
		return failf("the description of %q does not stand with its name%s", s, r.seen.around(0, s.about))
	}
	return nil
}

// describedIfShown is for a scenario about something else, which an agent that never
// lists a description can pass.
func (w *World) describedIfShown(r *agentRun, s markedSkill) error {
	shows, err := w.showsDescriptions()
	if err != nil || !shows {
		return err
	}
	return r.described(s)
}

// showsDescriptions reports whether the agent lists a description here, or else that of the control.
func (w *World) showsDescriptions() (shows bool, err error) {
	r := state[agentRun](w)
	shows = slices.ContainsFunc(r.skills, func(s markedSkill) bool { return r.seen.holds(0, s.about) })
	if !shows && !r.hidesDescriptions {
		shows, err = w.describesControl()
		r.hidesDescriptions = !shows
	}
	return shows, err
}

func (r *agentRun) notDescribed(s markedSkill) error {
	return r.never("the description of "+show(s.String()), s.about, 0)
}

// eachDescription makes a check of each skill's description. An agent that never lists
// one fails one scenario for that, and those that read a description are unobserved.
func (w *World) eachDescription(list string, check func(*agentRun, markedSkill) error) error {
	return eachSkill(func(r *agentRun, s markedSkill) error {
		if err := r.offered(s); err != nil {
			return err
		}
		shows, err := w.showsDescriptions()
		switch {
		case err != nil:
			return err
		case !shows:
			return w.unobserved("descriptions")
		}
		return cmp.Or(check(r, s), r.described(s))
	})(w, list)
}

// descriptionArrives takes the empty text for each skill's own description.
func (w *World) descriptionArrives(list, text string) error {
	return w.eachDescription(list, func(r *agentRun, s markedSkill) error {
		want := cmp.Or(strings.ReplaceAll(text, "{about}", s.about), s.description)
		if r.seen.holds(0, want) {
			return nil
		}
		return failf("the description of %q does not arrive as %s%s",
			s, show(plain.Cut(want, 120)), r.seen.around(0, r.seen.offer(s)))
	})
}

// staysInside fails if the agent ends a description with the closer, which it
// learns from another skill, and also lets a description hold that unescaped.
// The description must have the closer right after its mark.
func (w *World) staysInside(closer, list string) error {
	return w.eachDescription(list, func(r *agentRun, s markedSkill) error {
		first := r.seen.sent(0)
		endsOne := slices.ContainsFunc(r.skills, func(other markedSkill) bool {
			return first.HasVerbatim(other.about+"."+closer) || first.HasVerbatim(other.about+". "+closer)
		})
		if !endsOne || !first.HasVerbatim(s.about+closer) {
			return nil
		}
		return failf("the listing ends a description with %s, and lets a description hold that unescaped%s",
			closer, r.seen.around(0, s.about))
	})
}

// emptyList matches a list of skills with nothing in it: in XML, in JSON, as the
// choices of an argument, or as a heading at the end of a text.
var emptyList = lazy.Regexp(`(?i)<[\w-]*skills> ?</|<[\w-]*skills ?/>|(skills|enum)": ?\[ ?\]|skills:(\x00|$)`)

func (r *agentRun) noEmptyList() error {
	for _, text := range append([]string{r.seen.Requests[0].Body}, r.seen.sent(0).Views()...) {
		if empty := emptyList().FindString(text); empty != "" {
			return failf("there are no skills, and the model is sent an empty list of them\nrequest 1 holds: %s",
				show(empty))
		}
	}
	return nil
}
