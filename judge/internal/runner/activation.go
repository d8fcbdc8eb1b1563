package runner

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/llm"
)

// marks are lines by which a skill's body is known in what a model is sent. They
// come from its start, since some agents cut a body, and have nothing that an
// agent replaces.
type marks []string

func marksOf(text string) marks {
	const window, longest, most = 1500, 200, 3
	front, body := frontmatter.Cut(text)
	front = plain.OneLine(front)
	var found marks
	for line := range strings.Lines(body[:min(len(body), window)]) {
		line = plain.OneLine(strings.ToValidUTF8(line[:min(len(line), longest)], ""))
		if !strings.Contains(front, strings.TrimLeft(line, "# ")) && !strings.ContainsAny(line, "$@") && !strings.Contains(line, "!`") {
			found = append(found, line)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return len(b) - len(a) })
	return slices.Clone(found[:min(len(found), most)])
}

// telling reports whether the marks are too long to turn up by chance.
func (m marks) telling() bool { return len(strings.Join(m, "")) >= 40 }

// An installed skill is one in a box.
type installed struct {
	episode.SkillFolder
	*contents
	folder   string // its absolute path
	listedAs string // the name by which the agent knows it
}

// A activations follows a conversation, and notes which skills' bodies reach the model.
type activations struct {
	skills  []installed
	upFront string // the skill that was loaded before the first turn
	prompt  string

	activated []string
	at        map[int][]string // those skills by the index of the message
	calls     []llm.Call       // of the model's last turn
	seen      int
}

// follow takes in the messages that are new since the last call.
func (l *activations) follow(messages []llm.Message) {
	for ; l.seen < len(messages); l.seen++ {
		m := messages[l.seen]
		if m.Role == llm.Assistant {
			l.calls = m.Calls
			continue
		}
		for _, name := range l.bodiesIn(m) {
			if !slices.Contains(l.activated, name) {
				l.activated = append(l.activated, name)
				l.at[l.seen] = append(l.at[l.seen], name)
			}
		}
	}
}

// bodiesIn returns the skills whose body a message holds. Where the text leaves
// doubt, as between skills that share their first lines, the call decides.
func (l *activations) bodiesIn(m llm.Message) []string {
	if len(l.skills) == 0 || m.Failed && !exitCode().MatchString(m.Text) {
		return nil
	}
	sent := textsearch.New(strings.Replace(m.Text, l.prompt, "", 1))
	var named, unnamed []string
	for _, skill := range l.skills {
		switch {
		case slices.ContainsFunc(skill.marks, func(mark string) bool { return !sent.Has(mark) }):
		case l.askedFor(skill, m):
			named = append(named, skill.Name)
		case skill.marks.telling():
			unnamed = append(unnamed, skill.Name)
		}
	}
	if named != nil {
		return named
	}
	return unnamed
}

// askedFor reports whether a message answers a call that names the skill or its SKILL.md.
func (l *activations) askedFor(skill installed, m llm.Message) bool {
	if l.calls == nil {
		return skill.Name == l.upFront
	}
	return slices.ContainsFunc(l.calls, func(call llm.Call) bool {
		answers := m.Role != llm.Result || m.CallID == call.ID || len(l.calls) == 1
		has := func(text string) bool { return strings.Contains(call.Arguments, text) }
		return answers && (has(`"`+skill.Name+`"`) || has(`"`+skill.listedAs+`"`) || has(path.Base(skill.folder)+"/"+skillFile))
	})
}

// sawAny reports whether one of these skills was activated.
func (l *activations) sawAny(names []string) bool {
	return slices.ContainsFunc(l.activated, func(name string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
	})
}
