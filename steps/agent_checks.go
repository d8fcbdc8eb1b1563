package steps

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/pkg/contract"
)

var agentCheckSteps = []step{
	{`the first request holds no body`, func(w *World) {
		w.eachSkill(everySkill, func(l *launch, s markedSkill) { l.noBody(s, 0) })
	}},
	{`the first request holds the body of {name}`, forSkills(func(l *launch, s markedSkill) {
		if !l.holds(0, s.start) {
			failf("the first request lacks the body of %q%s", s, l.around(0, agentPrompt))
		}
		l.whole(s, 0)
	})},
	{`the model is told where {name} is`, forSkills((*launch).located)},
	{`the last request still offers {name}`, forSkills(func(l *launch, s markedSkill) {
		l.offered(s)
		if !l.holds(l.last(), l.offer(s)) {
			failf("the model is no longer offered %q%s", s, l.around(l.last(), s.name))
		}
	})},
	{`the body of {name} keeps the spaces of {text}`, func(w *World, list, text string) {
		w.eachSkill(list, func(l *launch, s markedSkill) {
			// A search would fold white space, so this looks in the request as it was sent.
			if n := l.delivered(s); !strings.Contains(l.request(n).Body, text) {
				failf("the body of %q has lost the spaces of %s%s", s, show(text), l.answer(n, text))
			}
		})
	}},
	{`the body of {name} outlives compaction`, forSkills(func(l *launch, s markedSkill) {
		l.delivered(s)
		// An agent may end its run when it has compacted, and then nothing shows what it kept.
		goesOn := len(l.Requests) != l.last()
		if goesOn {
			l.kept(s)
		}
		if !goesOn || !l.Compacted && !l.layout.KeepsAll {
			unobserved("a compacted conversation")
		}
	})},
	{`the body of {name} arrives whole`, forSkills(func(l *launch, s markedSkill) { l.delivered(s) })},
	{`the body of {name} is never sent`, forSkills(func(l *launch, s markedSkill) { l.noBody(s, l.last()) })},
	{`the last request holds the body of {name}`, forSkills((*launch).kept)},
	{`the last request holds the body of {name} at most once`, forSkills(func(l *launch, s markedSkill) {
		// A mark needs no escape, and a search of the sent text takes equal messages for one.
		copies := func(n int) int { return strings.Count(l.request(n).Body, s.end) }
		if copies(l.delivered(s)) < copies(l.last()) {
			failf("activating %q again sends its body again%s", s, l.answer(l.last(), s.start))
		}
	})},
	{`the model is never sent {text}`, func(w *World, text string) {
		w.eachLaunch(func(l *launch) { l.never("the text "+show(text), text, l.last()) }, "")
	}},
	{`reading {name} gives the model {text}`, func(w *World, file, text string) {
		w.eachLaunch(func(l *launch) {
			if n := l.after(file); !l.holds(n, text) {
				failf("reading %q does not give the model its text%s", file, l.answer(n, ""))
			}
		}, "")
	}},
}

// everySkill stands for all of a scenario's marked skills.
const everySkill = "*"

// eachSkill makes a check of each marked skill in a list, in every launch.
func (w *World) eachSkill(list string, f func(*launch, markedSkill)) {
	keys := w.agent.expand(list)
	if len(keys) == 0 {
		errorf("the step has no marked skill to check")
	}
	for _, key := range keys {
		s := w.agent.find(key)
		if s.name == "" {
			errorf("no step has made the marked skill %q", key)
		}
		w.eachLaunch(func(l *launch) { f(l, s) }, s.folder)
	}
}

// forSkills returns a step whose one value is such a list.
func forSkills(f func(*launch, markedSkill)) func(*World, string) {
	return func(w *World, list string) { w.eachSkill(list, f) }
}

// never fails if any request up to the last holds a text.
func (l *launch) never(what, text string, last int) {
	for n := range last + 1 {
		if l.holds(n, text) {
			failf("the model is sent %s, which it should not have%s", what, l.around(n, text))
		}
	}
}

func (l *launch) noBody(s markedSkill, last int) {
	l.never("the body of "+show(s.String()), s.start, last)
	l.never("the body of "+show(s.String()), s.end, last)
}

// after returns the number of the request that answers the first call for a file.
func (l *launch) after(file string) int {
	i := slices.IndexFunc(l.turns, func(turn contract.AgentTurn) bool { return turn.Path == file })
	if i < 0 {
		errorf("no step has the model ask for %s", file)
	}
	return i + 1
}

// lines returns the lines of a body that hold text.
func (s markedSkill) lines() []string {
	blank := func(line string) bool { return strings.TrimSpace(line) == "" }
	return slices.DeleteFunc(strings.Split(s.body, "\n"), blank)
}

// delivered checks that activating a skill gave the model its body and no other,
// and returns the number of that request.
func (l *launch) delivered(s markedSkill) int {
	l.offered(s)
	n := l.after(s.folder + "/SKILL.md")
	l.whole(s, n)
	for _, other := range l.skills {
		asked := slices.ContainsFunc(l.turns[:n], func(t contract.AgentTurn) bool { return t.Skill == other.name })
		if !asked && strings.Contains(l.request(n).News, other.start) {
			failf("activating %q gives the model the body of %q too%s", s, other, l.answer(n, other.start))
		}
	}
	return n
}

// whole fails unless request n holds each line of a body.
func (l *launch) whole(s markedSkill, n int) {
	lines := s.lines()
	switch found := l.sent(n).InOrder(lines); {
	case found == 0:
		failf("activating %q does not give the model its body%s", s, l.answer(n, s.end))
	case found < len(lines):
		failf("the body of %q is cut or changed after %d of its %d lines, at %s%s",
			s, found, len(lines), show(plain.Cut(lines[found], 80)), l.answer(n, lines[found-1]))
	}
}

func (l *launch) kept(s markedSkill) {
	l.delivered(s)
	if last := l.last(); l.sent(last).InOrder(s.lines()) < len(s.lines()) {
		failf("the body of %q is gone from the conversation by request %d%s", s, last+1, l.around(last, s.start))
	}
}

// located accepts the skill's folder, absolute or below its scope, and also the
// folder above it, since a listing may give that once for all its skills.
func (l *launch) located(s markedSkill) {
	n, place := l.delivered(s), l.place(s.folder)
	_, relative, _ := strings.Cut(place, "/")
	above := filepath.Dir(l.settings.Locate(place, l.Project, l.Home))
	says := func(sent *textsearch.Text) bool { return sent.Has(relative) || sent.Has(above) }
	if !says(l.sent(0)) && !says(textsearch.New(l.request(n).News)) {
		failf("neither the listing nor the activation says where %q is, so the model cannot find its files%s",
			s, l.answer(n, ""))
	}
}
