package steps

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/pkg/contract"
)

func agentCheckSteps() []step {
	return []step{
		{`the model is offered {name}`, eachSkill((*agentRun).offered)},
		{`the model is offered each skill`, func(w *World) error { return eachSkill((*agentRun).offered)(w, everySkill) }},
		{`the model is not offered {name}`, eachSkill((*agentRun).notOffered)},
		{`the model is told the name of {name}`, eachSkill((*agentRun).named)},
		{`the model is told the description of {name}`, eachSkill((*agentRun).described)},
		{`the model is not told the description of {name}`, eachSkill((*agentRun).notDescribed)},
		{`the model is told where {name} is`, eachSkill((*agentRun).located)},
		{`the description of {name} arrives as {text}`, (*World).descriptionArrives},
		{`the description of each skill arrives`, func(w *World) error { return w.descriptionArrives(everySkill, "{about}") }},
		{`the text {text} in the description of {name} does not pass for its end`, (*World).staysInside},
		{`the first request holds no body`, func(w *World) error { return eachSkill((*agentRun).withheld)(w, everySkill) }},
		{`the body of {name} arrives whole`, eachSkill((*agentRun).delivered)},
		{`the body of {name} is never sent`, eachSkill((*agentRun).neverDelivered)},
		{`the last request holds the body of {name}`, eachSkill((*agentRun).kept)},
		{`the last request holds the body of {name} at most once`, eachSkill((*agentRun).notRepeated)},
		{`the model is never sent {text}`, func(w *World, text string) error {
			return w.checkAgent(func(r *agentRun) error { return r.never("the text "+show(text), text, r.seen.turns) })
		}},
		{`reading {name} gives the model {text}`, func(w *World, file, text string) error {
			return w.checkAgent(func(r *agentRun) error { return r.read(file, text) })
		}},
	}
}

// everySkill stands for all of a scenario's marked skills.
const everySkill = "*"

// checkAgent makes a check of what the model was sent, if the agent could be run.
func (w *World) checkAgent(check func(*agentRun) error, about ...markedSkill) error {
	run := state[agentRun](w)
	switch {
	case run.unobserved:
		return nil
	case len(run.launches) == 0:
		return errors.New("no step has run the agent")
	}
	for _, run.seen = range run.launches {
		if err := check(run); err != nil {
			return w.blame(err, about...)
		}
	}
	return nil
}

// eachSkill returns a step that makes a check of each marked skill in a list.
func eachSkill(check func(*agentRun, markedSkill) error) func(*World, string) error {
	return func(w *World, list string) error {
		run := state[agentRun](w)
		keys := run.expand(list)
		if len(keys) == 0 {
			return errors.New("the step has no marked skill to check")
		}
		for _, key := range keys {
			skill, err := run.find(key)
			if err == nil {
				err = w.checkAgent(func(r *agentRun) error { return check(r, skill) }, skill)
			}
			if err != nil {
				return err
			}
		}
		return nil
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
	return failf("the model is not offered %q: the first request has neither its name nor its description%s", s, r.listing())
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
	if r.seen.holds(0, s.about) {
		return nil
	}
	return failf("the first request lacks the description of %q%s", s, r.seen.around(0, r.seen.offer(s)))
}

func (r *agentRun) notDescribed(s markedSkill) error {
	return r.never("the description of "+show(s.String()), s.about, 0)
}

// showsDescriptions reports whether any description reaches the model. An agent
// that lists names alone fails one scenario for that, and not each that reads one.
func (w *World) showsDescriptions() bool {
	r := state[agentRun](w)
	shown := slices.ContainsFunc(r.skills, func(s markedSkill) bool { return r.seen.holds(0, s.about) })
	if !shown {
		w.unobserved("descriptions")
	}
	return shown
}

func (w *World) descriptionArrives(list, text string) error {
	return eachSkill(func(r *agentRun, s markedSkill) error {
		if err := r.offered(s); err != nil {
			return err
		}
		want := strings.ReplaceAll(text, "{about}", s.about)
		if r.seen.holds(0, want) || !w.showsDescriptions() {
			return nil
		}
		return failf("the description of %q does not arrive as %s%s", s, show(plain.Cut(want, 120)), r.seen.around(0, r.seen.offer(s)))
	})(w, list)
}

// staysInside fails if the agent ends a description with the closer, which it
// learns from another skill, and also lets a description hold that unescaped.
// The description must have the closer right after its mark.
func (w *World) staysInside(closer, list string) error {
	return eachSkill(func(r *agentRun, s markedSkill) error {
		if err := r.offered(s); err != nil {
			return err
		}
		first := r.seen.sent(0)
		endsOne := slices.ContainsFunc(r.skills, func(other markedSkill) bool {
			return first.HasVerbatim(other.about+"."+closer) || first.HasVerbatim(other.about+". "+closer)
		})
		if !w.showsDescriptions() || !endsOne || !first.HasVerbatim(s.about+closer) {
			return nil
		}
		return failf("the listing ends a description with %s, and lets a description hold that unescaped%s", closer, r.seen.around(0, s.about))
	})(w, list)
}

// never fails if any request up to the last holds a text.
func (r *agentRun) never(what, text string, last int) error {
	for n := range last + 1 {
		if err := r.seen.reaches(n); err != nil {
			return err
		}
		if r.seen.holds(n, text) {
			return failf("the model is sent %s, which it should not have%s", what, r.seen.around(n, text))
		}
	}
	return nil
}

func (r *agentRun) withheld(s markedSkill) error { return r.noBody(s, 0) }

func (r *agentRun) neverDelivered(s markedSkill) error { return r.noBody(s, r.seen.turns) }

func (r *agentRun) noBody(s markedSkill, last int) error {
	for _, mark := range []string{s.start, s.end} {
		if err := r.never("the body of "+show(s.String()), mark, last); err != nil {
			return err
		}
	}
	return nil
}

// after returns the number of the request that answers the first call for a file.
func (r *agentRun) after(file string) (int, error) {
	n := 1 + slices.IndexFunc(r.turns, func(turn contract.AgentTurn) bool { return turn.Path == file })
	if n == 0 {
		return 0, errors.New("no step has the model ask for " + file)
	}
	return n, r.seen.reaches(n)
}

// lines returns the lines of a body that hold text.
func (s markedSkill) lines() []string {
	return slices.DeleteFunc(strings.Split(s.body, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
}

func (r *agentRun) delivered(s markedSkill) error {
	if err := r.offered(s); err != nil {
		return err
	}
	n, err := r.after(s.folder + "/SKILL.md")
	if err != nil {
		return err
	}
	lines := s.lines()
	switch whole := r.seen.sent(n).InOrder(lines); whole {
	case len(lines):
		return nil
	case 0:
		return failf("activating %q does not give the model its body%s", s, r.seen.answer(n, s.end))
	default:
		return failf("the body of %q is cut or changed after %d of its %d lines, at %s%s",
			s, whole, len(lines), show(plain.Cut(lines[whole], 80)), r.seen.answer(n, lines[whole-1]))
	}
}

// last returns the last request, once a body has arrived.
func (r *agentRun) last(s markedSkill) (*textsearch.Text, error) {
	err := r.delivered(s)
	if err == nil {
		err = r.seen.reaches(r.seen.turns)
	}
	if err != nil {
		return nil, err
	}
	return r.seen.sent(r.seen.turns), nil
}

func (r *agentRun) kept(s markedSkill) error {
	last, err := r.last(s)
	if err != nil || last.InOrder(s.lines()) == len(s.lines()) {
		return err
	}
	return failf("the body of %q is gone from the conversation by request %d%s", s, r.seen.turns+1, r.seen.around(r.seen.turns, s.start))
}

func (r *agentRun) notRepeated(s markedSkill) error {
	_, err := r.last(s)
	if err != nil {
		return err
	}
	// A mark needs no escape, and a search of the sent text takes equal messages for one.
	copies := strings.Count(r.seen.Requests[r.seen.turns].Body, s.end)
	once, _ := r.after(s.folder + "/SKILL.md") // delivered has found it
	if copies <= strings.Count(r.seen.Requests[once].Body, s.end) {
		return nil
	}
	return failf("activating %q again sends its body again%s", s, r.seen.answer(r.seen.turns, s.start))
}

// located accepts the skill's folder, absolute or below its scope, and also the
// folder above it, since a listing may give that once for all its skills.
func (r *agentRun) located(s markedSkill) error {
	if err := r.delivered(s); err != nil {
		return err
	}
	n, _ := r.after(s.folder + "/SKILL.md") // delivered has found it
	place, _ := r.place(s.folder)           // the launch has used it
	_, relative, _ := strings.Cut(place, "/")
	above := filepath.Dir(contract.AgentRequest{}.Locate(place, r.seen.Project, r.seen.Home))
	for _, sent := range []*textsearch.Text{r.seen.sent(0), textsearch.New(r.seen.Requests[n].News)} {
		if sent.Has(relative) || sent.Has(above) {
			return nil
		}
	}
	return failf("neither the listing nor the activation says where %q is, so the model cannot find its files%s", s, r.seen.answer(n, ""))
}

func (r *agentRun) read(file, text string) error {
	n, err := r.after(file)
	if err != nil || r.seen.holds(n, text) {
		return err
	}
	return failf("reading %q does not give the model its text%s", file, r.seen.answer(n, ""))
}
