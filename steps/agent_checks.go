package steps

import (
	"cmp"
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
		{`the first request holds no body`, func(w *World) error { return eachSkill((*agentRun).withheld)(w, everySkill) }},
		{`the first request holds the body of {name}`, eachSkill(func(r *agentRun, s markedSkill) error {
			if !r.seen.holds(0, s.start) {
				return failf("the first request lacks the body of %q%s", s, r.seen.around(0, agentPrompt))
			}
			return r.whole(s, 0)
		})},
		{`the model is told where {name} is`, eachSkill((*agentRun).located)},
		{`the last request still offers {name}`, eachSkill((*agentRun).stillOffered)},
		{`the body of {name} keeps the spaces of {text}`, func(w *World, list, text string) error {
			return eachSkill(func(r *agentRun, s markedSkill) error { return r.spaced(s, text) })(w, list)
		}},
		{`the body of {name} outlives compaction`, func(w *World, list string) error {
			return eachSkill(w.outlives)(w, list)
		}},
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
	if err := r.whole(s, n); err != nil {
		return err
	}
	for _, other := range r.skills {
		asked := slices.ContainsFunc(r.turns[:n], func(turn contract.AgentTurn) bool { return turn.Skill == other.name })
		if !asked && strings.Contains(r.seen.Requests[n].News, other.start) {
			return failf("activating %q gives the model the body of %q too%s", s, other, r.seen.answer(n, other.start))
		}
	}
	return nil
}

// whole fails unless request n holds each line of a body.
func (r *agentRun) whole(s markedSkill, n int) error {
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

// spaced looks in the request as it was sent, since a search folds white space.
func (r *agentRun) spaced(s markedSkill, text string) error {
	if err := r.delivered(s); err != nil {
		return err
	}
	n, _ := r.after(s.folder + "/SKILL.md") // delivered has found it
	if strings.Contains(r.seen.Requests[n].Body, text) {
		return nil
	}
	return failf("the body of %q has lost the spaces of %s%s", s, show(text), r.seen.answer(n, text))
}

func (r *agentRun) stillOffered(s markedSkill) error {
	last := r.seen.turns
	if err := cmp.Or(r.offered(s), r.seen.reaches(last)); err != nil {
		return err
	}
	if r.seen.holds(last, r.seen.offer(s)) {
		return nil
	}
	return failf("the model is no longer offered %q%s", s, r.seen.around(last, s.name))
}

func (w *World) outlives(r *agentRun, s markedSkill) error {
	if err := r.delivered(s); err != nil {
		return err
	}
	// An agent may end its run when it has compacted, and then nothing shows what it kept.
	if len(r.seen.Requests) != r.seen.turns {
		if err := r.kept(s); err != nil || r.seen.Compacted || r.layout.KeepsAll {
			return err
		}
	}
	return w.unobserved("a compacted conversation")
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
